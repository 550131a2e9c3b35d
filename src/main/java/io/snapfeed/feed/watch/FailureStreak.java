package io.snapfeed.feed.watch;

import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.memory.MemoryPool.BusyException;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A run of failures of one table or catalog. It logs only when they begin, change and end. */
public final class FailureStreak {
  private static final Logger LOG = LoggerFactory.getLogger(FailureStreak.class);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(250);

  /** One failure is often only a race with a writer, which the first retry settles. */
  private static final int MIN_REPORTED_FAILURES = 2;

  /** A table that is refused memory this often in an idle pool is in its own way. */
  private static final int MAX_REFUSALS_ALONE = 8;

  private final String subject;
  private final FeedMetrics metrics;
  private final RetryState retries;
  private final Clock clock;
  private long sinceMs;
  private String message = "";

  private int refusalsAlone;
  private boolean isOnlyWaiting;

  public FailureStreak(String subject, FeedMetrics metrics, Duration maxBackoff, Clock clock) {
    this.retries = new RetryState(FIRST_BACKOFF, maxBackoff);
    this.clock = clock;
    this.subject = subject;
    this.metrics = metrics;
  }

  /** Returns how many milliseconds to wait before the next attempt. */
  public synchronized long add(Throwable failure) {
    sinceMs = retries.failures() == 0 ? clock.millis() : sinceMs;
    Duration backoff = retries.failed();
    refusalsAlone =
        failure instanceof BusyException busy && !busy.isPoolInUse() ? refusalsAlone + 1 : 0;
    isOnlyWaiting = failure instanceof BusyException && refusalsAlone < MAX_REFUSALS_ALONE;
    boolean expected = failure instanceof SnapfeedException;
    message =
        expected
            ? String.valueOf(failure.getMessage())
            : "Unexpected failure, please report it: " + failure;
    metrics.failed(failure);
    if (isReported() && retries.isWorthLogging(message)) {
      LOG.atWarn()
          .addKeyValue("subject", subject)
          .setCause(expected ? null : failure)
          .log("{}: {} (retrying)", subject, message);
    } else {
      LOG.debug("{}: {}", subject, message, failure);
    }
    return backoff.toMillis();
  }

  synchronized void clear() {
    refusalsAlone = 0;
    if (retries.succeeded()) {
      LOG.atInfo().addKeyValue("subject", subject).log("{}: readable again", subject);
    }
  }

  synchronized int count() {
    return retries.failures();
  }

  public record Report(String message, long sinceMs) {}

  public synchronized Optional<Report> report() {
    return isReported() ? Optional.of(new Report(message, sinceMs)) : Optional.empty();
  }

  /** Whether it fails, and not merely for want of the heap that other tables are using. */
  public synchronized boolean isStuck() {
    return isReported() && !isOnlyWaiting;
  }

  private boolean isReported() {
    return retries.failures() >= MIN_REPORTED_FAILURES;
  }
}
