package io.snapfeed.web;

import io.snapfeed.event.EventType;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.HistoryEntry;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One event's changed rows, read from the table's data files at each request. */
record RowRoutes(VisibleTables visible, CommitRoutes commits, EventRows source) {

  void rows(Exchange exchange) throws IOException {
    Optional<PageToken> cursor = PageToken.of(exchange.parameters(), 2);
    int limit = exchange.parameters().limit(100, 1000);
    HistoryEntry entry = commits.soundEntry(exchange);
    CommitRecord event = entry.commit();
    source.requireShown(event.table());
    requireDifference(event);
    requireUnexpired(event, event.snapshotId());
    requireUnexpired(event, event.baseSnapshotId());
    SnapshotInfo snapshot = entry.snapshot();
    RowPage page;
    try (EventRows.Changes changes =
        source.open(
            event,
            snapshot == null ? null : snapshot.pointer(),
            visible.formerNamesForColumnRules(event))) {
      if (cursor.isPresent() && cursor.get().number(1) != changes.schemaId()) {
        throw HttpFailure.badRequest(
            "The cursor belongs to rows of another schema. Start again without it.");
      }
      page = RowPage.read(changes, cursor.map(token -> token.number(0)).orElse(0L), limit);
    }
    exchange.json(page);
  }

  /** Without a reset, an event that has no base is measured against a table without rows. */
  private static void requireDifference(CommitRecord event) {
    if (event.aborted()) {
      throw RowRefusals.of(
          event,
          "the feed could not finish it, so it changed nothing. Open the baseline that follows it");
    } else if (event.type() == EventType.TABLE_DROPPED) {
      throw RowRefusals.of(event, "it drops the table. Open the commits before it");
    } else if (event.reset()) {
      throw RowRefusals.of(
          event,
          "it lists all of the table's files, and does not say what changed. `snapfeed changes"
              + " TABLE FROM TO` compares any two snapshots that the table still has");
    } else if (event.counts().files() == 0) {
      throw RowRefusals.of(event, "it moves no files. Open an event that adds or removes some");
    }
  }

  /** The table alone cannot tell, since a writer may have given the id to a later snapshot. */
  private void requireUnexpired(CommitRecord event, @Nullable Long snapshotId) {
    if (snapshotId != null
        && EventView.Fate.of(event, snapshotId, visible.history())
            .filter(EventView.Fate::expired)
            .isPresent()) {
      throw RowRefusals.expired(event, snapshotId);
    }
  }
}
