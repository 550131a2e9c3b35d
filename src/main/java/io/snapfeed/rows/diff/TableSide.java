package io.snapfeed.rows.diff;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.value.RowField;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One side of a difference: a snapshot, and how to read it.
 *
 * @param snapshot null for a table without rows
 * @param row the type of its rows. Both sides' have one shape, but may take other fields of the
 *     files
 * @param inventory all its files by the log, in the order of their paths, for when its manifests
 *     are gone
 */
public record TableSide(
    TableFiles files,
    TableTypes types,
    @Nullable SnapshotPointer snapshot,
    RowField row,
    Supplier<Optional<List<ContentFile>>> inventory) {
  /** A side that has only its manifests. */
  public TableSide(
      TableFiles files, TableTypes types, @Nullable SnapshotPointer snapshot, RowField row) {
    this(files, types, snapshot, row, Optional::empty);
  }

  /** The same table, without rows. */
  public TableSide emptied() {
    return new TableSide(files, types, null, row);
  }
}
