package io.snapfeed.feed.watch;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.memory.MemoryPool;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A run of failures of one table or catalog. It logs when they begin, change and end, and not each
 * time.
 */
public final class FailureStreak {
  private static final Logger LOG = LoggerFactory.getLogger(FailureStreak.class);
  private static final long REPEAT_MS = Duration.ofMinutes(10).toMillis();

  /** One failure is often only a race with a writer, which the first retry settles. */
  private static final int WORTH_TELLING = 2;

  private final String subject;
  private final FeedMetrics metrics;
  private int failures;
  private long sinceMs;
  private String message = "";
  private String loggedKind = "";
  private long loggedAtMs;
  private boolean isOnlyWaiting;

  public FailureStreak(String subject, FeedMetrics metrics) {
    this.subject = subject;
    this.metrics = metrics;
  }

  /** Returns how many failures there have been in a row. */
  public synchronized int add(Throwable failure) {
    long now = System.currentTimeMillis();
    sinceMs = failures++ == 0 ? now : sinceMs;
    isOnlyWaiting = failure instanceof MemoryPool.BusyException;
    boolean expected = failure instanceof SnapfeedException;
    message =
        expected
            ? String.valueOf(failure.getMessage())
            : "Unexpected failure, please report it: " + failure;
    metrics.failed(failure);
    // Request ids and the like make every message differ.
    String kind = message.replaceAll("\\S*\\d\\S*", "");
    if (isWorthTelling() && (!kind.equals(loggedKind) || now - loggedAtMs > REPEAT_MS)) {
      loggedKind = kind;
      loggedAtMs = now;
      LOG.atWarn()
          .addKeyValue("subject", subject)
          .setCause(expected ? null : failure)
          .log("{}: {} (retrying)", subject, message);
    } else {
      LOG.debug("{}: {}", subject, message, failure);
    }
    return failures;
  }

  synchronized void clear() {
    if (isWorthTelling()) {
      LOG.atInfo().addKeyValue("subject", subject).log("{}: readable again", subject);
    }
    failures = 0;
    loggedKind = "";
  }

  synchronized int failures() {
    return failures;
  }

  public record Report(String message, long sinceMs) {}

  public synchronized Optional<Report> report() {
    return isWorthTelling() ? Optional.of(new Report(message, sinceMs)) : Optional.empty();
  }

  /** Whether it fails, and not merely for want of the heap that other tables are using. */
  public synchronized boolean isStuck() {
    return isWorthTelling() && !isOnlyWaiting;
  }

  private boolean isWorthTelling() {
    return failures >= WORTH_TELLING;
  }
}
