package io.snapfeed.feed;

import org.jspecify.annotations.Nullable;

/**
 * The shard has moved or its producer has failed. Whoever owns it next continues from the stored
 * cursors.
 */
public final class OutletClosedException extends RuntimeException {
  public OutletClosedException(@Nullable Throwable cause) {
    super(cause);
  }
}
