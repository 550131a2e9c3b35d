package io.snapfeed.iceberg.catalog.remote;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.storage.RequestMeter;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Spaces the requests to one catalog by its budget, and holds them while it asks for a pause. */
public final class RequestGate {
  public static final String BUDGET = "requests-per-second";

  /** A longer pause fails its callers at once, so that it holds no thread. */
  private static final Duration MAX_WAIT = Duration.ofSeconds(5);

  private static final Duration MAX_PAUSE = Duration.ofHours(1);
  private static final int MAX_DOUBLINGS = 5;

  private final String catalog;
  private final RequestMeter meter;
  private final long spacingNanos;
  private long nextSlotNanos = System.nanoTime();
  private long pausedUntilNanos = nextSlotNanos;
  private int pausesInARow;

  public RequestGate(CatalogConfig config, RequestMeter meter) {
    this.catalog = config.name();
    this.meter = meter;
    this.spacingNanos = config.positiveNumber(BUDGET).map(rate -> (long) (1e9 / rate)).orElse(0L);
  }

  /** Waits for the caller's turn, and counts its request. */
  public void admit(String operation) {
    do {
      sleep(reserve());
    } while (pauseLeftNanos() > 0);
    meter.count("catalog", operation);
  }

  /**
   * The catalog refused a request as one too many. If it names no time, the pause doubles with each
   * refusal.
   */
  public synchronized void pause(Optional<Duration> asked) {
    if (asked.isEmpty() && pauseLeftNanos() > 0) {
      return;
    }
    Duration pause =
        asked.orElse(Duration.ofSeconds(1L << Math.min(pausesInARow++, MAX_DOUBLINGS)));
    long nanos = (pause.compareTo(MAX_PAUSE) > 0 ? MAX_PAUSE : pause).toNanos();
    pausedUntilNanos = System.nanoTime() + Math.max(nanos, pauseLeftNanos());
  }

  /** The catalog answered a request. */
  public synchronized void served() {
    pausesInARow = 0;
  }

  public RetryLaterException throttled() {
    return new RetryLaterException(
        ("Catalog %1$s asks for fewer requests, so the next is sent in %2$s s. If this recurs,"
                + " raise poll.interval or set catalog.%1$s.%3$s.")
            .formatted(catalog, TimeUnit.NANOSECONDS.toSeconds(pauseLeftNanos()) + 1, BUDGET));
  }

  private synchronized long reserve() {
    long pause = pauseLeftNanos();
    if (pause > MAX_WAIT.toNanos()) {
      throw throttled();
    }
    long now = System.nanoTime();
    long wait = Math.max(pause, nextSlotNanos - now);
    nextSlotNanos = now + wait + spacingNanos;
    return wait;
  }

  private synchronized long pauseLeftNanos() {
    return Math.max(0, pausedUntilNanos - System.nanoTime());
  }

  private void sleep(long nanos) {
    try {
      TimeUnit.NANOSECONDS.sleep(nanos);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RetryLaterException("Stopped while waiting for catalog " + catalog + ".", e);
    }
  }
}
