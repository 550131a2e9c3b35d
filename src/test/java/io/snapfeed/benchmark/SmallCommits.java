package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.testing.rows.RowLog;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Measures small commits to a large table, beside one scan of it. Version 2 of the table has {@link
 * OrderTables#ordered} rows, and each later one has {@link #CHANGES} changes.
 */
final class SmallCommits {
  static final int CHANGES = 1000;
  static final List<Long> SIZES = OrderTables.afterWarmUp(OrderTables.scaled(10_000_000));

  private SmallCommits() {}

  /** Each run has a service of its own, so that it starts with an empty cache. */
  static void compare(String table, long size, int commits) throws Exception {
    int last = 2 + commits;
    long tableBytes = OrderTables.ordered(size).stream().mapToLong(DataFile::fileSizeInBytes).sum();
    for (long delayMs : List.of(0L, RowBed.REMOTE_MS)) {
      try (RowBed rows = new RowBed("now")) {
        rows.add(table, 2);
        List<RowBed.Measured> all = new ArrayList<>();
        for (int version = 3; version <= last; version++) {
          all.add(rows.measure(table, table, version, delayMs));
        }
        Cost ours = Cost.median(all.stream().map(RowBed.Measured::cost).toList());
        ours.print(RowBed.title(delayMs) + ", median of " + commits);
        all.get(0).print("The first of them");
        all.get(commits - 1).print("The last of them");
        double read = Race.percentile(all.stream().map(one -> (double) one.bytes()).toList(), 50);
        Benchmarks.print(
            "  The median fetches %.2f%% of the table's %,d bytes, and the cache holds %,d",
            100 * read / tableBytes, tableBytes, rows.cachedBytes());
        RowDigest expected =
            RowDigest.ofOrdered(size).plus(rows.digestOf(table, (long) commits * CHANGES));
        if (delayMs == 0) {
          Decompression.printShare(Decompression.ofIds(size, lastIds(rows, table)), ours);
          Cost.of(() -> assertThat(RowPeer.scan(table, last)).isEqualTo(expected))
              .printBeside("Iceberg's generic reader, one scan", ours);
        }
      }
    }
  }

  private static RoaringBitmap lastIds(RowBed rows, String table) {
    List<RowLog.Change> changes = RowLog.read(rows.bed.kafka, "lake.db." + table).numbered();
    return RoaringBitmap.bitmapOfUnordered(
        changes.subList(changes.size() - CHANGES, changes.size()).stream()
            .mapToInt(change -> change.value().get("before").get("id").asInt())
            .toArray());
  }
}
