package io.snapfeed.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an event says once, on its first part, besides its files.
 *
 * @param snapshot the snapshot that the event commits or moves a ref to
 * @param metadata the table's description, in a discovery, a baseline and a metadata change
 * @param gap what a gap misses; in a discovery, the gap that will follow
 * @param refs in a baseline, every ref after it; in a discovery, the refs that start without a
 *     record
 * @param snapshotIds the snapshots that expired, that a gap misses, that predate a discovery, or
 *     that a baseline knows. The list continues over parts
 * @param renamedFrom in the discovery of a table that the log knew under another name
 * @param restoreHints beside a snapshot or a description, unless an earlier release wrote it
 */
public record Details(
    @Nullable SnapshotInfo snapshot,
    @Nullable TableDescription metadata,
    @Nullable MetadataChanges changes,
    @Nullable Gap gap,
    List<RefState> refs,
    List<Long> snapshotIds,
    @Nullable FormerName renamedFrom,
    @Nullable RestoreHints restoreHints) {
  public static final Details NONE = new Details(null, null, null, null, List.of(), List.of());

  /** Details that tell of no rename, and have no hints. */
  public Details(
      @Nullable SnapshotInfo snapshot,
      @Nullable TableDescription metadata,
      @Nullable MetadataChanges changes,
      @Nullable Gap gap,
      List<RefState> refs,
      List<Long> snapshotIds) {
    this(snapshot, metadata, changes, gap, refs, snapshotIds, null, null);
  }

  public Details withSnapshot(@Nullable SnapshotInfo value) {
    return new Details(value, metadata, changes, gap, refs, snapshotIds, renamedFrom, restoreHints);
  }

  public Details withMetadata(@Nullable TableDescription value) {
    return new Details(snapshot, value, changes, gap, refs, snapshotIds, renamedFrom, restoreHints);
  }

  public Details withChanges(@Nullable MetadataChanges value) {
    return new Details(
        snapshot, metadata, value, gap, refs, snapshotIds, renamedFrom, restoreHints);
  }

  public Details withGap(@Nullable Gap value) {
    return new Details(
        snapshot, metadata, changes, value, refs, snapshotIds, renamedFrom, restoreHints);
  }

  public Details withRefs(List<RefState> value) {
    return new Details(
        snapshot, metadata, changes, gap, value, snapshotIds, renamedFrom, restoreHints);
  }

  public Details withSnapshotIds(List<Long> value) {
    return new Details(snapshot, metadata, changes, gap, refs, value, renamedFrom, restoreHints);
  }

  public Details withRenamedFrom(@Nullable FormerName value) {
    return new Details(snapshot, metadata, changes, gap, refs, snapshotIds, value, restoreHints);
  }

  public Details withRestoreHints(@Nullable RestoreHints value) {
    return new Details(snapshot, metadata, changes, gap, refs, snapshotIds, renamedFrom, value);
  }
}
