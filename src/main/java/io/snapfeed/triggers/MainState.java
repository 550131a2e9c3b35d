package io.snapfeed.triggers;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Event;
import io.snapfeed.event.Totals;
import org.jspecify.annotations.Nullable;

/**
 * Where a table's main branch stands, as far as the log has said.
 *
 * @param isKnown false if the log's start is gone, until an event moves main
 * @param totals null if the feed has not counted them
 * @param smallFiles null until the log has shown all files
 */
@StoredFormat
record MainState(
    boolean isKnown,
    @Nullable Long snapshotId,
    @Nullable Totals totals,
    @Nullable Long smallFiles) {
  static final MainState UNKNOWN = new MainState(false, null, null, null);
  static final MainState EMPTY = new MainState(true, null, Totals.ZERO, 0L);

  /** A snapshot whose files the log has not shown. */
  static MainState at(@Nullable Long snapshotId) {
    return snapshotId == null ? EMPTY : new MainState(true, snapshotId, null, null);
  }

  /** After an event that moves main, and adds so many more small files than it removes. */
  MainState after(Event event, long moreSmallFiles) {
    Long before = event.envelope().reset() ? Long.valueOf(0) : smallFiles;
    return new MainState(
        true,
        event.envelope().snapshotId(),
        event.tally().totals(),
        before == null ? null : before + moreSmallFiles);
  }

  /** After records were lost. It is still the last place that a trigger has told of. */
  MainState withoutSmallFiles() {
    return new MainState(isKnown, snapshotId, totals, null);
  }
}
