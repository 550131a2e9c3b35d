package io.snapfeed.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RewriteFiles;

/**
 * A compaction that is verified. It joins small files in another order than that of their names.
 */
final class CompactionBenchmark implements Benchmarks.Benchmark {
  private static final List<Long> SIZES = OrderTables.afterWarmUp(OrderTables.scaled(5_000_000));
  private static final int FILES = 100;

  @Override
  public void prepare() {
    for (long size : SIZES) {
      OrderTables.once(
          name(size),
          2,
          table -> {
            List<DataFile> small = new ArrayList<>();
            for (int i = 0; i < FILES; i++) {
              LongStream ids = LongStream.range(size * i / FILES, size * (i + 1) / FILES);
              small.add(OrderTables.write(table, ids.mapToObj(id -> Orders.row(id, 0))));
            }
            OrderTables.append(table, small);
            RewriteFiles rewrite = table.newRewrite();
            small.forEach(rewrite::deleteFile);
            OrderTables.ordered(size).forEach(rewrite::addFile);
            rewrite.commit();
          });
    }
  }

  @Override
  public List<String> heaps() {
    return List.of("2g");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (RowBed rows = new RowBed("now")) {
      for (long size : SIZES) {
        Benchmarks.print("A compaction of %d files and %,d rows", FILES, size);
        BothSides.compare(rows, name(size), 0);
      }
    }
  }

  private static String name(long size) {
    return "rows-compaction-" + size;
  }
}
