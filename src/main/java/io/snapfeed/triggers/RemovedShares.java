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

  /** The totals are those before the commit, if the log had them. */
  static TableHealth.DataChange of(Trigger trigger, @Nullable Totals knownBefore) {
    Counts counts = trigger.counts();
    Totals after = trigger.totals();
    Totals before =
        knownBefore != null || after == null || trigger.reset()
            ? knownBefore
            : after.minus(counts.added()).plus(counts.removed());
    Double removed = null;
    Double shrink = null;
    if (before != null && after != null) {
      boolean byFiles = before.hasUncountedFiles() || after.hasUncountedFiles();
      long had = byFiles ? before.dataFiles() : before.records();
      long moreDeletes = after.deleteRecords() - before.deleteRecords();
      shrink = share(byFiles ? had - after.dataFiles() : had - after.records() + moreDeletes, had);
      if (!trigger.reset()) {
        removed =
            share(
                byFiles
                    ? counts.removed().dataFiles()
                    : counts.removed().records() + Math.max(0, moreDeletes),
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
        removed,
        shrink);
  }

  private static double share(long part, long whole) {
    return whole <= 0 ? 0 : Math.max(0, Math.min(1, (double) part / whole));
  }
}
