package io.snapfeed.web;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FormerName;
import io.snapfeed.event.Gap;
import io.snapfeed.event.MetadataChanges;
import io.snapfeed.event.Retention;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.History;
import io.snapfeed.views.HistoryEntry;
import io.snapfeed.views.KnownSnapshot;
import io.snapfeed.views.NextName;
import io.snapfeed.views.Renames;
import io.snapfeed.views.SchemaChange;
import io.snapfeed.views.Stay;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An event as the API shows it: its record of the commits topic, its details, and what became of
 * its snapshot.
 *
 * @param doubtful whether the table's chain is broken here, so that it may not be what the feed
 *     wrote
 * @param introducesSnapshot whether no earlier event describes its snapshot
 * @param firstSeen as {@link EventTimes#isFirstSeen} has it
 * @param existedAtMs as {@link EventTimes#existedAtMs} has it
 */
record EventView(
    @JsonUnwrapped CommitRecord commit,
    int partitionCount,
    @Nullable Retention refRetention,
    @Nullable SnapshotInfo snapshot,
    @Nullable Fate fate,
    @Nullable Attribution attribution,
    @Nullable SchemaChange schemaChange,
    @Nullable MetadataChanges changes,
    @Nullable Gap gap,
    List<String> snapshotIds,
    int snapshotIdCount,
    long missingRecords,
    boolean truncated,
    @Nullable FormerName renamedFrom,
    @Nullable NextName renamedTo,
    boolean doubtful,
    boolean introducesSnapshot,
    boolean firstSeen,
    @Nullable Long existedAtMs) {

  /**
   * What became of a snapshot.
   *
   * @param expired whether it has left the table's metadata
   * @param expiredAtMs null also if that is known only because a later snapshot has its id
   */
  record Fate(
      KnownSnapshot.Standing standing,
      boolean expired,
      @Nullable Long expiredAtMs,
      @Nullable Long publishedAsSnapshotId) {
    static Optional<Fate> of(CommitRecord event, long snapshotId, History history) {
      Renames renames = new Renames(history);
      if (renames.isIdReused(event, snapshotId)) {
        return Optional.of(new Fate(KnownSnapshot.Standing.UNKNOWN, true, null, null));
      }
      return renames
          .snapshotOf(event, snapshotId)
          .map(
              known ->
                  new Fate(
                      known.standing(),
                      known.expiredAtMs() != null,
                      known.expiredAtMs(),
                      known.publishedAsSnapshotId()));
    }
  }

  static EventView of(HistoryEntry entry, History history, JobLinks links) {
    return of(List.of(entry), history, links).get(0);
  }

  static List<EventView> of(List<HistoryEntry> entries, History history, JobLinks links) {
    EventTimes times = new EventTimes(history);
    return entries.stream().map(entry -> of(entry, history, times, links)).toList();
  }

  private static EventView of(
      HistoryEntry entry, History history, EventTimes times, JobLinks links) {
    CommitRecord commit = entry.commit();
    SnapshotInfo snapshot = entry.snapshot();
    Renames renames = new Renames(history);
    Optional<Fate> fate =
        Optional.ofNullable(commit.snapshotId()).flatMap(id -> Fate.of(commit, id, history));
    Optional<Stay> begun =
        commit.type() == EventType.TABLE_DISCOVERED
            ? Optional.of(renames.stayAt(commit.table(), commit.sequence()))
                .filter(stay -> stay.firstSequence() == commit.firstSequence())
            : Optional.empty();
    Optional<NextName> departure =
        commit.type() == EventType.TABLE_DROPPED
            ? history.lastDeparture(commit.table(), commit.firstSequence(), commit.sequence())
            : Optional.empty();
    boolean introduces = renames.isFirstSight(entry);
    // The summary names who made the snapshot, not who later moved a ref to it.
    boolean byItsWriter =
        commit.type() == EventType.SNAPSHOT_COMMITTED
            || (commit.type() == EventType.TABLE_BASELINE && introduces);
    return new EventView(
        renames.withKnownTotals(commit),
        entry.partitionCount(),
        entry.refRetention(),
        snapshot,
        fate.orElse(null),
        snapshot != null && byItsWriter
            ? Attribution.of(snapshot.summary(), links).orElse(null)
            : null,
        entry.schemaChange(),
        entry.changes(),
        entry.gap(),
        entry.snapshotIds(),
        entry.snapshotIdCount(),
        entry.missingRecords(),
        entry.truncated(),
        begun.map(Stay::renamedFrom).orElse(null),
        departure.orElse(null),
        history.caveats(commit.table()).doubts(commit),
        introduces,
        times.isFirstSeen(commit),
        times.existedAtMs(commit));
  }
}
