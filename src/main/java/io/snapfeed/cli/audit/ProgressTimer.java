package io.snapfeed.cli.audit;

import java.time.Duration;

/** Spaces out the lines that say how long work is going, so that short work stays silent. */
final class ProgressTimer {
  private static final Duration EVERY = Duration.ofSeconds(4);

  private long dueAt = System.nanoTime() + EVERY.toNanos();

  /** Whether a line is due now. If so, the wait for the next one begins. */
  boolean takeTurn() {
    long now = System.nanoTime();
    boolean isDue = now - dueAt > 0;
    if (isDue) {
      dueAt = now + EVERY.toNanos();
    }
    return isDue;
  }
}
