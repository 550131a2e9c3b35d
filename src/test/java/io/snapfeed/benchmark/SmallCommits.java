package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;

/**
 * Measures small commits to a large table, beside one scan of it. Version 2 of the table has {@link
 * OrderTables#ordered} rows, and each later one has {@link #CHANGES} changes.
 */
final class SmallCommits {
  static final int CHANGES = 1000;
  static final List<Long> SIZES = OrderTables.afterWarmUp(OrderTables.scaled(10_000_000));

  private SmallCommits() {}

  static void compare(RowBed rows, String table, long size, int commits) throws Exception {
    rows.add(table, 2);
    int last = 2 + commits;
    List<Cost> costs = new ArrayList<>();
    List<Double> bytes = new ArrayList<>();
    for (int version : IntStream.rangeClosed(3, last).toArray()) {
      long before = rows.bytesRead();
      costs.add(Cost.of(() -> rows.commit(table, table, version)));
      bytes.add((double) (rows.bytesRead() - before));
    }
    RowDigest expected =
        RowDigest.ofOrdered(size).plus(rows.digestOf(table, (long) commits * CHANGES));
    Cost ours = Cost.median(costs);
    ours.print("snapfeed, the median of " + commits + " commits");
    costs.get(0).printBeside("The first of them", ours);
    costs.get(commits - 1).printBeside("The last of them", ours);
    Cost.of(() -> assertThat(RowPeer.scan(table, last)).isEqualTo(expected))
        .printBeside("Iceberg's generic reader, one scan", ours);
    long tableBytes = OrderTables.ordered(size).stream().mapToLong(DataFile::fileSizeInBytes).sum();
    double read = Race.percentile(bytes, 50);
    Benchmarks.print(
        "  A commit reads %,.0f of the table's %,d bytes: %.1f%%",
        read, tableBytes, 100 * read / tableBytes);
  }
}
