package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.rows.query.RangeChanges;
import io.snapfeed.service.ChangeQuery;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.zip.CRC32C;

/** A full read into a counting sink, without Kafka, in JVMs that {@code taskset} confines. */
final class CoresBenchmark implements Benchmarks.Benchmark {
  private static final String READER_HEAP = "2g";

  /** What a JVM reports. The checksum is of the rows in their order. */
  record Read(Cost cost, long rows, long checksum) {}

  @Override
  public void prepare() {
    AppendBenchmark.SIZES.forEach(AppendBenchmark::writeTable);
  }

  @Override
  public List<String> heaps() {
    return List.of("64m");
  }

  @Override
  public void measure(String heap) throws Exception {
    Read two = readOn("0,1");
    Read one = readOn("0");
    assertThat(List.of(one.rows(), two.rows())).containsOnly(AppendBenchmark.ROWS);
    assertThat(one.checksum()).isEqualTo(two.checksum());
    Benchmarks.print("A full read of %,d rows into a counting sink", two.rows());
    two.cost().print("Two cores");
    one.cost().printBeside("One core", two.cost());
  }

  /** Reads the warm-up's table and then the large one, and prints the last {@link Read}. */
  public static void main(String[] args) throws Exception {
    Read last = null;
    for (long size : AppendBenchmark.SIZES) {
      last = read(WideTable.location(AppendBenchmark.name(size), 2));
    }
    System.out.println(new ObjectMapper().writeValueAsString(last));
    System.exit(0);
  }

  private static Read readOn(String cores) throws Exception {
    ProcessBuilder reader = Benchmarks.fork(READER_HEAP, CoresBenchmark.class);
    // A JVM that sees one core would choose another collector.
    reader.command().add(1, "-XX:+UseG1GC");
    reader.command().addAll(0, List.of("taskset", "-c", cores));
    Process process = reader.redirectError(ProcessBuilder.Redirect.INHERIT).start();
    return new ObjectMapper().readValue(process.getInputStream().readAllBytes(), Read.class);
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
