package io.snapfeed.benchmark;

import io.snapfeed.testing.rows.RowTable;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;

/** Deletion vectors, each of which hides more rows that are neighbours in a file. */
final class VectorBenchmark implements Benchmarks.Benchmark {
  private static final int COMMITS = 15;

  @Override
  public void prepare() {
    for (long size : SmallCommits.SIZES) {
      OrderTables.once(
          name(size),
          3,
          table -> {
            List<DataFile> files = OrderTables.ordered(size);
            OrderTables.append(table, files);
            for (int i = 0; i < COMMITS; i++) {
              DataFile file = files.get(i % files.size());
              long first = file.recordCount() * i / COMMITS;
              List<Long> hidden =
                  LongStream.range(first, first + SmallCommits.CHANGES).boxed().toList();
              new RowTable(table).deletePositions(Map.of(file.location(), hidden));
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
      Benchmarks.print(
          "A deletion vector for %,d neighbouring rows of %,d", SmallCommits.CHANGES, size);
      SmallCommits.compare(name(size), size, COMMITS);
    }
  }

  private static String name(long size) {
    return "rows-vector-" + size;
  }
}
