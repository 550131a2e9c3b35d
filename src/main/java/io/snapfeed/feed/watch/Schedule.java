package io.snapfeed.feed.watch;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * What the settings decide about when the feed looks.
 *
 * @param maxBackoff the longest wait before a failing table or catalog is tried again
 * @param workers how many tables of one source are polled at once
 */
public record Schedule(
    Duration pollInterval,
    Duration discoveryInterval,
    Duration statusInterval,
    Duration maxBackoff,
    int workers) {
  private static final long FIRST_BACKOFF_MS = 250;

  /** Doubles with each failure in a row, with jitter so that many tables do not retry together. */
  long backoffMs(int failures) {
    long full = Math.min(maxBackoff.toMillis(), FIRST_BACKOFF_MS << Math.min(failures - 1, 20));
    return full / 2 + ThreadLocalRandom.current().nextLong(full / 2 + 1);
  }
}
