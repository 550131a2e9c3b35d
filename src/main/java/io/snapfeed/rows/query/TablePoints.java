package io.snapfeed.rows.query;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.FileGoneException;
import io.snapfeed.settings.Spelling;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds snapshots in a table's own metadata, and refuses where that no longer tells. */
public record TablePoints(String table, Lookup.Found found, MetadataReader reader) {
  private static final int MAX_VERSIONS_READ = 100;

  public SnapshotInfo snapshot(long id) {
    SnapshotInfo snapshot = found.version().snapshots().get(id);
    if (snapshot == null) {
      throw refusal(
          "it has no snapshot "
              + id
              + "; the snapshot may have expired. `snapfeed scan` lists them");
    }
    return snapshot;
  }

  /** Null for main in a table without a snapshot. */
  public @Nullable SnapshotInfo ref(String name) {
    TableVersion version = found.version();
    if (version.head(name) == null && !name.equals(Ref.MAIN)) {
      throw refusal(
          "it has no branch or tag %s. %s"
              .formatted(
                  name,
                  Spelling.nearest(name, version.refs().keySet(), Math.max(2, name.length() / 3))
                          .map(near -> "Did you mean " + near + "? ")
                          .orElse("")
                      + "`snapfeed scan` lists them"));
    }
    return version.head(name);
  }

  /** Where main stood at a time. Null if that was before the table's first snapshot. */
  public @Nullable SnapshotInfo mainAt(Instant time) {
    TableVersion version = found.version();
    List<TableVersion.Move> log = version.snapshotLog();
    if (time.toEpochMilli() >= version.lastUpdatedMs()) {
      return ref(Ref.MAIN);
    }
    for (int i = log.size() - 1; i >= 0; i--) {
      if (log.get(i).timestampMs() <= time.toEpochMilli()) {
        return snapshot(log.get(i).snapshotId());
      }
    }
    SnapshotInfo oldest = log.isEmpty() ? null : version.snapshots().get(log.get(0).snapshotId());
    if (version.snapshots().isEmpty() || (oldest != null && startsTable(oldest))) {
      return null;
    }
    throw refusal(
        "its metadata does not say which snapshot main was on at %s. %s"
            .formatted(
                time,
                log.isEmpty()
                    ? "Name a snapshot"
                    : "Give a time from "
                        + Instant.ofEpochMilli(log.get(0).timestampMs())
                        + " on"));
  }

  /**
   * The last move of main, which may be a rollback or span a transaction's snapshots. Earlier
   * metadata tells it best; without that the snapshot log does, or else the snapshot's parent.
   */
  public SnapshotRange lastCommit() {
    TableVersion version = found.version();
    SnapshotInfo head = version.head(Ref.MAIN);
    List<TableVersion.Previous> earlier = version.previousVersions();
    for (int i = earlier.size() - 1; i >= Math.max(0, earlier.size() - MAX_VERSIONS_READ); i--) {
      Optional<TableVersion> older = read(earlier.get(i).location());
      if (older.isEmpty()) {
        break;
      }
      SnapshotInfo before = older.get().head(Ref.MAIN);
      if (head == null
          ? before != null
          : before == null || !head.pointer().sameAs(before.pointer())) {
        return SnapshotRange.of(version, before, head);
      }
    }
    return SnapshotRange.of(version, head == null ? null : before(head), head);
  }

  private @Nullable SnapshotInfo before(SnapshotInfo head) {
    List<TableVersion.Move> log = found.version().snapshotLog();
    if (log.size() > 1 && log.get(log.size() - 1).snapshotId() == head.snapshotId()) {
      return snapshot(log.get(log.size() - 2).snapshotId());
    } else if (startsTable(head)) {
      return null;
    }
    SnapshotInfo parent = found.version().parentOf(head);
    if (parent == null) {
      throw refusal(
          "the snapshot before its last commit has expired, or the table was restored without it."
              + " `snapfeed run --set rows.tables=...`"
              + " publishes changes while they can be read");
    }
    return parent;
  }

  /** Expiry by some writers erases a snapshot's parent, but not its sequence number. */
  private static boolean startsTable(SnapshotInfo snapshot) {
    return snapshot.parentSnapshotId() == null && snapshot.sequenceNumber() <= 1;
  }

  private Optional<TableVersion> read(String location) {
    try {
      return Optional.of(reader.read(found.files().open(location), found.files().resolve(location)))
          .filter(older -> older.isSameTable(found.version().uuid()));
    } catch (FileGoneException e) {
      return Optional.empty();
    }
  }

  private ActionRequiredException refusal(String why) {
    return new ActionRequiredException("Cannot compare the rows of " + table + ": " + why + ".");
  }
}
