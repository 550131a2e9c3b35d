package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.rows.query.RangeChanges;
import io.snapfeed.service.ChangeQuery;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** A full read into a counting sink, without Kafka, in JVMs that {@code taskset} confines. */
final class CoresBenchmark implements Benchmarks.Benchmark {
  private static final String READER_HEAP = "2g";
  private static final int WARM_UPS = 2;
  private static final int ROUNDS = 7;

  /** JVMs of each kind. One differs from the next by more than its rounds do. */
  private static final int TURNS = 5;

  /** What a JVM reports. The checksum is of the rows in their order. */
  record Read(Cost cost, long rows, long checksum) {}

  @Override
  public void prepare() {
    AppendBenchmark.writeTable(AppendBenchmark.ROWS);
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    List<Read> onTwo = new ArrayList<>();
    List<Read> onOne = new ArrayList<>();
    for (int turn = 0; turn < TURNS; turn++) {
      onTwo.add(resultOf(startOn("0,1")));
      onOne.add(resultOf(startOn("0")));
    }
    Process beside = startOn("1");
    Read crowded = resultOf(startOn("0"));
    assertThat(Stream.of(onOne, onTwo, List.of(crowded, resultOf(beside))).flatMap(List::stream))
        .allMatch(
            read -> read.rows() == AppendBenchmark.ROWS && read.checksum() == crowded.checksum());
    Cost two = median(onTwo);
    Cost one = median(onOne);
    Benchmarks.print("A full read of %,d rows into a counting sink", crowded.rows());
    two.print("Two cores");
    one.printBeside("One core", two);
    Benchmarks.print(
        "  Two such JVMs, on a core each, do %.2f times the work of one",
        2 * one.wall() / crowded.cost().wall());
    Decompression.printShare(
        Decompression.ofVersions(AppendBenchmark.name(crowded.rows()), 2), one);
  }

  /** Prints the median {@link Read} after the warm-ups. */
  public static void main(String[] args) throws Exception {
    List<Read> reads = new ArrayList<>();
    for (int round = 0; round < WARM_UPS + ROUNDS; round++) {
      reads.add(read(WideTable.location(AppendBenchmark.name(AppendBenchmark.ROWS), 2)));
    }
    Cost median = median(reads.subList(WARM_UPS, reads.size()));
    Read last = reads.get(reads.size() - 1);
    System.out.println(
        new ObjectMapper().writeValueAsString(new Read(median, last.rows(), last.checksum())));
    System.exit(0);
  }

  private static Cost median(List<Read> reads) {
    return Cost.median(reads.stream().map(Read::cost).toList());
  }

  private static Process startOn(String cores) throws IOException {
    ProcessBuilder reader = Benchmarks.fork(READER_HEAP, CoresBenchmark.class);
    // A JVM that sees one core would choose another collector.
    reader.command().add(1, "-XX:+UseG1GC");
    reader.command().addAll(0, List.of("taskset", "-c", cores));
    return reader.redirectError(ProcessBuilder.Redirect.INHERIT).start();
  }

  private static Read resultOf(Process reader) throws IOException {
    return new ObjectMapper().readValue(reader.getInputStream().readAllBytes(), Read.class);
  }

  private static Read read(String location) throws Exception {
    LongAdder rows = new LongAdder();
    CRC32C checksum = new CRC32C();
    Settings settings = AllSettings.load(Map.of(), null, Map.of(), Map.of());
    try (ChangeQuery query = new ChangeQuery(settings, location);
        RangeChanges changes = query.between(null, null).changes()) {
      Cost cost =
          Cost.of(
              () -> {
                changes.read(
                    change -> {
                      rows.increment();
                      checksum.update(change.row());
                      return true;
                    });
                return rows;
              });
      return new Read(cost, rows.sum(), checksum.getValue());
    }
  }
}
