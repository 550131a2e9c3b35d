package io.snapfeed.views;

import static io.snapfeed.kafka.KafkaAccess.isCausedBy;
import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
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
  private static final Duration TICK = Duration.ofMillis(500);
  private static final int TICKS_BETWEEN_CHECKS = 10;
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(30);
  private static final Duration STOP_LIMIT = Duration.ofSeconds(3);

  private final ViewOptions options;
  private final ViewPolicy policy;
  private final ViewStore store = ViewStore.starting();
  private final Counter unreadable;
  private final Counter failures;
  private final RetryState retries = new RetryState(Duration.ofSeconds(2), MAX_BACKOFF);
  private final BackgroundLoop loop =
      new BackgroundLoop("views", retries, this::runUntilFailure, this::failed);

  /** Starts at once. */
  public Views(ViewOptions options, ViewPolicy policy, MeterRegistry metrics) {
    this.options = options;
    this.policy = policy;
    this.unreadable =
        Counter.builder("snapfeed.views.unreadable.records")
            .description("Records that the views could not read, or that broke a chain")
            .register(metrics);
    this.failures =
        Counter.builder("snapfeed.views.failures")
            .description("Times that the views stopped or could not start")
            .register(metrics);
    Gauge.builder("snapfeed.views.running", store, it -> it.whyUnavailable().isEmpty() ? 1 : 0)
        .description("1 while the views run")
        .register(metrics);
    loop.start();
  }

  public ViewStore store() {
    return store;
  }

  @Override
  public void close() {
    loop.interrupt();
    loop.awaitEnd(STOP_LIMIT.plusSeconds(1));
  }

  private void runUntilFailure() throws InterruptedException {
    StateFolder folder = new StateFolder(options.folder());
    long startedAt = System.nanoTime();
    try {
      run(folder, folder.open(awaitTopics(folder)));
    } catch (RuntimeException e) {
      if (System.nanoTime() - startedAt > MAX_BACKOFF.multipliedBy(4).toNanos()) {
        retries.succeeded();
      }
      if (!loop.isStopped() && isCausedBy(e, ProcessorStateException.class)) {
        folder.clear();
      }
      throw e;
    }
  }

  private void failed(Throwable failure) {
    LOG.debug("The views failed", failure);
    Throwable explained =
        failure instanceof KafkaException kafka && !isCausedBy(failure, SnapfeedException.class)
            ? options.kafka().explain("run the views", kafka)
            : failure;
    String why =
        "The views have stopped, and will start again. "
            + options.scrub().apply(SnapfeedException.rootMessage(explained));
    failures.increment();
    store.detach(why);
    if (retries.isWorthLogging(why)) {
      LOG.warn(why);
    }
  }

  /** Returns the generation of the topics. */
  private String awaitTopics(StateFolder folder) throws InterruptedException {
    Admin admin = options.kafka().admin();
    try {
      while (true) {
        Optional<String> topicId = options.topics().prepare(admin, options.replicas());
        if (topicId.isPresent()) {
          store.detach("The views are loading their stores from Kafka.");
          return new StoreGeneration(options.kafka(), admin, options.topics())
              .of(topicId.get(), folder.generation());
        }
        store.detach(
            "The views wait for the topic "
                + options.topics().events()
                + ", which `snapfeed run` creates.");
        loop.pause(TICK);
      }
    } finally {
      Thread.interrupted();
      admin.close(Duration.ZERO);
    }
  }

  /** Ends only by throwing. */
  private void run(StateFolder folder, Path stores) throws InterruptedException {
    BlockingQueue<Throwable> failed = new LinkedBlockingQueue<>();
    KafkaStreams streams =
        new KafkaStreams(
            ViewTopology.build(options.topics(), options.decoder(), policy, unreadable, store),
            options.streamsProperties(stores));
    try (LogWitness witness = new LogWitness(options.kafka(), options.decoder())) {
      streams.setUncaughtExceptionHandler(
          failure -> {
            failed.add(failure);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
          });
      if (!loop.isStopped()) {
        streams.start();
        store.attach(streams, witness::checkOldest);
      }
      for (int tick = 0;
          !loop.isStopped() && streams.state().isRunningOrRebalancing() && failed.isEmpty();
          tick++) {
        if (tick % TICKS_BETWEEN_CHECKS == 0 && witness.checkAgain(store.lastArrival())) {
          folder.markUsed();
        }
        loop.pause(TICK);
      }
      Throwable failure =
          requireNonNullElse(
              failed.poll(1, TimeUnit.SECONDS),
              new RetryLaterException("Kafka Streams shut down."));
      throw failure instanceof RuntimeException usual ? usual : new IllegalStateException(failure);
    } finally {
      store.detach("The views are stopping.");
      Thread.interrupted();
      // After a failure the stores must really be closed before they are opened again.
      streams.close(
          CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
              .withTimeout(loop.isStopped() ? STOP_LIMIT : MAX_BACKOFF));
    }
  }
}
