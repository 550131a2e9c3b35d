package io.snapfeed.concurrent;

import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A run of failures of one piece of work: how long to wait before the next attempt, and which
 * failures are worth logging. Safe for use by many threads.
 */
public final class RetryState {
  private static final Duration LOG_AGAIN = Duration.ofMinutes(10);

  private final long firstDelayMs;
  private final long maxDelayMs;
  private final Set<String> logged = new HashSet<>();
  private long loggedAtNanos;
  private int failures;

  public RetryState(Duration firstDelay, Duration maxDelay) {
    this.firstDelayMs = firstDelay.toMillis();
    this.maxDelayMs = maxDelay.toMillis();
  }

  /**
   * Counts a failure and returns the time to wait. That doubles with each failure in a row, with
   * jitter so that many do not retry together.
   */
  public synchronized Duration failed() {
    long full = Math.min(maxDelayMs, firstDelayMs << Math.min(failures++, 20));
    return Duration.ofMillis(full / 2 + ThreadLocalRandom.current().nextLong(full / 2 + 1));
  }

  /** Ends the run. Returns whether a failure in it was worth logging, so that its end is too. */
  public synchronized boolean succeeded() {
    boolean wasLogged = !logged.isEmpty();
    logged.clear();
    failures = 0;
    return wasLogged;
  }

  public synchronized int failures() {
    return failures;
  }

  /** True for the first message of its kind in this run, and again every ten minutes. */
  public synchronized boolean isWorthLogging(String message) {
    if (logged.isEmpty() || System.nanoTime() - loggedAtNanos > LOG_AGAIN.toNanos()) {
      logged.clear();
      loggedAtNanos = System.nanoTime();
    }
    // Request ids and the like make every message differ.
    return logged.add(message.replaceAll("\\S*\\d\\S*", ""));
  }
}
