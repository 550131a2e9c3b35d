package io.snapfeed.benchmark;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/**
 * Copy-on-write: a file is written again with scattered updates and deletes. Spark does that if it
 * is installed, and Iceberg's library otherwise.
 */
final class RewriteBenchmark implements Benchmarks.Benchmark {
  private static final long ROWS = OrderTables.scaled(1_000_000);
  private static final int CHANGES = 1000;

  /** The JIT compilers of both sides are busy for about so long. */
  private static final int WARM_UPS = 15;

  private static final int ROUNDS = 9;
  private static final String TABLE =
      (SparkPeer.isInstalled() ? "rows-rewrite-by-spark-" : "rows-rewrite-") + ROWS;

  /** Of the rows that change, the even ones are deleted. */
  @Override
  public void prepare() {
    Set<Long> changed =
        new Random(1).longs(0, ROWS).distinct().limit(CHANGES).boxed().collect(toSet());
    OrderTables.once(
        TABLE,
        2,
        table -> {
          OrderTables.append(table, OrderTables.ordered(ROWS));
          if (SparkPeer.isInstalled()) {
            mergeBySpark(changed);
          } else {
            rewrite(table, changed);
          }
        });
  }

  @Override
  public List<String> heaps() {
    return List.of("2g");
  }

  @Override
  public void measure(String heap) throws Exception {
    Benchmarks.print(
        "%,d updates and deletes in a file of %,d rows, written by %s",
        CHANGES, ROWS, SparkPeer.isInstalled() ? "Spark" : "Iceberg's library");
    Cost ours;
    RowDigest changes;
    try (RowBed rows = new RowBed("now")) {
      List<Cost> costs = new ArrayList<>();
      for (int round = 0; round < WARM_UPS + ROUNDS; round++) {
        rows.add("t" + round, TABLE, 2);
        costs.add(rows.measure("t" + round, TABLE, 3, 0).cost());
      }
      ours = warm(costs);
      ours.print("snapfeed");
      costs.get(0).printBeside("snapfeed, in its first round", ours);
      early(costs).printBeside("snapfeed, in rounds 4 to 8", ours);
      changes = rows.digestOf("t" + WARM_UPS, CHANGES);
      Decompression.printShare(Decompression.ofVersions(TABLE, 2, 3), ours);
      BothSides.publish(rows, "remote", TABLE, CHANGES, RowBed.REMOTE_MS);
    }
    RowPeer.scan(TABLE, 2); // A warm-up.
    BothSides.scan(TABLE, changes, ours);
    if (SparkPeer.isInstalled()) {
      compareWithSpark(heap, changes, ours);
    } else {
      Benchmarks.print("  Spark was not run: docs/performance.md says how to name it");
    }
  }

  private static void rewrite(Table table, Set<Long> changed) {
    Stream<Record> rows =
        LongStream.range(0, ROWS)
            .filter(id -> id % 2 == 1 || !changed.contains(id))
            .mapToObj(id -> Orders.row(id, changed.contains(id) ? 1 : 0));
    OverwriteFiles overwrite = table.newOverwrite();
    OrderTables.ordered(ROWS).forEach(overwrite::deleteFile);
    overwrite.addFile(OrderTables.write(table, rows)).commit();
  }

  private static void mergeBySpark(Set<Long> changed) {
    String source = TABLE + "-source";
    Stream<Record> rows = changed.stream().map(id -> Orders.row(id, 1));
    OrderTables.once(
        source, 2, table -> OrderTables.append(table, List.of(OrderTables.write(table, rows))));
    try (SparkPeer spark = new SparkPeer("2g")) {
      spark.merge(TABLE, source);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void compareWithSpark(String heap, RowDigest changes, Cost ours) throws Exception {
    try (SparkPeer spark = new SparkPeer(heap)) {
      List<Cost> costs = new ArrayList<>();
      for (int round = 0; round < WARM_UPS + ROUNDS; round++) {
        costs.add(
            Cost.of(spark::cpu, () -> assertThat(spark.changes(TABLE, 3)).isEqualTo(changes)));
      }
      warm(costs).printBeside("Spark's create_changelog_view", ours);
      costs.get(0).printBeside("Spark, in its first round", ours);
      early(costs).printBeside("Spark, in rounds 4 to 8", ours);
    }
  }

  private static Cost early(List<Cost> rounds) {
    return Cost.median(rounds.subList(3, 8));
  }

  private static Cost warm(List<Cost> rounds) {
    return Cost.median(rounds.subList(WARM_UPS, rounds.size()));
  }
}
