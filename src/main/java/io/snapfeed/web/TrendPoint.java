package io.snapfeed.web;

import io.snapfeed.event.Change;
import io.snapfeed.event.Totals;
import io.snapfeed.views.Caveats;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.History;
import io.snapfeed.views.HistoryEntry;
import io.snapfeed.views.Renames;
import org.jspecify.annotations.Nullable;

/**
 * Where an event left its ref. A point where the chain is broken is doubtful, and has no totals.
 */
record TrendPoint(
    long sequence,
    long changedAtMs,
    @Nullable Long snapshotId,
    @Nullable Change change,
    @Nullable Integer schemaId,
    @Nullable Totals totals,
    boolean doubtful) {

  static TrendPoint of(HistoryEntry entry, History history, Caveats caveats) {
    CommitRecord commit = new Renames(history).withKnownTotals(entry.commit());
    boolean doubtful = caveats.doubts(commit);
    return new TrendPoint(
        commit.sequence(),
        commit.changedAtMs(),
        commit.snapshotId(),
        commit.change(),
        entry.snapshot() == null ? null : entry.snapshot().schemaId(),
        doubtful ? null : commit.totals(),
        doubtful);
  }
}
