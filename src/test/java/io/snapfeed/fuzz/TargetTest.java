package io.snapfeed.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Keeps the fuzzer honest: seeds that no longer parse would leave it testing the first check alone.
 */
class TargetTest {
  private static Seeds seeds;

  @TempDir private static Path folder;

  @BeforeAll
  static void commit() throws IOException {
    seeds = new Seeds(folder);
  }

  @ParameterizedTest
  @EnumSource
  void everySeedIsAcceptedAndItsFirstBytesAloneAreRefused(Target target) {
    Path file = folder.resolve("input");

    assertThat(seeds.of(target))
        .isNotEmpty()
        .allMatch(seed -> target.accepts(seed, file))
        .noneMatch(seed -> target.accepts(Arrays.copyOf(seed, 40), file));
  }

  /** The lengths of the header's first key, and of the first block after its count of rows. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anAvroDataFileThatClaimsAHugeLengthIsRefusedWithoutAllocatingIt(boolean inHeader) {
    byte[] seed = seeds.of(Target.AVRO_FILE).get(0).clone();
    String text = new String(seed, ISO_8859_1);
    int at = inHeader ? 5 : text.indexOf(text.substring(text.length() - 16)) + 16 + 1;
    byte[] twoGigabytes = {(byte) 0x80, (byte) 0xFF, (byte) 0xFF, (byte) 0xFF, 0x0F};
    System.arraycopy(twoGigabytes, 0, seed, at, twoGigabytes.length);
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    long before = threads.getCurrentThreadAllocatedBytes();

    assertThat(Target.AVRO_FILE.accepts(seed, folder.resolve("input"))).isFalse();
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1L << 30);
  }

  @ParameterizedTest
  @CsvSource({
    "TRIGGER, '\"removed\"', '\"other\"'",
    "TRIGGER, '\"append\"', 'null'",
    "JSON_ROW, '\"ts_ms\":0', '\"ts_ms\":1E+99999999999'",
    "JSON_ROW, '38\"},\"field\"', '38\"},\"other\"'",
    "JSON_ROW, '\"scale\":\"2\"', '\"scale\":\"2000000000\"'"
  })
  void aSeedWithOnePartChangedIsRefused(Target target, String part, String changed) {
    assertThat(seeds.of(target))
        .map(seed -> new String(seed, UTF_8))
        .filteredOn(seed -> seed.contains(part))
        .isNotEmpty()
        .noneMatch(
            seed ->
                target.accepts(
                    seed.replace(part, changed).getBytes(UTF_8), folder.resolve("input")));
  }
}
