package io.snapfeed.codec.registry;

import io.snapfeed.error.SnapfeedException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * An id that is asked for once. A failure is repeated for a moment without asking, so that
 * thousands of tables that retry together make one request and wait for one timeout.
 */
final class LazyId implements IntSupplier {
  static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  private final IntSupplier source;
  private final InstantSource clock;
  private volatile @Nullable Integer id;
  private @Nullable SnapfeedException failure;
  private Instant failedAt = Instant.EPOCH;

  LazyId(IntSupplier source, InstantSource clock) {
    this.source = source;
    this.clock = clock;
  }

  @Override
  public int getAsInt() {
    Integer known = id;
    return known != null ? known : ask();
  }

  private synchronized int ask() {
    Integer known = id;
    if (known != null) {
      return known;
    }
    if (failure != null
        && Duration.between(failedAt, clock.instant()).abs().compareTo(RETRY_DELAY) < 0) {
      throw failure;
    }
    try {
      int answer = source.getAsInt();
      id = answer;
      return answer;
    } catch (SnapfeedException e) {
      failure = e;
      failedAt = clock.instant();
      throw e;
    }
  }
}
