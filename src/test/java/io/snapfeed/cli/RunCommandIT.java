package io.snapfeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.JsonCodec;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The commands as a user runs them, each in a process of its own. */
class RunCommandIT {
  @TempDir Path folder;
  private Lake lake;

  @BeforeEach
  void open() {
    lake = Lake.onDisk(folder);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aWarehouseNeedsNoSettingsAndTheFeedResumesAfterAKill() {
    Table table = lake.create("db.t", 2);
    Lake.append(table, "eu");
    Snapfeed.run(folder, "run", lake.warehouse(), "--once").result();
    Lake.append(table, "us");
    try (Snapfeed run = Snapfeed.start(folder, "run", lake.warehouse())) {
      KafkaAccess kafka = embedded(run);
      await().atMost(Snapfeed.PATIENCE).until(() -> TestKafka.stored(kafka).size() == 3);
    }
    Lake.append(table, "apac", "eu");

    try (Snapfeed run = Snapfeed.start(folder, "run", lake.warehouse());
        Snapfeed tail =
            Snapfeed.start(
                folder,
                "tail",
                "warehouse/db/t/",
                "--from-beginning",
                "--kafka",
                embedded(run).bootstrapServers())) {
      tail.awaitOutput("#4");
      assertThat(
              tail.out()
                  .lines()
                  .map(
                      line ->
                          line.replaceFirst(".*?#", "#")
                              .replaceAll("\\d{9,}", "ID")
                              .replaceAll(" +", " ")))
          .containsExactly(
              "#1 table.discovered format v2, 3 columns, partitioned by region",
                  "#2 table.baseline main (start) ID =1 file (10 rows)",
              "#3 snapshot.committed main append ID +1 file (10 rows)",
                  "#4 snapshot.committed main append ID +2 files (20 rows)");
      assertThat(Snapfeed.run(folder, "run", lake.warehouse()).err())
          .contains("Another snapfeed process uses the data directory");
    }
  }

  @Test
  void killsInTheMiddleOfAManyPartEventLoseAndRepeatNothing() {
    KafkaAccess kafka = TestKafka.newFeed();
    Table table = lake.create("db.t", 2);
    AppendFiles append = table.newFastAppend();
    IntStream.range(0, 900).forEach(i -> append.appendFile(Lake.dataFile(table, "eu")));
    append.commit();
    List<Object> command =
        List.of(
            "run", "--set", "shards=1", "--set", "part.size=1KiB", "--set", "views.enabled=false");

    for (int kill = 0; kill < 2; kill++) {
      int before = TestKafka.stored(kafka).size();
      try (Snapfeed run =
          Snapfeed.start(
              folder,
              command,
              lake.flags(),
              TestKafka.flags(kafka),
              "--set",
              "transaction.size=1KiB")) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .failFast(() -> !run.isAlive())
            .until(() -> TestKafka.stored(kafka).size() > before + 5);
      }
      assertThat(TestKafka.records(kafka, "lake.db.t"))
          .as("killed inside the event")
          .last()
          .matches(record -> !record.part().last());
    }
    Snapfeed.run(folder, command, lake.flags(), TestKafka.flags(kafka), "--once").result();

    List<FeedRecord> records = TestKafka.records(kafka, "lake.db.t");
    assertThat(records)
        .map(FeedRecord::sequence)
        .isEqualTo(LongStream.rangeClosed(1, 901).boxed().toList());
    assertThat(
            records.stream()
                .flatMap(record -> record.files().added().stream())
                .map(ContentFile::path)
                .sorted()
                .toList())
        .isEqualTo(Lake.liveIds(table, table.currentSnapshot().snapshotId()));
  }

