package io.snapfeed.rows.diff;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HashTallyTest {
  @TempDir Path scratch;

  /** The smallest budget deals every part again. */
  @ParameterizedTest
  @ValueSource(longs = {1, 1 << 20, 64 << 20})
  void itFindsEveryPlaceOfTheHashesThatDoNotCancel(long budgetBytes) {
    Random random = new Random(1);
    Map<Long, List<Long>> places = new HashMap<>();
    List<Long> found = new ArrayList<>();
    try (HashTally tally = new HashTally(scratch, budgetBytes)) {
      for (long number = 0; number < 200_000; number++) {
        long row = number % 10 == 0 ? 0 : random.nextInt(60_000);
        long place = random.nextBoolean() ? number : ~number;
        SplittableRandom hash = new SplittableRandom(row);
        tally.add(hash.nextLong(), hash.nextLong(), place);
        places.computeIfAbsent(row, absent -> new ArrayList<>()).add(place);
      }
      tally.forEachUnmatched(found::add);
    }

    assertThat(found.stream().sorted().toList())
        .hasSizeBetween(100_000, 190_000)
        .isEqualTo(
            places.values().stream()
                .filter(
                    ofRow -> 2 * ofRow.stream().filter(place -> place < 0).count() != ofRow.size())
                .flatMap(List::stream)
                .sorted()
                .toList());
    assertThat(scratch).isEmptyDirectory();
  }
}
