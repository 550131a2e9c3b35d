package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowField;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The wanted columns of one file, as it was written. For one thread at a time. */
interface FileColumns extends Closeable {
  /**
   * Iceberg's readers give no row id without a first one. With this, one that the file lacks is
   * negative.
   */
  Map<Integer, Long> NO_FIRST_ROW_ID = Map.of(MetadataColumns.ROW_ID.fieldId(), Long.MIN_VALUE);

  /** The wanted top-level columns that the file has, whole, in the file's own types. */
  List<Types.NestedField> columns();

  /** False if the ids come from the name mapping. */
  boolean hasOwnIds();

  /** The fields that hold unsigned integers, whose values are given as if they were signed. */
  default Set<Integer> unsignedIds() {
    return Set.of();
  }

  /** Goes to a later row than the last, counted from 0. False if the file ends before it. */
  boolean advanceTo(long position) throws IOException;

  /** One column from that row on, as the wanted field. Null if it is only to be had by value. */
  default @Nullable CellRange range(int column) throws IOException {
    return null;
  }

  /** The position from which a column that had no {@link #range} may have one again. */
  default long rangeEnd() {
    return Long.MAX_VALUE;
  }

  /** One column of that row, in Iceberg's generic model. Each is asked for at most once a row. */
  @Nullable Object value(int column) throws IOException;

  static Set<Integer> topLevelIds(RowField type) {
    return type.children().stream().map(RowField::id).collect(Collectors.toSet());
  }
}
