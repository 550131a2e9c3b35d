package io.snapfeed.views;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the topology on a thread of its own: it waits for the events topic, and starts again after
 * any failure, until it is closed.
 */
public final class Views implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Views.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(500);
  private static final Duration MAX_PAUSE = Duration.ofSeconds(30);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(3);

  private final ViewOptions options;
  private final ViewStore store = new ViewStore("The views are starting.");
  private final Counter unreadable;
  private final Counter failures;
  private final Thread thread = new Thread(this::supervise, "views");
  private volatile boolean closed;

  private Views(ViewOptions options, MeterRegistry metrics) {
    this.options = options;
    this.unreadable =
        Counter.builder("snapfeed.views.unreadable.records")
            .description("Corrupt records that the views passed over")
            .register(metrics);
    this.failures =
        Counter.builder("snapfeed.views.failures")
            .description("Times that the views stopped or could not start")
            .register(metrics);
    Gauge.builder("snapfeed.views.running", store, it -> it.whyUnavailable().isEmpty() ? 1 : 0)
        .description("1 while the views run")
        .register(metrics);
  }

  /** Returns at once. */
  public static Views start(ViewOptions options, MeterRegistry metrics) {
    Views views = new Views(options, metrics);
    views.thread.setDaemon(true);
    views.thread.start();
    return views;
  }

  public ViewStore store() {
    return store;
  }

  @Override
  public void close() throws InterruptedException {
    closed = true;
    thread.interrupt();
    thread.join(STOP_LIMIT.plusSeconds(1).toMillis());
  }

  private void supervise() {
    Duration pause = FIRST_PAUSE;
    String reported = "";
    try {
      while (!closed) {
        long startedAt = System.nanoTime();
        String why = options.scrub().apply(explain(runUntilFailure()));
        if (closed) {
          return;
        }
        failures.increment();
        store.detach("The views have stopped, and will start again. " + why);
        boolean recovered = System.nanoTime() - startedAt > MAX_PAUSE.multipliedBy(4).toNanos();
        if (recovered || !why.equals(reported)) {
          LOG.warn("The views have stopped, and will start again. {}", why);
        }
        reported = why;
        pause =
            recovered ? FIRST_PAUSE : Collections.min(List.of(pause.multipliedBy(2), MAX_PAUSE));
        Thread.sleep(pause.toMillis());
      }
    } catch (InterruptedException e) {
      // Closed.
    }
  }

  private Throwable runUntilFailure() throws InterruptedException {
    StateFolder folder = new StateFolder(options.folder());
    Throwable failure;
    try {
      failure = run(folder.open(awaitTopics()));
    } catch (RuntimeException e) {
      failure = e;
    }
    if (!closed
        && Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(ProcessorStateException.class::isInstance)) {
      try {
        folder.clear();
      } catch (ActionRequiredException e) {
        return e;
      }
    }
    return failure;
  }

  private String awaitTopics() throws InterruptedException {
    Admin admin = options.kafka().admin();
    try {
      while (true) {
        Optional<String> generation = options.topics().prepare(admin, options.replicas());
        if (generation.isPresent()) {
          store.detach("The views are loading their stores from Kafka.");
          return generation.get();
        }
        store.detach(
            "The views wait for the topic "
                + options.topics().events()
                + ", which `snapfeed run` creates.");
        Thread.sleep(FIRST_PAUSE.toMillis());
      }
    } finally {
      Thread.interrupted();
      admin.close(Duration.ZERO);
    }
  }

  private Throwable run(Path stateFolder) throws InterruptedException {
    BlockingQueue<Throwable> failed = new LinkedBlockingQueue<>();
    KafkaStreams streams =
        new KafkaStreams(
            ViewTopology.build(
                options.topics(),
                options.decoder(),
                unreadable,
                store::tableArrived,
                store::historyArrived),
            options.streamsProperties(stateFolder));
    try {
      streams.setUncaughtExceptionHandler(
          failure -> {
            failed.add(failure);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
          });
      if (!closed) {
        streams.start();
        store.attach(streams);
      }
      while (!closed && streams.state().isRunningOrRebalancing() && failed.isEmpty()) {
        Thread.sleep(FIRST_PAUSE.toMillis());
      }
      return requireNonNullElse(
          failed.poll(1, TimeUnit.SECONDS), new RetryLaterException("Kafka Streams shut down."));
    } finally {
      store.detach("The views are stopping.");
      Thread.interrupted();
      // After a failure the stores must really be closed before they are opened again.
      streams.close(
          CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
              .withTimeout(closed ? STOP_LIMIT : MAX_PAUSE));
    }
  }

  private String explain(Throwable failure) {
    LOG.debug("The views failed", failure);
    boolean explained =
        Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(SnapfeedException.class::isInstance);
    return SnapfeedException.rootMessage(
        !explained && failure instanceof KafkaException kafka
            ? options.kafka().explain("run the views", kafka)
            : failure);
  }
}
