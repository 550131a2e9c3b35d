package io.snapfeed.history;

/** Where the feed begins with a table that existed before the feed first ran. */
public sealed interface Start {

  /** The starts that need no argument. */
  enum Mode implements Start {
    /** A baseline, then changes. */
    CURRENT,
    /** All history that is still readable. */
    EARLIEST,
    /** Changes only. */
    NOW
  }

  /** A baseline of this snapshot, then what came after it. */
  record AtSnapshot(long snapshotId) implements Start {}

  /** A baseline of the table at this time, by the writer's clock, then what came after it. */
  record AtTime(long epochMillis) implements Start {}
}
