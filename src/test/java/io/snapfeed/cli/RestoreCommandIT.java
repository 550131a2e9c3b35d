package io.snapfeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestS3;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code restore} as a user runs it, on a table in S3. */
class RestoreCommandIT {
  private static final String TABLE = "lake.db.orders";

  private final KafkaAccess kafka = TestKafka.newFeed();

  @TempDir private Path folder;
  private Lake lake;
  private RowTable rows;

  @BeforeEach
  void write() {
    lake = Lake.onS3(folder);
    rows = RowTable.create(lake, "db.orders", 2, Lake.SCHEMA, Lake.BY_REGION);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "eu"), rows.row(3L, "us"));
    rows.deleteByPosition(row -> row.get(0).equals(1L));
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void aPointThatLostAFileWritesNothingUnlessThatIsAllowed() {
    String gone = rows.table().location() + "/data/region=us/gone.parquet";
    DataFile file = rows.write(List.of(rows.row(4L, "us"))).get(0);
    rows.table().newAppend().appendFile(withPath(file, gone)).commit();
    long damaged = rows.table().currentSnapshot().snapshotId();
    rows.table().newDelete().deleteFile(gone).commit();
    publish();

    Snapfeed refused = restore("--snapshot", damaged, "--to", "evidence");
    Snapfeed partial = restore("--snapshot", damaged, "--to", "it's", "--allow-missing", "--json");

    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.out()).contains("1 data file (1 row)", "1 partition: region=us", gone);
    assertThat(refused.err())
        .contains("is whole is snapshot " + rows.table().currentSnapshot().snapshotId());
    assertThat(folder.resolve("evidence")).doesNotExist();
    List<JsonNode> lines = partial.result().lines().map(RestoreCommandIT::parse).toList();
    assertThat(lines).hasSize(2);
    assertThat(lines.get(0).get("path").asText()).isEqualTo(gone);
    assertThat(lines.get(1).get("partial").asBoolean()).isTrue();
    assertThat(Path.of(lines.get(1).get("metadata_location").asText()))
        .startsWith(folder.resolve("it's"));
    assertThat(partial.err())
        .contains(
            "is partial",
            "PyIceberg's purge",
            "expiry and clean-up of the source",
            "cannot skip files")
        .contains("it''s/metadata/v1.metadata.json');")
        .doesNotContain(TestS3.SECRET_KEY);
  }

  @Test
  void aCopyThatIsKilledLeavesNoTableAndIsFinishedByTheSameCommand() {
    rows.writing(FileFormat.AVRO)
        .append(LongStream.range(10, 70).mapToObj(id -> rows.row(id, "r" + id)).toList());
    publish();
    String to = TestS3.newBucket() + "/orders";
    Object[] flags = {"--to", to, "--copy-files", "--threads=1", "--register", "lake.audit.orders"};

    try (Storage storage = new Storage(TestS3.properties(), List.of(), RequestMeter.NONE)) {
      try (Snapfeed killed = Snapfeed.start(folder, command(flags))) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInterval(Duration.ofMillis(5))
            .until(() -> !killed.isAlive() || !storage.list(to + "/data").isEmpty());
      }
      assertThat(storage.list(to + "/metadata")).isEmpty();
    }
    assertThat(restore(flags).result()).contains("SELECT * FROM lake.audit.orders;");

    assertThat(new RowTable(lake.catalog().loadTable(TableIdentifier.parse("audit.orders"))).scan())
        .hasSize(62)
        .containsExactlyInAnyOrderElementsOf(rows.scan());
  }

  @Test
  void aRemoteTableGetsNoLocalFileCopied() throws IOException {
    Path secret = Files.writeString(folder.resolve("secret.parquet"), "private");
    DataFile file = rows.write(List.of(rows.row(4L, "us"))).get(0);
    rows.table().newAppend().appendFile(withPath(file, "file:" + secret)).commit();
    publish();

    Snapfeed refused = restore("--to", "evidence", "--copy-files", "--allow-missing");

    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err()).contains("names the local path file:" + secret);
    assertThat(folder.resolve("evidence")).doesNotExist();
  }

  @Test
  void aDryRunWritesNothingAndRegisteringNeedsAChoice() {
    publish();

    Snapfeed dry = restore("--to", "evidence", "--copy-files", "--dry-run", "--json");
    Snapfeed undecided = restore("--to", "evidence", "--register", "lake.audit.orders");

    assertThat(parse(dry.result()).get("metadata_location").isNull()).isTrue();
    assertThat(undecided.status()).isEqualTo(2);
    assertThat(undecided.err()).contains("--register needs --copy-files or --share-files");
    assertThat(folder.resolve("evidence")).doesNotExist();
  }

  private DataFile withPath(DataFile file, String path) {
    return DataFiles.builder(rows.table().spec()).copy(file).withPath(path).build();
  }

  private void publish() {
    try (TestFeed feed = new TestFeed(kafka, lake)) {
      feed.catchUp(TABLE);
    }
  }

  private Snapfeed restore(Object... flags) {
    return Snapfeed.run(folder, command(flags));
  }

  private List<Object> command(Object... flags) {
    return Stream.of(
            List.of("restore", TABLE), List.of(flags), lake.flags(), TestKafka.flags(kafka))
        .<Object>flatMap(List::stream)
        .toList();
  }

  private static JsonNode parse(String line) {
    return Json.read(line.getBytes(UTF_8), JsonNode.class, "The output");
  }
}
