package io.snapfeed.kafka.follow;

import org.jspecify.annotations.Nullable;

/**
 * A stage's work on one table. Its two working methods are never called at the same time. What they
 * give their {@link TableContext} is flushed when they return. If one throws, all since the last
 * flush is dropped and the call is repeated later, so a follower must not remember what it has not
 * flushed.
 */
public interface TableFollower {
  /** Handles the next event. The table's position moves past it when this returns. */
  void handle(TableEvent event);

  /** Says that no event waits. It is also called after a start, and after an operator's request. */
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
   * @param isOver whether the table is dropped, and nothing is left to do or report
   */
  record Standing(
      long sequence,
      @Nullable Long position,
      @Nullable Long behindSinceMs,
      @Nullable Double progress,
      @Nullable Long expiresAtMs,
      boolean isOver) {
    static final Standing UNKNOWN = new Standing(0, null, null, null, null, false);
  }
}
