package io.snapfeed.feed.poll;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Gives a condition that may pass, such as a file that is missing from a replica, time to do so
 * before it becomes a gap.
 */
final class GracePeriod {
  private final Duration length;
  private @Nullable Long sinceNanos;
  private boolean wasAsked;

  GracePeriod(Duration length) {
    this.length = length;
  }

  /** Only polls in a row that meet the condition count, so an outage uses up no grace. */
  void beginPoll() {
    if (!wasAsked) {
      reset();
    }
    wasAsked = false;
  }

  /** Starts the period on the first call. */
  boolean isOver() {
    wasAsked = true;
    if (sinceNanos == null) {
      sinceNanos = System.nanoTime();
    }
    return System.nanoTime() - sinceNanos >= length.toNanos();
  }

  void reset() {
    sinceNanos = null;
  }
}
