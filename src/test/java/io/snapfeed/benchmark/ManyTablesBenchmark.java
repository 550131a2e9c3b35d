package io.snapfeed.benchmark;

import io.snapfeed.event.ControlRequest;
import io.snapfeed.history.Start;
import io.snapfeed.kafka.topics.ControlSender;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;

/**
 * Ten thousand tables, idle and then with 200 commits a second, when every request takes 30 ms, and
 * at last while Kafka does not answer. The views and the triggers are on. Writing that many commits
 * live would take both cores, so the library writes one table first, and its copies are made
 * current version by version. {@code -Dbenchmark.seconds=N} shortens it.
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

  /** Each table has so many manifests to begin with, which is more than the cache holds for all. */
  private static final int MANIFESTS = 30;

  /** With {@link #MANIFESTS} in one commit. */
  private static final int FIRST_VERSION = 2;

  private final boolean throughRest;
  private Consumer<String> waker = table -> {};

  /** A REST catalog is polled once a minute, and each commit comes with a wake-up through Kafka. */
  ManyTablesBenchmark(boolean throughRest) {
    this.throughRest = throughRest;
  }

  @Override
  public void prepare() throws IOException {
    String model = "listed-" + COMMITS_PER_TABLE;
    WideTable.once(
        model,
        table -> {
          AppendFiles first = table.newFastAppend();
          IntStream.range(0, MANIFESTS)
              .forEach(i -> WideTable.manifests(table, i, i + 1).forEach(first::appendManifest));
          first.commit();
          IntStream.range(MANIFESTS, MANIFESTS + COMMITS_PER_TABLE)
              .forEach(i -> table.newFastAppend().appendFile(WideTable.file(table, i)).commit());
        });
    for (int number = 0; number < TABLES; number++) {
      WideTable.copy(model, name(number), FIRST_VERSION);
    }
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (Bed bed = new Bed();
        ControlSender controls = new ControlSender(bed.kafka)) {
      IntStream.range(0, TABLES)
          .forEach(
              number -> bed.create("t" + number, WideTable.location(name(number), FIRST_VERSION)));
      bed.requestDelayMs = 30;
      long start = System.nanoTime();
      Map<String, String> settings =
          new HashMap<>(Map.of("views.enabled", "true", "triggers.enabled", "true"));
      if (throughRest) {
        settings.put("catalog.lake.uri", bed.serveRest());
        waker =
            table -> {
              var unused =
                  controls.send(new ControlRequest(ControlRequest.Action.WAKE, "lake.db." + table));
            };
      }
      bed.start(Duration.ofSeconds(throughRest ? 60 : 1), Start.Mode.CURRENT, settings);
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
      if (!throughRest) {
        outlast(bed, STRETCHES * commits);
      }
    }
  }

  private void outlast(Bed bed, int first) {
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
  private List<CompletableFuture<Double>> commit(Bed bed, int first, int count) {
    List<CompletableFuture<Double>> delays = new ArrayList<>();
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      long due = start + i * 1_000_000_000L / COMMITS_PER_SECOND;
      LockSupport.parkNanos(due - System.nanoTime());
      int number = (first + i) % TABLES;
      delays.add(
          bed.point(
                  "t" + number,
                  WideTable.location(name(number), FIRST_VERSION + 1 + (first + i) / TABLES))
              .thenApply(arrived -> (arrived - due) / 1e6));
      waker.accept("t" + number);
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
    return "tables-" + COMMITS_PER_TABLE + "/t" + number;
  }
}
