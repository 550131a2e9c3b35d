package io.snapfeed.history;

import io.snapfeed.event.Column;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * One metadata file.
 *
 * @param snapshots by id, in the file's order
 * @param refs by name, main included; each points at one of {@code snapshots}
 * @param snapshotLog where main has stood, oldest first. It skips a transaction's inner snapshots
 *     and is cut by expiry
 * @param previousVersions the metadata log, oldest first; empty where a catalog keeps none
 * @param hints without dropped columns; null if the file does not give its last column id
 */
public record TableVersion(
    String location,
    @Nullable String uuid,
    long lastUpdatedMs,
    TableDescription description,
    Map<Integer, TableSchema> schemas,
    Map<Long, SnapshotInfo> snapshots,
    SortedMap<String, Head> refs,
    List<Move> snapshotLog,
    List<Previous> previousVersions,
    @Nullable RestoreHints hints) {

  /** A ref and the snapshot that it points at. */
  public record Head(Ref ref, SnapshotInfo snapshot) {}

  /** An entry of the snapshot log. */
  public record Move(long snapshotId, long timestampMs) {}

  /** An entry of the metadata log. */
  public record Previous(String location, long timestampMs) {}

  /**
   * Whether two locations name the same version of one table. Only the file name counts, since the
   * folder may be spelled in several ways or have moved.
   */
  public static boolean sameFile(String first, String second) {
    return first
        .substring(first.lastIndexOf('/') + 1)
        .equals(second.substring(second.lastIndexOf('/') + 1));
  }

  /** The hints that go beside the description. */
  @Nullable RestoreHints hintsWithDroppedColumns() {
    if (hints == null) {
      return null;
    }
    SortedMap<Integer, Column> dropped = new TreeMap<>();
    for (TableSchema schema : new TreeMap<>(schemas).values()) {
      schema.columns().forEach(column -> dropped.put(column.id(), column));
    }
    description.schema().columns().forEach(column -> dropped.remove(column.id()));
    return hints.withDroppedColumns(List.copyOf(dropped.values()));
  }

  public @Nullable SnapshotInfo head(String ref) {
    Head head = refs.get(ref);
    return head == null ? null : head.snapshot();
  }

  /** The snapshot's parent, if it has one and this version still holds it. */
  public @Nullable SnapshotInfo parentOf(SnapshotInfo snapshot) {
    return snapshot.parentSnapshotId() == null ? null : snapshots.get(snapshot.parentSnapshotId());
  }

  /** Whether this version still holds the snapshot, so that its files ought to exist. */
  public boolean holds(SnapshotPointer pointer) {
    SnapshotInfo snapshot = snapshots.get(pointer.snapshotId());
    return snapshot != null && snapshot.pointer().sameAs(pointer);
  }

  /** Whether nothing in this version points to history before it. */
  public boolean isFirst() {
    return previousVersions.isEmpty()
        && snapshots.values().stream()
            .allMatch(
                snapshot -> snapshot.parentSnapshotId() == null || parentOf(snapshot) != null);
  }

  /** Whether it shows one snapshot, with no parent or earlier version, as Nessie always does. */
  boolean showsOnlyItsHead() {
    return previousVersions.isEmpty() && snapshots.size() == 1 && isFirst();
  }

  /** A table without a UUID, which format v1 allows, may be any table. */
  public boolean isSameTable(@Nullable String otherUuid) {
    return uuid == null || otherUuid == null || uuid.equalsIgnoreCase(otherUuid);
  }
}
