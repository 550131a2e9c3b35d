package io.snapfeed.benchmark;

import io.snapfeed.iceberg.storage.LocalFileIO;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.Record;

/**
 * Tables of {@link Orders}, with Iceberg's defaults for Parquet. A large data file is written once,
 * and every table that needs those rows names it.
 */
final class OrderTables {
  private static final double SCALE =
      Double.parseDouble(System.getProperty("benchmark.scale", "1"));
  private static final long FILE_ROWS = 5_000_000;
  private static final int WARM_UP_DIVISOR = 20;

  private OrderTables() {}

  /** So many rows, times {@code -Dbenchmark.scale}. */
  static long scaled(long rows) {
    return Math.round(rows * SCALE);
  }

  /** The size of a warm-up, and then the size itself. */
  static List<Long> afterWarmUp(long rows) {
    return List.of(rows / WARM_UP_DIVISOR, rows);
  }

  /** Creates the table and lets the writer commit to it, unless an earlier run has. */
  static void once(String name, int formatVersion, Consumer<Table> writer) {
    try {
      WideTable.once(
          name,
          Orders.SCHEMA,
          PartitionSpec.unpartitioned(),
          Map.of(TableProperties.FORMAT_VERSION, "" + formatVersion),
          writer);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Files with the ids from 0 up to this number, in order. */
  static List<DataFile> ordered(long rows) {
    return files("rows-ordered", rows, id -> Orders.row(id, 0));
  }

  /** The same rows, of which no two neighbours stay close. One in so many is updated. */
  static List<DataFile> scattered(long rows, long updatedEvery) {
    // A prime above half of the count shares no factor with it, so every id comes once.
    long stride = BigInteger.valueOf(rows * 5 / 8).nextProbablePrime().longValue();
    return files(
        "rows-shuffled-" + rows,
        rows,
        index -> Orders.row(index * stride % rows, index % updatedEvery == 0 ? 1 : 0));
  }

  /** One file that is not yet committed. */
  @SuppressWarnings("StreamToIterable") // The rows are read once, and need not fit the heap.
  static DataFile write(Table table, Stream<Record> rows) {
    return new RowTable(table).write(rows::iterator).get(0);
  }

  static void append(Table table, List<DataFile> files) {
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
  }

  /** Each file has a table of its own, whose manifest keeps its statistics. */
  private static List<DataFile> files(String prefix, long count, LongFunction<Record> rowAt) {
    List<DataFile> files = new ArrayList<>();
    for (long from = 0; from < count; from += FILE_ROWS) {
      long to = Math.min(count, from + FILE_ROWS);
      String name = prefix + "-" + from + "-" + to;
      Stream<Record> rows = LongStream.range(from, to).mapToObj(rowAt);
      once(name, 2, table -> append(table, List.of(write(table, rows))));
      SnapshotChanges.builderFor(Peer.load(WideTable.location(name, 2), new LocalFileIO()))
          .build()
          .addedDataFiles()
          .forEach(files::add);
    }
    return files;
  }
}
