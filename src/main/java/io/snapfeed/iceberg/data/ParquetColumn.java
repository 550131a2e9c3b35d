package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.parquet.ParquetValueReader;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * One top-level column of a Parquet file, decoded by Iceberg's reader. A column with one value a
 * row skips the pages between the rows that are asked for; any other decodes its way there.
 */
final class ParquetColumn implements PageReadStore {
  /** Decoding this many rows costs less than a look at the page index. */
  private static final int ROWS_WORTH_A_JUMP = 256;

  private final ParquetValueReader<Record> reader;
  private final Function<ColumnChunkMetaData, ParquetPages> opener;
  private final List<ColumnDescriptor> all;
  private final List<String[]> storedPaths;
  private final @Nullable ColumnDescriptor flatLeaf;
  private final Map<ColumnDescriptor, ParquetPages> leaves = new HashMap<>();
  private @Nullable BlockMetaData group;
  private @Nullable Record reused;
  private long nextRow;

  /** Both schemas hold only this column. The paths are those that the file has for its leaves. */
  ParquetColumn(
      Schema schema,
      MessageType written,
      List<String[]> storedPaths,
      Function<ColumnChunkMetaData, ParquetPages> opener) {
    this.reader = GenericParquetReaders.buildReader(schema, written, FileColumns.NO_FIRST_ROW_ID);
    this.opener = opener;
    this.storedPaths = storedPaths;
    this.all = written.getColumns();
    this.flatLeaf = all.size() == 1 && all.get(0).getMaxRepetitionLevel() == 0 ? all.get(0) : null;
  }

  /** The value is good until the next call, whose row must be a later one. */
  @SuppressWarnings("ReferenceEquality") // A footer has one object for each row group.
  @Nullable Object read(BlockMetaData rowGroup, long row) throws IOException {
    boolean hasMoved = rowGroup != group;
    if (hasMoved) {
      group = rowGroup;
      leaves.values().forEach(ParquetPages::release);
      leaves.clear();
      nextRow = 0;
    }
    if (flatLeaf != null && row - nextRow > ROWS_WORTH_A_JUMP) {
      OptionalLong pageStart = pages(flatLeaf).jumpToPageOf(row, nextRow);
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
    return pages(leaf);
  }

  @Override
  public long getRowCount() {
    return requireNonNull(group).getRowCount();
  }

  /** Only the row ids that the file lacks are made from this, and those are not used. */
  @Override
  public Optional<Long> getRowIndexOffset() {
    return Optional.of(0L);
  }

  private ParquetPages pages(ColumnDescriptor leaf) {
    return leaves.computeIfAbsent(
        leaf,
        absent ->
            requireNonNull(group).getColumns().stream()
                .filter(
                    chunk ->
                        Arrays.equals(
                            chunk.getPath().toArray(), storedPaths.get(all.indexOf(leaf))))
                .findFirst()
                .map(opener)
                .orElseThrow());
  }
}
