package io.snapfeed.benchmark;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** How much later than its file event a consumer has the row of a one-row commit. */
final class RowLatencyBenchmark implements Benchmarks.Benchmark {
  private static final int WARM_UP = 300;
  private static final int MAX_PAUSE_MS = 50;

  @Override
  public void prepare() {
    OneRowCommits.writeTable();
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (RowBed rows = new RowBed("now");
        OneRowCommits commits = new OneRowCommits(rows)) {
      IntStream.range(0, WARM_UP).forEach(i -> commits.next());
      List<OneRowCommits.Delay> delays = new ArrayList<>();
      Random random = new Random(1);
      while (commits.hasNext()) {
        Thread.sleep(random.nextInt(MAX_PAUSE_MS));
        delays.add(commits.next());
      }
      Benchmarks.print("%d one-row commits, load %.1f", delays.size(), Benchmarks.load());
      commits.report(delays);
    }
  }
}
