package io.snapfeed.benchmark;

import io.snapfeed.event.ControlRequest;
import io.snapfeed.history.Start;
import io.snapfeed.kafka.topics.ControlSender;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** From the move of a table's pointer until a consumer has the commit, all on loopback. */
final class LatencyBenchmark implements Benchmarks.Benchmark {
  static final String TABLE = "small";

  private static final int WARM_UP = 300;
  private static final int COMMITS = 200;
  private static final int POLL_MS = 200;

  @Override
  public void prepare() throws IOException {
    writeSmallTable();
  }

  static void writeSmallTable() throws IOException {
    WideTable.once(
        TABLE,
        table ->
            IntStream.range(0, WARM_UP + 2 * COMMITS)
                .forEach(i -> table.newAppend().appendFile(WideTable.file(table, i)).commit()));
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (Bed bed = new Bed();
        ControlSender controls = new ControlSender(bed.kafka)) {
      bed.create("t", WideTable.location(TABLE, 1));
      bed.start(Duration.ofMillis(POLL_MS), Start.Mode.EARLIEST);
      Runnable wakeThroughKafka =
          () -> controls.send(new ControlRequest(ControlRequest.Action.WAKE, "lake.db.t")).join();
      AtomicInteger version = new AtomicInteger(1);
      IntStream.range(0, WARM_UP)
          .forEach(i -> commit(bed, "t", version.incrementAndGet(), wakeThroughKafka));
      Random random = new Random(1);
      for (boolean woken : List.of(false, true)) {
        List<Double> millis = new ArrayList<>();
        for (int i = 0; i < COMMITS; i++) {
          Thread.sleep(random.nextInt(woken ? POLL_MS / 4 : POLL_MS));
          millis.add(
              commit(bed, "t", version.incrementAndGet(), woken ? wakeThroughKafka : () -> {}));
        }
        Benchmarks.print(
            "%s: p50 %.0f ms, p99 %.0f ms",
            woken ? "With a wake-up" : "Polling every " + POLL_MS + " ms",
            Race.percentile(millis, 50),
            Race.percentile(millis, 99));
      }
    }
  }

  /** Returns the milliseconds until the version has arrived. */
  static double commit(Bed bed, String name, int version, Runnable afterwards) {
    long start = System.nanoTime();
    CompletableFuture<Long> arrival = bed.point(name, WideTable.location(TABLE, version));
    afterwards.run();
    return (arrival.join() - start) / 1e6;
  }
}
