package io.snapfeed.triggers;

import io.snapfeed.event.Counts;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.Totals;
import io.snapfeed.event.Trigger;
import org.jspecify.annotations.Nullable;

/**
 * How much of a table a commit removed, judged by its files. A row of a new delete file counts as a
 * removed row, and so does every row of a file that was rewritten.
 */
final class RemovedShares {
  private RemovedShares() {}

  static TableHealth.DataChange of(Trigger trigger, MainState from, MainState to) {
    Counts counts = trigger.counts();
    Totals after = to.totals();
    Totals before = totalsBefore(trigger, from);
    Double removed = null;
    Double shrink = null;
    if (before != null && after != null) {
      if (before.hasUncountedFiles() || after.hasUncountedFiles()) {
        removed = share(counts.removed().dataFiles(), before.dataFiles());
        shrink = share(before.dataFiles() - after.dataFiles(), before.dataFiles());
      } else {
        long had = from.totals() == null ? before.records() : from.liveRows();
        long moreDeletes = after.deleteRecords() - before.deleteRecords();
        removed = share(counts.removed().records() + Math.max(0, moreDeletes), had);
        // The first sees new equality deletes, and the second is not misled by dropped ones.
        shrink =
            share(
                Math.max(before.records() - after.records() + moreDeletes, had - to.liveRows()),
                had);
      }
    }
    return new TableHealth.DataChange(
        trigger.sequence(),
        trigger.baseSnapshotId(),
        trigger.snapshotId(),
        trigger.changes(),
        counts,
        trigger.reset(),
        trigger.reset() ? null : removed,
        shrink);
  }

  /** A table that takes a name is not measured against the one that had it. */
  private static @Nullable Totals totalsBefore(Trigger trigger, MainState from) {
    if (trigger.reset()) {
      return from.snapshotId() == null ? null : from.totals();
    }
    return from.totals() != null || trigger.totals() == null
        ? from.totals()
        : trigger.totals().minus(trigger.counts().added()).plus(trigger.counts().removed());
  }

  private static double share(long part, long whole) {
    return whole <= 0 ? 0 : Math.max(0, Math.min(1, (double) part / whole));
  }
}
