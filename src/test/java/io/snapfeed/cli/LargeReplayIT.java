package io.snapfeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.LargeTable;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LargeReplayIT {
  private static final int FILES = 1_000_000;

  @Test
  void aMillionFilesReplayInHalfAGigabyte(@TempDir Path folder) {
    KafkaAccess kafka = TestKafka.newFeed();
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      LargeTable table = new LargeTable(FILES, entry -> log.append(0, entry));
      table.baseline();
      table.commit();
    }

    assertThat(
            Snapfeed.run(
                    folder,
                    "-Xmx512m",
                    "replay",
                    LargeTable.NAME,
                    "--summary",
                    "--json",
                    TestKafka.flags(kafka))
                .result())
        .contains("\"snapshot_id\":\"2\"", "\"data_files\":" + FILES);
  }
}
