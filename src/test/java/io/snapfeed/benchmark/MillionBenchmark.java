package io.snapfeed.benchmark;

import io.snapfeed.event.ControlRequest;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.history.Start;
import io.snapfeed.kafka.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/**
 * A commit, a baseline and a rollback of a million files in a small heap, beside a small table that
 * keeps committing.
 */
final class MillionBenchmark implements Benchmarks.Benchmark {
  private static final List<Integer> SIZES = List.of(100_000, 1_000_000);

  @Override
  public void prepare() throws IOException {
    LatencyBenchmark.writeSmallTable();
    for (int size : SIZES) {
      WideTable.once(
          "files-" + size,
          table -> {
            table.newFastAppend().appendFile(WideTable.file(table, size)).commit();
            WideTable.appendMany(table, 0, size);
            table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit();
          });
    }
  }

  @Override
  public List<String> heaps() {
    return List.of("256m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (Bed bed = new Bed()) {
      // The neighbour shares the largest table's shard and partition, which is the worst case.
      String neighbour =
          IntStream.range(0, 10_000)
              .mapToObj(i -> "n" + i)
              .filter(
                  name ->
                      Topics.partitionOf("lake.db." + name, 24)
                          == Topics.partitionOf("lake.db.t2", 24))
              .findFirst()
              .orElseThrow();
      List<Integer> sizes = List.of(SIZES.get(0), SIZES.get(0), SIZES.get(1));
      IntStream.range(0, sizes.size())
          .forEach(i -> bed.create("t" + i, WideTable.location("files-" + sizes.get(i), 2)));
      bed.create(neighbour, WideTable.location(LatencyBenchmark.TABLE, 1));
      Feed feed = bed.start(Duration.ofHours(1), Start.Mode.CURRENT);
      AtomicInteger version = new AtomicInteger(1);
      for (int i = 0; i < sizes.size(); i++) {
        String name = "t" + i;
        String table = "files-" + sizes.get(i);
        List<Double> delays = new ArrayList<>();
        Runnable meanwhile =
            () ->
                delays.add(
                    LatencyBenchmark.commit(
                        bed,
                        neighbour,
                        version.incrementAndGet(),
                        () -> Bed.wake(feed, neighbour)));
        double commit =
            time(
                bed.point(name, WideTable.location(table, 3)),
                () -> Bed.wake(feed, name),
                meanwhile);
        double baseline =
            time(
                bed.expect("lake.db." + name, WideTable.location(table, 3)),
                () ->
                    feed.handle(
                        new ControlRequest(ControlRequest.Action.BASELINE, "lake.db." + name),
                        System.currentTimeMillis()),
                meanwhile);
        double rollback =
            time(
                bed.point(name, WideTable.location(table, 4)),
                () -> Bed.wake(feed, name),
                meanwhile);
        Benchmarks.print(
            "%,9d files%s: commit %,.0f ms, baseline %,.0f ms, rollback %,.0f ms; the neighbour's"
                + " %d commits took at most %,.0f ms",
            sizes.get(i),
            i == 0 ? " (warm-up)" : "",
            commit,
            baseline,
            rollback,
            delays.size(),
            Collections.max(delays));
      }
    }
  }

  private static double time(CompletableFuture<Long> arrival, Runnable trigger, Runnable meanwhile)
      throws Exception {
    long start = System.nanoTime();
    trigger.run();
    while (!arrival.isDone()) {
      meanwhile.run();
      Thread.sleep(100);
    }
    return (arrival.get() - start) / 1e6;
  }
}
