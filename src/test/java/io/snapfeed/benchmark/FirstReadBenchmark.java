package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.rows.stage.RowCommit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** The delays of a small table while a large one is read for the first time. */
final class FirstReadBenchmark implements Benchmarks.Benchmark {
  private static final int WARM_UP = 50;
  private static final int PAUSE_MS = 200;

  @Override
  public void prepare() {
    OneRowCommits.writeTable();
    AppendBenchmark.writeTable(AppendBenchmark.ROWS);
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    String large = AppendBenchmark.name(AppendBenchmark.ROWS);
    try (RowBed rows = new RowBed("snapshot");
        OneRowCommits commits = new OneRowCommits(rows)) {
      IntStream.range(0, WARM_UP).forEach(i -> commits.next());
      long start = System.nanoTime();
      CompletableFuture<RowCommit> read = rows.expect(large, large, 2);
      rows.move(large, large, 2).join();
      List<OneRowCommits.Delay> delays = new ArrayList<>();
      while (!read.isDone() && commits.hasNext()) {
        delays.add(commits.next());
        Thread.sleep(PAUSE_MS);
      }
      assertThat(read.get().counts()).containsEntry("r", AppendBenchmark.ROWS);
      Benchmarks.print(
          "%d one-row commits during a first read of %,d rows, which took %.0f s; load %.1f",
          delays.size(),
          AppendBenchmark.ROWS,
          (System.nanoTime() - start) / 1e9,
          Benchmarks.load());
      commits.report(delays);
    }
  }
}
