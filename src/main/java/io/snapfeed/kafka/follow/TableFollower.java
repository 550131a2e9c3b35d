package io.snapfeed.kafka.follow;

import io.snapfeed.error.CorruptLogException;
import org.jspecify.annotations.Nullable;

/**
 * A stage's work on one table. Its working methods are never called at the same time. What they
 * give their {@link TableContext} is flushed when they return. If one throws, all since the last
 * flush is dropped and the call is repeated later, so a follower must not remember what it has not
 * flushed.
 */
public interface TableFollower<T> {
  /** Handles the next item. The table's position moves past it when this returns. */
  void handle(T item);

  /** Meets a record that the feed cannot have written. Returning passes over it. */
  default void damaged(CorruptLogException failure, long writtenAtMs) {
    throw failure;
  }

  /**
   * Says that no item waits. It is also called after a start, after an operator's request and after
   * {@link TableContext#wakeAfter}.
   */
  void caughtUp();

  /** Any thread may ask at any time. */
  Standing standing();

  /**
   * Where a table stands in the stage's own terms.
   *
   * @param sequence the last record of the events topic whose work is done
   * @param position the number of the stage's last output for the table, if it counts them
   * @param behindSinceMs when the feed saw the oldest handled event whose work is not done
   * @param progress of a long piece of work, from 0 to 1
   * @param expiresAtMs when Iceberg may remove files that the next work needs
   * @param isOver whether the table needs no status for as long as nothing waits or fails
   */
  record Standing(
      long sequence,
      @Nullable Long position,
      @Nullable Long behindSinceMs,
      @Nullable Double progress,
      @Nullable Long expiresAtMs,
      boolean isOver) {
    public static final Standing IDLE = new Standing(0, null, null, null, null, true);
    static final Standing UNKNOWN = new Standing(0, null, null, null, null, false);
  }
}
