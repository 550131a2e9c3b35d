package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import io.snapfeed.iceberg.storage.LocalFileIO;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * The floor of any reader: the CPU time that zstd takes for the pages that it cannot do without.
 */
final class Decompression {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private Decompression() {}

  /** Of every page of the data files of these versions of a table. */
  static double ofVersions(String table, int... versions) throws IOException {
    double seconds = 0;
    for (int version : versions) {
      try (CloseableIterable<FileScanTask> tasks =
          Peer.load(WideTable.location(table, version), new LocalFileIO()).newScan().planFiles()) {
        for (FileScanTask task : tasks) {
          seconds += of(task.file(), RoaringBitmap.bitmapOfRange(0, task.file().recordCount()), 0);
        }
      }
    }
    return seconds;
  }

  /** Of the dictionaries and pages that hold these ids of {@link OrderTables#ordered}. */
  static double ofIds(long size, RoaringBitmap ids) throws IOException {
    double seconds = 0;
    long first = 0;
    for (DataFile file : OrderTables.ordered(size)) {
      seconds += of(file, ids, first);
      first += file.recordCount();
    }
    return seconds;
  }

  static void printShare(double seconds, Cost ours) {
    Benchmarks.print(
        "  Decompressing its pages once takes %.3f s: %.0f%% of its CPU time",
        seconds, 100 * seconds / ours.cpu());
  }

  private static double of(DataFile file, RoaringBitmap rows, long firstRow) throws IOException {
    Path path = Path.of(file.location());
    byte[] bytes = Files.readAllBytes(path);
    long nanos = 0;
    long start = firstRow;
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(path))) {
      for (BlockMetaData group : reader.getRowGroups()) {
        if (rows.intersects(start, start + group.getRowCount())) {
          for (ColumnChunkMetaData chunk : group.getColumns()) {
            nanos += nanosFor(bytes, chunk, rows, start);
          }
        }
        start += group.getRowCount();
      }
    }
    return nanos / 1e9;
  }

  private static long nanosFor(
      byte[] file, ColumnChunkMetaData chunk, RoaringBitmap rows, long firstRow)
      throws IOException {
    ByteArrayInputStream in =
        new ByteArrayInputStream(file, (int) chunk.getStartingPos(), (int) chunk.getTotalSize());
    long nanos = 0;
    for (long row = firstRow; in.available() > 0; ) {
      PageHeader header = Util.readPageHeader(in);
      byte[] body = in.readNBytes(header.getCompressed_page_size());
      int count = header.isSetData_page_header() ? header.getData_page_header().getNum_values() : 0;
      if (count == 0 || rows.intersects(row, row + count)) {
        byte[] plain = new byte[header.getUncompressed_page_size()];
        long before = THREADS.getCurrentThreadCpuTime();
        assertThat(Zstd.decompress(plain, body)).isEqualTo(plain.length);
        nanos += THREADS.getCurrentThreadCpuTime() - before;
      }
      row += count;
    }
    return nanos;
  }
}
