package io.snapfeed.service.audit;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.snapfeed.archive.Archiver;
import io.snapfeed.error.SnapfeedException;
import java.time.Clock;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Repeats an {@link ArchiveJob} within {@code run}. A failure is logged and tried again, and never
 * stops the feed.
 */
public final class ArchiveLoop implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ArchiveLoop.class);
  private static final Duration FIRST_PASS = Duration.ofSeconds(15);
  private static final Duration RETRY = Duration.ofMinutes(1);

  private final ArchiveJob job;
  private final Duration interval;
  private final Clock clock;
  private final Thread thread = new Thread(this::repeat, "archiver");
  private final AtomicLong lastSuccessSeconds = new AtomicLong();
  private final AtomicLong brokenTables = new AtomicLong();
  private final Counter records;
  private volatile boolean closed;

  public ArchiveLoop(ArchiveJob job, Duration interval, MeterRegistry metrics, Clock clock) {
    this.clock = clock;
    this.job = job;
    this.interval = interval;
    this.records =
        Counter.builder("snapfeed.archive.records")
            .description("Records that this instance wrote to the archive")
            .register(metrics);
    Gauge.builder("snapfeed.archive.last.success.timestamp.seconds", lastSuccessSeconds::get)
        .description(
            "When this instance last began a pass that archived and signed every table; 0 if never")
        .register(metrics);
    Gauge.builder("snapfeed.archive.broken.tables", brokenTables::get)
        .description("Tables whose chain the last pass could not follow")
        .register(metrics);
    thread.setDaemon(true);
    thread.start();
  }

  /** A pass that is cut off leaves nothing to clean up. */
  @Override
  public void close() {
    closed = true;
    thread.interrupt();
  }

  private void repeat() {
    try {
      for (Duration pause = atMost(FIRST_PASS);
          !closed;
          pause = pass() ? interval : atMost(RETRY)) {
        // Instances that start together drift apart, and so seldom do the same work.
        Thread.sleep((long) (pause.toMillis() * ThreadLocalRandom.current().nextDouble(0.8, 1)));
      }
    } catch (InterruptedException e) {
      // Closed.
    }
  }

  private boolean pass() {
    long started = clock.instant().getEpochSecond();
    try {
      Archiver.Pass pass = job.run(record -> {});
      records.increment((double) pass.records());
      brokenTables.set(pass.faults().size());
      pass.faults().forEach(fault -> LOG.error("Cannot archive all of {}", fault));
      if (pass.faults().isEmpty()) {
        lastSuccessSeconds.set(started);
      }
      LOG.info(job.describe(pass));
      return true;
    } catch (RuntimeException e) {
      if (!closed) {
        LOG.warn("Archiving failed and will be tried again. {}", SnapfeedException.rootMessage(e));
        LOG.debug("Archiving failed", e);
      }
      return false;
    }
  }

  private Duration atMost(Duration limit) {
    return Collections.min(List.of(interval, limit));
  }
}
