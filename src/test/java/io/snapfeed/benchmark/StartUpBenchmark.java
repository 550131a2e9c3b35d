package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.testing.Distribution;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Whole processes, through the launcher of this checkout and of its distribution, which {@code mvn
 * package} makes. {@code -Dbenchmark.release=CHECKOUT} adds those of another commit.
 */
final class StartUpBenchmark implements Benchmarks.Benchmark {
  private static final String TINY = "tiny";
  private static final int ROUNDS = 11;

  @Override
  public void prepare() throws IOException {
    DiffBenchmark.writeLargeTable();
    WideTable.once(
        TINY,
        table ->
            IntStream.range(0, 3)
                .forEach(i -> table.newAppend().appendFile(WideTable.file(table, i)).commit()));
  }

  @Override
  public List<String> heaps() {
    return List.of("1g");
  }

  @Override
  public void measure(String heap) throws Exception {
    Path folder = Scratch.folder("start-up");
    Path release =
        Optional.ofNullable(System.getProperty("benchmark.release")).map(Path::of).orElse(null);
    Path own = Path.of("").toAbsolutePath();
    for (List<String> arguments :
        List.of(List.of("--version"), List.of("scan", WideTable.location(TINY, 4), "--json"))) {
      for (boolean isUnpacked : List.of(false, true)) {
        Map<String, List<String>> commands = new LinkedHashMap<>();
        commands.put(
            "snapfeed", command(isUnpacked ? unpack(own, folder.resolve("own")) : own, arguments));
        if (release != null) {
          commands.put(
              "The other commit",
              command(isUnpacked ? unpack(release, folder.resolve("other")) : release, arguments));
        }
        race(
            arguments.get(0) + (isUnpacked ? ", from the distribution" : ", in a checkout"),
            commands,
            folder);
      }
    }
    String large = WideTable.location(DiffBenchmark.TABLE, 2);
    Map<String, List<String>> scans = new LinkedHashMap<>();
    scans.put("snapfeed", command(own, List.of("scan", large, "--json")));
    scans.put(
        "A small program on SnapshotChanges",
        List.of(
            Snapfeed.JAVA,
            "-cp",
            System.getProperty("java.class.path"),
            ScanPeer.class.getName(),
            large));
    race("A scan of 200,000 files", scans, folder);
    Scratch.delete(folder);
  }

  /** The commands take turns after one round to warm up, and must print the same files. */
  private static void race(String title, Map<String, List<String>> commands, Path folder)
      throws Exception {
    Map<String, List<Cost>> costs = new LinkedHashMap<>();
    Set<String> answers = new HashSet<>();
    File output = folder.resolve("output").toFile();
    for (int round = 0; round <= ROUNDS; round++) {
      for (Map.Entry<String, List<String>> command : commands.entrySet()) {
        ProcessBuilder process =
            new ProcessBuilder(command.getValue())
                .redirectOutput(output)
                .redirectError(ProcessBuilder.Redirect.INHERIT);
        process.environment().remove("JAVA_OPTS");
        Cost cost =
            Cost.of(
                StartUpBenchmark::cpuOfChildren,
                () -> assertThat(process.start().waitFor()).isZero());
        if (round > 0) {
          costs.computeIfAbsent(command.getKey(), name -> new ArrayList<>()).add(cost);
        } else {
          answers.add(filesIn(output.toPath()));
        }
      }
    }
    assertThat(answers).as("all sides find the same").hasSize(1);
    Benchmarks.print("%s", title);
    Cost ours = Cost.median(costs.get("snapfeed"));
    costs.forEach((name, all) -> Cost.median(all).printBeside(name, ours));
  }

  private static String filesIn(Path output) throws IOException {
    Digest digest = new Digest();
    Pattern.compile("\"path\":\"([^\"]+)")
        .matcher(Files.readString(output))
        .results()
        .forEach(path -> digest.add(path.group(1), true));
    return digest.result();
  }

  private static List<String> command(Path home, List<String> arguments) {
    return Stream.concat(Stream.of(home.resolve("snapfeed").toString()), arguments.stream())
        .toList();
  }

  private static Path unpack(Path checkout, Path home) throws Exception {
    return Files.exists(home) ? home : Distribution.unpack(checkout, home);
  }

  /** Of those that have ended. Linux counts them in hundredths of a second. */
  private static double cpuOfChildren() {
    try {
      String[] fields =
          Files.readString(Path.of("/proc/self/stat")).replaceFirst(".*\\) ", "").split(" ", -1);
      return (Long.parseLong(fields[13]) + Long.parseLong(fields[14])) / 100.0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
