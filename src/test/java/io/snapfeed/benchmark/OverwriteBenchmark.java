package io.snapfeed.benchmark;

import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.OverwriteFiles;

/**
 * An overwrite with the rows in another order and a few updated, in a heap that cannot hold them.
 */
final class OverwriteBenchmark implements Benchmarks.Benchmark {
  private static final long ROWS = OrderTables.scaled(20_000_000);

  private static final int UPDATES = 1000;

  /** A warm-up, and the two sizes that are compared. */
  private static final List<Long> SIZES = List.of(ROWS / 100, ROWS / 10, ROWS);

  @Override
  public void prepare() {
    for (long size : SIZES) {
      OrderTables.once(
          name(size),
          2,
          table -> {
            List<DataFile> ordered = OrderTables.ordered(size);
            OrderTables.append(table, ordered);
            OverwriteFiles overwrite = table.newOverwrite();
            ordered.forEach(overwrite::deleteFile);
            OrderTables.scattered(size, size / UPDATES).forEach(overwrite::addFile);
            overwrite.commit();
          });
    }
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (RowBed rows = new RowBed("now")) {
      List<Cost> costs = new ArrayList<>();
      for (long size : SIZES) {
        Benchmarks.print("An overwrite of %,d rows in another order, -Xmx%s", size, heap);
        costs.add(BothSides.compare(rows, name(size), UPDATES));
      }
      costs.get(2).printBeside("snapfeed, against a tenth of the rows", costs.get(1));
    }
  }

  private static String name(long size) {
    return "rows-reordered-" + size;
  }
}
