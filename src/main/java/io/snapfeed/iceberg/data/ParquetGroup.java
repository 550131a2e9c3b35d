package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;

/**
 * One row group of a Parquet file that is being read. It fetches ahead what the wanted columns need
 * for the selected rows. For one thread at a time.
 */
final class ParquetGroup implements AutoCloseable {
  private static final int MAX_HELD_BYTES = 8 << 20;

  final long start;
  final long end;
  private final BufferedFile file;
  private final DecoderMemory.Share memory;
  private final Map<ColumnPath, ColumnChunkMetaData> chunks = new HashMap<>();
  private final Map<ColumnPath, ParquetPages> open = new LinkedHashMap<>();
  private final long storedBytes;

  /** Its first row has this position. Only the wanted leaves can be read. */
  ParquetGroup(
      BlockMetaData group,
      long start,
      Set<ColumnPath> wanted,
      BufferedFile file,
      DecoderMemory.Share memory) {
    this.start = start;
    this.end = start + group.getRowCount();
    this.file = file;
    this.memory = memory;
    group.getColumns().stream()
        .filter(chunk -> wanted.contains(chunk.getPath()))
        .forEach(chunk -> chunks.putIfAbsent(chunk.getPath(), chunk));
    if (chunks.values().stream().anyMatch(ColumnChunkMetaData::isEncrypted)) {
      throw DecodeFailures.encrypted(file.location());
    }
    this.storedBytes = chunks.values().stream().mapToLong(ColumnChunkMetaData::getTotalSize).sum();
  }

  /** Leaves with one value a row skip the pages that hold no selected row. */
  void fetchAhead(RowSelection rows, Set<ColumnPath> flatLeaves) throws IOException {
    if ((long) chunks.size() * 4 * FileWindow.MIN_BYTES > Math.max(file.bufferBytes(), 1 << 20)) {
      return; // The smallest windows of so many columns would not fit the buffer.
    }
    boolean skipsPages = !rows.isInverted() || rows.first() > start;
    Map<ParquetPages, List<ByteRange>> needed = new LinkedHashMap<>();
    for (ColumnPath leaf : chunks.keySet()) {
      ParquetPages pages = pages(leaf);
      needed.put(
          pages,
          skipsPages && flatLeaves.contains(leaf)
              ? pages.rangesOf(rows, start, end)
              : List.of(pages.whole()));
    }
    holdIfSmall(needed.values().stream().flatMap(List::stream).toList());
    needed.forEach(ParquetPages::fetchAhead);
  }

  ColumnChunkMetaData chunk(ColumnPath leaf) {
    return requireNonNull(chunks.get(leaf));
  }

  /** Half of the buffer is shared equally, and half by the chunks' sizes. */
  ParquetPages pages(ColumnPath leaf) {
    double share =
        (1.0 / chunks.size() + (double) chunk(leaf).getTotalSize() / Math.max(1, storedBytes)) / 2;
    return open.computeIfAbsent(
        leaf,
        absent -> new ParquetPages(file, chunk(leaf), (int) (share * file.bufferBytes()), memory));
  }

  /** Has a leaf's pages start again. */
  void rewind(ColumnPath leaf) {
    requireNonNull(open.remove(leaf)).release();
  }

  @Override
  public void close() {
    open.values().forEach(ParquetPages::release);
    open.clear();
  }

  /** One request then serves all columns, if little lies between them. */
  private void holdIfSmall(List<ByteRange> needed) {
    ByteRange span =
        new ByteRange(
            needed.stream().mapToLong(ByteRange::start).min().orElse(0),
            needed.stream().mapToLong(ByteRange::end).max().orElse(0));
    long bytes = needed.stream().mapToLong(ByteRange::length).sum();
    if (span.length() <= Math.min(MAX_HELD_BYTES, file.bufferBytes() / 2)
        && span.length() <= bytes * 5 / 4) {
      file.hold(span);
    }
  }
}
