package io.snapfeed.triggers;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Totals;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's main branch stands, as far as the log has said.
 *
 * @param isKnown false if the log's start is gone, until an event moves main
 * @param totals null if the feed has not counted them
 * @param liveRows the rows of those totals that no position delete hides. It is kept up commit by
 *     commit, because a compaction may leave deletes behind that hide nothing any more
 * @param smallFiles null until the log has shown all files
 */
@StoredFormat
record MainState(
    boolean isKnown,
    @Nullable Long snapshotId,
    @Nullable Totals totals,
    long liveRows,
    @Nullable Long smallFiles) {
  static final MainState UNKNOWN = new MainState(false, null, null, 0, null);
  static final MainState EMPTY = new MainState(true, null, Totals.ZERO, 0, 0L);

  /** A snapshot whose files the log has not shown. */
  static MainState at(@Nullable Long snapshotId) {
    return snapshotId == null ? EMPTY : new MainState(true, snapshotId, null, 0, null);
  }

  /** After an event that moves main. */
  MainState after(TriggerFold.Input input) {
    Envelope envelope = input.event().envelope();
    Totals now = input.event().tally().totals();
    Long smallBefore = envelope.reset() ? Long.valueOf(0) : smallFiles;
    return new MainState(
        true,
        envelope.snapshotId(),
        now,
        now == null
            ? 0
            : Math.min(
                now.records(),
                Math.max(
                    Math.max(0, now.records() - now.deleteRecords()), liveRowsAfter(input, now))),
        smallBefore == null ? null : smallBefore + input.smallFiles());
  }

  /** After records were lost. It is still the last place that a trigger has told of. */
  MainState withoutSmallFiles() {
    return new MainState(isKnown, snapshotId, totals, liveRows, null);
  }

  private long liveRowsAfter(TriggerFold.Input input, Totals now) {
    Envelope envelope = input.event().envelope();
    if (totals != null && !envelope.dataChanged()) {
      return liveRows;
    } else if (totals == null && !envelope.reset()) {
      return now.records();
    }
    Counts counts = input.event().tally().counts();
    Totals more = counts.added().minus(counts.removed());
    return (envelope.reset() ? 0 : liveRows)
        + more.records()
        - (more.deleteRecords() - input.equalityDeletes());
  }
}
