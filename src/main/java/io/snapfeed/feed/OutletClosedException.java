package io.snapfeed.feed;

import org.jspecify.annotations.Nullable;

/** The shard has moved or its producer has failed. The next owner goes on from the cursors. */
public final class OutletClosedException extends RuntimeException {
  public OutletClosedException(@Nullable Throwable cause) {
    super(cause);
  }
}
