package io.snapfeed.replay.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.codec.SampleRecords;
import io.snapfeed.event.ContentFile;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class InventoryOrderTest {
  @SuppressWarnings("ImmutableEnumChecker") // The functions keep nothing.
  private enum Paths {
    PARTITIONED(
        random -> "s3://lake/t/day=" + random.nextInt(40) + "/" + random.nextLong() + ".parquet"),
    IN_SEVERAL_BUCKETS(
        random -> "s3://" + text(random, "ab", 2) + "/" + "x".repeat(70) + random.nextInt()),
    OF_ANY_CHARACTER(
        random -> Character.toString(random.nextInt(0x800)) + text(random, "aé表\0/", 12)),
    STARTING_WITH_EACH_OTHER(random -> text(random, "a\0", 9)),
    LONG_ALIKE(random -> random.nextInt(2) + "x".repeat(1000) + random.nextInt(1000)),
    ALL_EQUAL(random -> "a");

    private final Function<Random, String> maker;

    Paths(Function<Random, String> maker) {
      this.maker = maker;
    }
  }

  @ParameterizedTest
  @EnumSource
  void filesAreOrderedByTheirPathsBytesAndCopiesByAge(Paths paths) {
    for (int count : List.of(0, 1, 257, 20_000)) {
      Random random = new Random(count);
      List<ContentFile> files =
          IntStream.range(0, count)
              .mapToObj(
                  age -> SampleRecords.file(paths.maker.apply(random)).withFirstRowId((long) age))
              .toList();
      Inventory inventory = new Inventory(new FilePacker());
      files.forEach(inventory::add);

      assertThat(inventory.finish().list())
          .isEqualTo(
              files.stream()
                  .sorted(
                      Comparator.comparing(
                          file -> file.path().getBytes(UTF_8), Arrays::compareUnsigned))
                  .toList());
    }
  }

  @Test
  void compactingKeepsTheSelectedFilesWhateverTheirSize() {
    PackedList list = new PackedList();
    List<byte[]> files =
        IntStream.range(0, 21).mapToObj(i -> ("" + i).repeat(1 << i).getBytes(UTF_8)).toList();
    list.addAll(files);

    list.select(new int[] {20, 0, 13});

    assertThat(list.compacted())
        .isNotSameAs(list)
        .containsExactly(files.get(20), files.get(0), files.get(13));
  }

  private static String text(Random random, String alphabet, int longest) {
    return random
        .ints(random.nextInt(longest + 1), 0, alphabet.length())
        .mapToObj(index -> alphabet.substring(index, index + 1))
        .collect(Collectors.joining());
  }
}
