package io.snapfeed.replay.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.codec.SampleRecords;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileLists;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class FilePackerTest {
  private final FilePacker packer = new FilePacker();

  @Test
  void everyFieldSurvivesPacking() {
    FileLists files = SampleRecords.full().files();
    List<ContentFile> all =
        Stream.of(
                files.added(),
                files.removed(),
                files.updated(),
                List.of(SampleRecords.file("x".repeat(70_000))))
            .flatMap(List::stream)
            .map(file -> file.withPreviousDataSequenceNumber(null))
            .toList();

    assertThat(packer.view(all.stream().map(packer::pack).toList())).isEqualTo(all);
  }

  @Test
  void filesComeOutInTheOrderOfTheirPathsWhateverTheyShareWithTheFirst() {
    Random random = new Random(1);
    List<String> paths = new ArrayList<>(List.of("aaaaaabé"));
    while (paths.size() < 20_000) {
      paths.add(
          random
              .ints(random.nextInt(12), 0, 4)
              .mapToObj(i -> List.of("aaaaaa", "\0", "b", "é").get(i))
              .collect(Collectors.joining()));
    }
    Inventory inventory = new Inventory(packer);

    paths.forEach(path -> inventory.add(SampleRecords.file(path)));

    assertThat(inventory.finish().list())
        .extracting(ContentFile::path)
        .isEqualTo(paths.stream().sorted().toList());
  }
}
