package io.snapfeed.web;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Gap;
import io.snapfeed.event.MetadataChanges;
import io.snapfeed.event.Retention;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.HistoryEntry;
import io.snapfeed.views.KnownSnapshot;
import io.snapfeed.views.SchemaChange;
import io.snapfeed.views.ViewStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An event as the API shows it: its record of the commits topic, its details, and what became of
 * its snapshot.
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
    boolean truncated) {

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
    static Fate of(KnownSnapshot known, long sequence) {
      return known.sequence() > sequence
          ? new Fate(KnownSnapshot.Standing.UNKNOWN, true, null, null)
          : new Fate(
              known.standing(),
              known.expiredAtMs() != null,
              known.expiredAtMs(),
              known.publishedAsSnapshotId());
    }
  }

  static EventView of(HistoryEntry entry, ViewStore views, JobLinks links) {
    CommitRecord commit = entry.commit();
    SnapshotInfo snapshot = entry.snapshot();
    Optional<Fate> fate =
        Optional.ofNullable(commit.snapshotId())
            .flatMap(id -> views.snapshot(commit.table(), id))
            .map(known -> Fate.of(known, commit.sequence()));
    // The summary names who made the snapshot, not who later moved a ref to it.
    boolean byItsWriter =
        commit.type() == EventType.SNAPSHOT_COMMITTED
            || (commit.type() == EventType.TABLE_BASELINE && entry.firstSight());
    return new EventView(
        commit,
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
        entry.truncated());
  }
}
