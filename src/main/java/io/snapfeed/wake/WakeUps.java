package io.snapfeed.wake;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Listens for notifications in the background, and asks the owners of their tables to poll. */
public final class WakeUps implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(50);

  private final Function<ControlRequest, CompletableFuture<Void>> sender;
  private final HintReader reader;
  private final MeterRegistry metrics;
  private final WakeSchedule schedule = new WakeSchedule();
  private final Semaphore arrivals = new Semaphore(0);
  private final List<WakeLoop> loops = new CopyOnWriteArrayList<>();

  private final Counter sent;
  private final Counter dropped;

  /**
   * Starts passing on what the sources will bring.
   *
   * @param sender delivers a request to every instance
   * @param warehouses the warehouse of each REST catalog, by the feed's name for it
   */
  public WakeUps(
      Function<ControlRequest, CompletableFuture<Void>> sender,
      Map<String, String> warehouses,
      MeterRegistry metrics) {
    this.sender = sender;
    this.reader = new HintReader(new CatalogEvents(warehouses));
    this.metrics = metrics;

    this.sent = requests(metrics, "sent");
    this.dropped = requests(metrics, "dropped");
    loops.add(new WakeLoop("control", Duration.ofSeconds(1), metrics, this::sendDue));
  }

  public void listenToQueue(QueueAccess queue) {
    listen("sqs", () -> new QueueInbox(queue));
  }

  public void listenToTopic(KafkaAccess kafka, String topic) {
    listen("topic", () -> new TopicInbox(kafka, topic));
  }

  /** It does not wait out a long poll: a message that is cut off returns to its queue. */
  @Override
  public void close() {
    loops.forEach(WakeLoop::close);
  }

  private void listen(String source, Supplier<Inbox> open) {

    Counter useful = messages(source, "hint");
    Counter ignored = messages(source, "ignored");
    Consumer<Inbox.Message> handler = message -> (accept(message) ? useful : ignored).increment();
    loops.add(
        new WakeLoop(
            source, Duration.ofSeconds(30), metrics, loop -> receive(open.get(), handler, loop)));
  }

  private static void receive(Inbox inbox, Consumer<Inbox.Message> handler, WakeLoop loop) {
    try {
      while (!loop.isStopped()) {
        inbox.receive(handler);
        loop.succeeded();
      }
    } finally {
      // An interrupted consumer could not leave its group.
      Thread.interrupted();
      inbox.close();
    }
  }

  private boolean accept(Inbox.Message message) {
    List<Hint> hints = reader.read(message.body(), message.headers());
    for (Hint hint : hints) {
      if (schedule.add(hint, nowMs())) {
        arrivals.release();
      } else {
        dropped.increment();
      }
    }
    return !hints.isEmpty();
  }

  /**
   * Waits for Kafka, so that hints coalesce in the schedule while it is slow. What fails is not
   * sent again.
   */
  private void sendDue(WakeLoop loop) throws InterruptedException {
    if (arrivals.tryAcquire(TICK.toMillis(), TimeUnit.MILLISECONDS)) {
      arrivals.drainPermits();
    }
    List<String> due = schedule.takeDue(nowMs());
    if (due.isEmpty()) {
      return;
    }
    try {
      List<CompletableFuture<Void>> requests = new ArrayList<>();
      for (String target : due) {
        CompletableFuture<Void> request =
            sender.apply(new ControlRequest(ControlRequest.Action.WAKE, target));
        requests.add(request);
        if (request.isCompletedExceptionally()) {
          break;
        }
      }
      KafkaAccess.result(CompletableFuture.allOf(requests.toArray(CompletableFuture<?>[]::new)));
    } catch (RuntimeException e) {
      dropped.increment(due.size());
      throw e;
    }
    sent.increment(due.size());
    loop.succeeded();
  }

  private Counter messages(String source, String outcome) {
    return Counter.builder("snapfeed.wake.messages")
        .description("Notifications received, by whether they named a table")
        .tags("source", source, "outcome", outcome)
        .register(metrics);
  }

  private static Counter requests(MeterRegistry metrics, String outcome) {
    return Counter.builder("snapfeed.wake.requests")
        .description("Wake-ups for the tables' owners, after coalescing")
        .tag("outcome", outcome)
        .register(metrics);
  }

  private static long nowMs() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
