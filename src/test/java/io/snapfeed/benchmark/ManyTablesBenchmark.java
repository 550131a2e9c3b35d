package io.snapfeed.benchmark;

import io.snapfeed.history.Start;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Ten thousand tables, idle and then with 200 commits a second, when every request takes 30 ms, and
 * at last while Kafka does not answer. Writing that many commits live would take both cores, so the
 * library writes one table first, and its copies are made current version by version. {@code
 * -Dbenchmark.seconds=N} shortens it.
 */
final class ManyTablesBenchmark implements Benchmarks.Benchmark {
  private static final int TABLES = 10_000;
  private static final int COMMITS_PER_SECOND = 200;
  private static final int SECONDS = Integer.getInteger("benchmark.seconds", 600);
  private static final int IDLE_SECONDS = 30;
  private static final int STRETCHES = 4;
  private static final int OUTAGE_SECONDS = 100;
  private static final int COMMITS_PER_TABLE =
      ((SECONDS + OUTAGE_SECONDS) * COMMITS_PER_SECOND + TABLES - 1) / TABLES;

  @Override
  public void prepare() throws IOException {
    String model = "model-" + COMMITS_PER_TABLE;
    WideTable.once(
        model,
        table ->
            IntStream.range(0, COMMITS_PER_TABLE)
                .forEach(i -> table.newFastAppend().appendFile(WideTable.file(table, i)).commit()));
    for (int number = 0; number < TABLES; number++) {
      WideTable.copy(model, name(number));
    }
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (Bed bed = new Bed()) {
      IntStream.range(0, TABLES)
          .forEach(number -> bed.create("t" + number, WideTable.location(name(number), 1)));
      bed.requestDelayMs = 30;
      long start = System.nanoTime();
      bed.start(Duration.ofSeconds(1), Start.Mode.CURRENT);
      Benchmarks.print(
          "Discovered %,d tables in %.0f s", TABLES, (System.nanoTime() - start) / 1e9);
      report(
          bed,
          "Idle",
          () -> {
            LockSupport.parkNanos(Duration.ofSeconds(IDLE_SECONDS).toNanos());
            return "";
          });
      int commits = SECONDS * COMMITS_PER_SECOND / STRETCHES;
      for (int stretch = 0; stretch < STRETCHES; stretch++) {
        int first = stretch * commits;
        report(
            bed,
            "Quarter " + (stretch + 1) + " of " + SECONDS + " s",
            () -> percentiles(commit(bed, first, commits)));
      }
      outlast(bed, STRETCHES * commits);
    }
  }

  private static void outlast(Bed bed, int first) {
    List<CompletableFuture<Double>> delays = new ArrayList<>();
    bed.signalBroker("STOP");
    int commits = OUTAGE_SECONDS * COMMITS_PER_SECOND / 2;
    for (int half = 0; half < 2; half++) {
      report(
          bed,
          "Half " + (half + 1) + " of " + OUTAGE_SECONDS + " s without Kafka",
          () -> {
            delays.addAll(commit(bed, first + delays.size(), commits));
            return "";
          });
    }
    bed.signalBroker("CONT");
    long start = System.nanoTime();
    delays.forEach(CompletableFuture::join);
    Benchmarks.print(
        "Those %,d commits had all arrived %.0f s after Kafka's return",
        delays.size(), (System.nanoTime() - start) / 1e9);
  }

  /** Returns the delays with which the commits arrive, in milliseconds. */
  private static List<CompletableFuture<Double>> commit(Bed bed, int first, int count) {
    List<CompletableFuture<Double>> delays = new ArrayList<>();
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      long due = start + i * 1_000_000_000L / COMMITS_PER_SECOND;
      LockSupport.parkNanos(due - System.nanoTime());
      int number = (first + i) % TABLES;
      delays.add(
          bed.point("t" + number, WideTable.location(name(number), 2 + (first + i) / TABLES))
              .thenApply(arrived -> (arrived - due) / 1e6));
    }
    return delays;
  }

  private static String percentiles(List<CompletableFuture<Double>> delays) {
    List<Double> millis = delays.stream().map(CompletableFuture::join).toList();
    return String.format(
        Locale.ROOT,
        "p50 %,.0f ms, p99 %,.0f ms, ",
        Race.percentile(millis, 50),
        Race.percentile(millis, 99));
  }

  private static void report(Bed bed, String title, Supplier<String> work) {
    bed.requests.reset();
    Duration cpu = cpu();
    long start = System.nanoTime();
    String delays = work.get();
    double seconds = (System.nanoTime() - start) / 1e9;
    double cores = cpu().minus(cpu).toMillis() / 1000.0 / seconds;

    Benchmarks.print(
        "%s: %s%.2f cores, %.0f requests a second, %d MiB live",
        title, delays, cores, bed.requests.sum() / seconds, Benchmarks.liveHeapBytes() >> 20);
  }

  private static Duration cpu() {
    return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
  }

  private static String name(int number) {
    return "many-" + COMMITS_PER_TABLE + "/t" + number;
  }
}
