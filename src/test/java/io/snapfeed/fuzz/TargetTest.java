package io.snapfeed.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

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
