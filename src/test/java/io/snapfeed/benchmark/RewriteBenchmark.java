package io.snapfeed.benchmark;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.data.Record;

/** Copy-on-write: a file is written again in its order, with scattered updates and deletes. */
final class RewriteBenchmark implements Benchmarks.Benchmark {
  private static final long ROWS = OrderTables.scaled(1_000_000);
  private static final int CHANGES = 1000;
  private static final int WARM_UPS = 2;
  private static final String TABLE = "rows-rewrite-" + ROWS;

  @Override
  public void prepare() {
    OrderTables.once(
        TABLE,
        2,
        table -> {
          List<DataFile> files = OrderTables.ordered(ROWS);
          OrderTables.append(table, files);
          Set<Long> changed =
              new Random(1).longs(0, ROWS).distinct().limit(CHANGES).boxed().collect(toSet());
          // Of the rows that change, the even ones are deleted.
          Stream<Record> rows =
              LongStream.range(0, ROWS)
                  .filter(id -> id % 2 == 1 || !changed.contains(id))
                  .mapToObj(id -> Orders.row(id, changed.contains(id) ? 1 : 0));
          OverwriteFiles overwrite = table.newOverwrite();
          files.forEach(overwrite::deleteFile);
          overwrite.addFile(OrderTables.write(table, rows)).commit();
        });
  }

  @Override
  public List<String> heaps() {
    return List.of("2g");
  }

  @Override
  public void measure(String heap) throws Exception {
    Benchmarks.print("%,d updates and deletes in a file of %,d rows", CHANGES, ROWS);
    Cost ours = null;
    RowDigest changes = null;
    try (RowBed rows = new RowBed("now")) {
      for (int round = 0; round <= WARM_UPS; round++) {
        String name = "t" + round;
        rows.add(name, TABLE, 2);
        ours = Cost.of(() -> rows.commit(name, TABLE, 3));
        ours.print(title("snapfeed", round));
        changes = rows.digestOf(name, CHANGES);
      }
    }
    RowPeer.scan(TABLE, 2); // A warm-up.
    BothSides.scan(TABLE, changes, ours);
    if (SparkPeer.isInstalled()) {
      compareWithSpark(heap, changes, ours);
    } else {
      Benchmarks.print("  Spark was not run: docs/performance.md says how to name it");
    }
  }

  private static void compareWithSpark(String heap, RowDigest changes, Cost ours) throws Exception {
    try (SparkPeer spark = new SparkPeer(heap)) {
      for (int round = 0; round <= WARM_UPS; round++) {
        Cost.of(spark::cpu, () -> assertThat(spark.changes(TABLE, 3)).isEqualTo(changes))
            .printBeside(title("Spark's create_changelog_view", round), ours);
      }
    }
  }

  private static String title(String name, int round) {
    return round < WARM_UPS ? name + " (warm-up)" : name;
  }
}