  @Test
  void aCorruptTableIsReportedAndHoldsUpNoOther() throws IOException {
    KafkaAccess kafka = TestKafka.newFeed();
    Lake.append(lake.create("db.good", 2), "eu");
    Path broken =
        Files.writeString(
            Path.of(Lake.metadataLocation(lake.create("db.bad", 2))), "{\"format-version\": 2, ");

    Snapfeed run =
        Snapfeed.run(
            folder, "run", "--once", "--set", "shards=1", lake.flags(), TestKafka.flags(kafka));

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err())
        .contains(
            "lake.db.bad: Cannot read " + broken,
            "not valid table metadata",
            "Cannot catch up on lake.db.bad")
        .doesNotContain("\tat ");
    assertThat(TestKafka.stored(kafka))
        .map(record -> record.key())
        .containsExactly("lake.db.good", "lake.db.good");
    assertThat(StatusTopic.read(kafka).get("lake.db.bad").error()).contains(broken.toString());
  }

  @Test
  void scanPrintsUsersTextAsTextAndJsonAsOneRecordALine() {
    Table table = lake.create("db.t", 2);
    Lake.append(table, "eu");
    table
        .manageSnapshots()
        .createTag("\u001b[2Jtag\n", table.currentSnapshot().snapshotId())
        .commit();

    assertThat(Snapfeed.run(folder, "scan", table.location()).result())
        .hasLineCount(3)
        .isEqualTo(Snapfeed.run(folder, "scan", "lake.db.t", lake.flags()).result())
        .contains("tag \\u001b[2Jtag\\u000a ->")
        .doesNotContain("\u001b");
    assertThat(
            Snapfeed.run(folder, "scan", Lake.metadataLocation(table), "--json")
                .result()
                .lines()
                .map(line -> new JsonCodec().decode(line.getBytes(UTF_8)).sequence()))
        .containsExactly(1L, 2L, 3L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          run                                        | 2 | There is nothing to watch
          run . --set poll.intervall=1s              | 2 | Did you mean poll.interval?
          run . --set kafka.acks=1                   | 2 | Cannot use kafka.acks=1
          run . --set kafka.bootstrap.server=x       | 2 | Did you mean kafka.bootstrap.servers?
          run . --config nope.yaml                   | 2 | nope.yaml does not exist
          scan nowhere                               | 1 | nowhere does not exist
          scna                                       | 2 | Did you mean
          status                                     | 1 | no embedded broker runs
          check . --set checkpoint.location=vault    | 2 | Checkpoints need a key
          """)
  void mistakesGetTheirCauseAndStatus(String arguments, int status, String message) {
    Snapfeed command = Snapfeed.run(folder, List.of(arguments.split(" ")));

    assertThat(command.status()).isEqualTo(status);
    assertThat(command.err()).contains(message).doesNotContain("Exception");
    assertThat(command.out()).isEmpty();
    assertThat(folder.resolve("snapfeed-data/kafka")).doesNotExist();
  }

  @Test
  void theDemoShowsEveryKindOfChangeAndLeavesNothingBehind() {
    try (Snapfeed demo = Snapfeed.start(folder, "demo", "--pace", "100ms")) {
      Path warehouse = Path.of(demo.awaitOutput("Warehouse: (.*)").group(1));
      int port = Integer.parseInt(demo.awaitOutput("Embedded Kafka: 127.0.0.1:(\\d+)").group(1));
      demo.awaitOutput("schema: dropped experiment_");
      demo.awaitOutput("~ id=\\d+ .* status=\"placed\" -> \"shipped\"");
      demo.awaitOutput("~ id=\\d+ .* amount_cents=\\d+ -> \\d+ .* coupon=null -> \"SAVE10\"");
      // The rollback brings back what the cleanup deleted.
      demo.awaitOutput("(?s)  - (id=\\d+  region=\"us\"[^\\n]*\\n).*  \\+ \\1");
      assertThat(demo.out())
          .contains(
              "main append",
              "main delete",
              "main compaction",
              "tag close-",
              "schema: added coupon",
              "main rollback",
              "staged append");
      assertThat(demo.err())
          .contains("./snapfeed run /path/to/warehouse", "./snapfeed tail --rows")
          .doesNotContain("WARN", "ERROR");
      Snapfeed changes = Snapfeed.run(folder, "changes", warehouse.resolve("shop/orders"));
      assertThat(changes.status()).as(changes.err()).isZero();

      Snapfeed second = Snapfeed.run(folder, "demo", "--set", "broker.port=" + port);
      assertThat(second.status()).isEqualTo(1);
      assertThat(second.err()).contains("port " + port, "--set broker.port=N");

      demo.signal("TERM");
      demo.status();
      assertThat(Scratch.isListening(port)).isFalse();
      assertThat(warehouse.getParent().getParent()).doesNotExist();
    }
  }

  private static KafkaAccess embedded(Snapfeed run) {
    return new KafkaAccess(
        Map.of("bootstrap.servers", run.awaitOutput("Embedded Kafka: (\\S+)").group(1)),
        new Topics("snapfeed"));
  }
}
