package io.snapfeed.benchmark;

import io.snapfeed.testing.rows.RowTable;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;

/** Upserts of random keys as Flink commits them: an equality delete, and a file of new rows. */
final class UpsertBenchmark implements Benchmarks.Benchmark {
  private static final int COMMITS = 15;

  @Override
  public void prepare() {
    for (long size : SmallCommits.SIZES) {
      OrderTables.once(
          name(size),
          2,
          table -> {
            OrderTables.append(table, OrderTables.ordered(size));
            Random random = new Random(1);
            for (int revision : IntStream.rangeClosed(1, COMMITS).toArray()) {
              List<Record> rows =
                  random
                      .longs(0, size)
                      .distinct()
                      .limit(SmallCommits.CHANGES)
                      .mapToObj(id -> Orders.row(id, revision))
                      .toList();
              new RowTable(table).deleteByEquality(List.of("id"), rows, rows);
            }
          });
    }
  }

  @Override
  public List<String> heaps() {
    return List.of("2g");
  }

  @Override
  public void measure(String heap) throws Exception {
    for (long size : SmallCommits.SIZES) {
      Benchmarks.print("Upserts of %,d random keys of %,d", SmallCommits.CHANGES, size);
      SmallCommits.compare(name(size), size, COMMITS);
    }
  }

  private static String name(long size) {
    return "rows-upsert-" + size;
  }
}
