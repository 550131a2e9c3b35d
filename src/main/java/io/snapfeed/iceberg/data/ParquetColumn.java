package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * One top-level column of a Parquet file. It is read as a {@link FlatColumn} where that covers it,
 * and otherwise by Iceberg's reader. A column with one value a row skips the pages between the rows
 * that are asked for; any other decodes its way there.
 */
final class ParquetColumn implements PageReadStore {
  /** Decoding this many rows costs less than a look at the page index. */
  private static final int ROWS_WORTH_A_JUMP = 256;

  private final Schema schema;
  private final MessageType written;
  private final List<ColumnDescriptor> leaves;
  private final List<ColumnPath> storedPaths;
  private @Nullable ParquetGroup group;
  private @Nullable ParquetValueReader<Record> reader;
  private @Nullable PlainType plainType;
  private @Nullable FlatColumn flat;
  private @Nullable Record reused;

  /** Within the row group; negative until Iceberg's reader has its pages. */
  private long nextRow;

  /** Both schemas hold only this column. The paths are those that the file has for its leaves. */
  ParquetColumn(
      Schema schema,
      MessageType written,
      List<ColumnPath> storedPaths,
      @Nullable PlainType plainType) {
    this.schema = schema;
    this.written = written;
    this.storedPaths = storedPaths;
    this.leaves = written.getColumns();
    this.plainType = plainType;
  }

  List<ColumnPath> storedPaths() {
    return storedPaths;
  }

  boolean hasOneValueARow() {
    return leaves.size() == 1 && leaves.get(0).getMaxRepetitionLevel() == 0;
  }

  void enter(ParquetGroup next) {
    ColumnPath path = storedPaths.get(0);
    group = next;
    nextRow = -1;
    flat =
        plainType == null || !FlatColumn.mayCover(next.chunk(path))
            ? null
            : new FlatColumn(
                plainType,
                leaves.get(0).getMaxDefinitionLevel() > 0,
                next.pages(path),
                next.start,
                next.end);
  }

  /**
   * The page of a row of the current group. Null if the rest of the group must be {@link #read}.
   */
  @Nullable CellRange pageOf(long position) throws IOException {
    CellRange page = flat == null ? null : flat.pageOf(position);
    if (page == null && flat != null) {
      requireNonNull(group).rewind(storedPaths.get(0));
      plainType = null;
      flat = null;
    }
    return page;
  }

  /** The value is good until the next call, whose row must be a later one. */
  @Nullable Object read(long position) throws IOException {
    if (reader == null) {
      reader = GenericParquetReaders.buildReader(schema, written, FileColumns.NO_FIRST_ROW_ID);
    }
    long row = position - requireNonNull(group).start;
    boolean hasMoved = nextRow < 0;
    nextRow = Math.max(0, nextRow);
    if (hasOneValueARow() && row - nextRow > ROWS_WORTH_A_JUMP) {
      OptionalLong pageStart = group.pages(storedPaths.get(0)).jumpToPageOf(row, nextRow);
      nextRow = pageStart.orElse(nextRow);
      hasMoved |= pageStart.isPresent();
    }
    if (hasMoved) {
      reader.setPageSource(this);
    }
    for (; nextRow <= row; nextRow++) {
      reused = reader.read(reused);
    }
    return requireNonNull(reused).get(0);
  }

  @Override
  public PageReader getPageReader(ColumnDescriptor leaf) {
    return requireNonNull(group).pages(storedPaths.get(leaves.indexOf(leaf)));
  }

  @Override
  public long getRowCount() {
    return requireNonNull(group).end - group.start;
  }

  /** Only the row ids that the file lacks are made from this, and those are not used. */
  @Override
  public Optional<Long> getRowIndexOffset() {
    return Optional.of(0L);
  }
}
