package io.snapfeed.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.benchmark.WideTable;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.event.ContentFile;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Commits that each fit into the heap, and together do not. */
class LargeCommitsIT {
  private static final int TABLES = 32;
  private static final int FILES = Integer.getInteger("large-commits.files", 4000);

  @Test
  void manyTablesThatCommitLargeManifestsAtOnceFinishInASmallHeap(@TempDir Path folder) {
    KafkaAccess kafka = TestKafka.newFeed();
    try (Lake lake = Lake.onDisk(folder)) {
      List<Table> tables =
          IntStream.range(0, TABLES)
              .mapToObj(i -> TableIdentifier.of("db", "t" + i))
              .map(name -> lake.catalog().createTable(name, WideTable.SCHEMA, WideTable.SPEC))
              .toList();
      Object[] run = {
        "-Xmx256m",
        "run",
        "--once",
        "--set=files.statistics=true",
        lake.flags(),
        TestKafka.flags(kafka)
      };
      Snapfeed.run(folder, run).result();
      List<ManifestFile> manifests = WideTable.manifests(tables.get(0), 0, FILES);
      for (Table table : tables) {
        AppendFiles append = table.newFastAppend();
        manifests.forEach(append::appendManifest);
        append.commit();
      }

      Snapfeed finished = Snapfeed.run(folder, run);

      finished.result();
      assertThat(finished.err()).doesNotContain("retrying");
      List<DataFile> written =
          IntStream.range(0, FILES).mapToObj(i -> WideTable.file(tables.get(0), i)).toList();
      assertThat(countFilesThatFollow(written, kafka))
          .hasSize(TABLES)
          .allSatisfy((table, files) -> assertThat(files).isEqualTo(FILES));
    }
  }

  /** Checks that each table's added files are the written ones, in order, and counts them. */
  private static Map<String, Integer> countFilesThatFollow(
      List<DataFile> written, KafkaAccess kafka) {
    Map<String, Integer> counts = new HashMap<>();
    JsonCodec codec = new JsonCodec();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().events())) {
      reader.readAll(
          stored -> {
            for (ContentFile file : codec.decode(stored.value()).files().added()) {
              DataFile expected = written.get(counts.merge(stored.key(), 1, Integer::sum) - 1);
              assertThat(file.path()).isEqualTo(expected.location());
              Map<Integer, Long> sizes = new HashMap<>();
              file.statistics().forEach(column -> sizes.put(column.columnId(), column.sizeBytes()));
              assertThat(sizes).isEqualTo(expected.columnSizes());
            }
          });
    }
    return counts;
  }
}
