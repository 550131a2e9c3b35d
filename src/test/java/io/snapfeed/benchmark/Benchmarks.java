package io.snapfeed.benchmark;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import io.snapfeed.testing.Snapfeed;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.slf4j.LoggerFactory;

/**
 * Runs the benchmarks that are named, or all. Each makes its tables once, under {@code
 * target/benchmarks}, and then measures in a JVM of its own with the heap that it states.
 */
public final class Benchmarks {
  static final Path FOLDER = Path.of("target", "benchmarks").toAbsolutePath();

  private static final String MEASURE = "--measure";
  private static final Map<String, Benchmark> ALL =
      new TreeMap<>(
          Map.ofEntries(
              Map.entry("diff", new DiffBenchmark()),
              Map.entry("publish", new PublishBenchmark()),
              Map.entry("million", new MillionBenchmark()),
              Map.entry("ten-million", new TenMillionBenchmark()),
              Map.entry("start-up", new StartUpBenchmark()),
              Map.entry("catch-up", new CatchUpBenchmark()),
              Map.entry("latency", new LatencyBenchmark()),
              Map.entry("webhook", new WebhookBenchmark()),
              Map.entry("webhook-outage", new OutageBenchmark()),
              Map.entry("many-tables", new ManyTablesBenchmark(/* throughRest= */ false)),
              Map.entry("many-tables-rest", new ManyTablesBenchmark(/* throughRest= */ true)),
              Map.entry("metadata", new MetadataBenchmark()),
              Map.entry("replay", new ReplayBenchmark()),
              Map.entry("restore", new RestoreBenchmark()),
              Map.entry("fail-over", new FailOverBenchmark()),
              Map.entry("rows-rewrite", new RewriteBenchmark()),
              Map.entry("rows-compaction", new CompactionBenchmark()),
              Map.entry("rows-append", new AppendBenchmark()),
              Map.entry("rows-vector", new VectorBenchmark()),
              Map.entry("rows-upserts", new UpsertBenchmark()),
              Map.entry("rows-overwrite", new OverwriteBenchmark()),
              Map.entry("rows-latency", new RowLatencyBenchmark()),
              Map.entry("rows-first-read", new FirstReadBenchmark()),
              Map.entry("rows-cores", new CoresBenchmark())));

  interface Benchmark {
    /** Writes the tables, with Iceberg's library and a large heap. */
    void prepare() throws Exception;

    /** The heap of each JVM that measures. */
    List<String> heaps();

    void measure(String heap) throws Exception;
  }

  private Benchmarks() {}

  public static void main(String[] args) throws Exception {
    ((Logger) LoggerFactory.getLogger("io.snapfeed")).setLevel(Level.WARN);
    if (args.length == 3 && args[0].equals(MEASURE)) {
      ALL.get(args[1]).measure(args[2]);
      System.exit(0);
    } else if (!ALL.keySet().containsAll(List.of(args))) {
      System.err.println("The benchmarks are " + ALL.keySet());
      System.exit(2);
    }
    for (String name : args.length == 0 ? ALL.keySet() : List.of(args)) {
      System.out.println("== " + name);
      ALL.get(name).prepare();
      for (String heap : ALL.get(name).heaps()) {
        if (fork(heap, Benchmarks.class, MEASURE, name, heap).inheritIO().start().waitFor() != 0) {
          System.exit(1);
        }
      }
    }
    System.exit(0);
  }

  static ProcessBuilder fork(String heap, Class<?> main, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                Snapfeed.JAVA,
                "-Xmx" + heap,
                // First touches of memory would count against whoever makes them.
                "-Xms" + heap,
                "-XX:+AlwaysPreTouch",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path")));
    System.getProperties().stringPropertyNames().stream()
        .filter(key -> key.startsWith("benchmark."))
        .forEach(key -> command.add("-D" + key + "=" + System.getProperty(key)));
    command.add(main.getName());
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  /** The machine's load average over the last minute, which tells how far to trust wall times. */
  static double load() {
    return ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
  }

  static long liveHeapBytes() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }
}
