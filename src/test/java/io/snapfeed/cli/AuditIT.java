package io.snapfeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.Json;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestS3;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The audit commands as a user runs them, on real commits. */
class AuditIT {
  private static final String TABLE = "lake.db.orders";

  private final KafkaAccess kafka = TestKafka.newFeed();
  private final List<String> topic = TestKafka.flags(kafka);

  @TempDir private Path folder;

  private Lake lake;
  private Table table;
  private DataFile removed;
  private long first;
  private Instant firstAt;

  @BeforeEach
  void writeHistory() {
    lake = Lake.onDisk(folder);
    table = lake.create("db.orders", 2);
    removed = Lake.append(table, "eu", "=1+1").get(0);
    first = table.currentSnapshot().snapshotId();
    firstAt = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());
    table
        .manageSnapshots()
        .createTag("q1", first)
        .setMaxRefAgeMs("q1", Duration.ofDays(7).toMillis())
        .commit();
    table.updateSchema().renameColumn("note", "remark").commit();
    table.newDelete().deleteFile(removed).set("trino_user", "dana").commit();
    long kept = table.currentSnapshot().snapshotId();
    Lake.append(table, "us");
    table.manageSnapshots().rollbackTo(kept).commit();
    Lake.append(table, "apac");
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void theArchiveGivesTheSameAnswersOnceTheTopicAndTheTableAreGone() {
    List<String> s3 =
        List.of(
            "--set",
            "archive.s3.endpoint=" + TestS3.endpoint(),
            "--set",
            "archive.s3.region=us-east-1",
            "--set",
            "archive.s3.path-style-access=true",
            "--set",
            "archive.s3.access-key-id=" + TestS3.ACCESS_KEY,
            "--set",
            "archive.s3.secret-access-key=" + TestS3.SECRET_KEY);
    String archive = TestS3.newBucket() + "/audit";
    List<List<String>> questions =
        List.of(
            List.of(
                "replay",
                TABLE,
                "--at",
                firstAt.atOffset(ZoneOffset.ofHours(2)).toString(),
                "--csv"),
            List.of("log", TABLE),
            List.of("refs", TABLE, "--json"),
            List.of("diff", TABLE, "q1", "main"),
            List.of("file", TABLE, Locations.fileName(removed.location()), "--json"));
    run("keygen", "audit").result();
    run(
            "run",
            "--once",
            topic,
            lake.flags(),
            s3,
            "--set",
            "start=earliest",
            "--set",
            "format=avro",
            "--set",
            "archive.location=" + archive,
            "--set",
            "checkpoint.key=audit.key")
        .result();
    List<Snapfeed> before = questions.stream().map(question -> run(question, topic)).toList();

    assertThat(before.get(0).err())
        .contains("at " + firstAt, "snapshot " + first, "2 data files (20 rows)", "note string");
    assertThat(before.get(0).result().lines())
        .hasSize(3)
        .anyMatch(line -> line.contains(removed.location()));
    assertThat(before.get(1).result())
        .containsOnlyOnce("[abandoned]")
        .contains("main rollback ->", "user dana", "renamed remark");
    assertThat(before.get(2).result())
        .contains(
            "{\"name\":\"q1\",\"type\":\"tag\",\"snapshot_id\":\""
                + first
                + "\",\"max_ref_age_ms\":604800000");
    assertThat(before.get(3).result())
        .containsPattern("remark +renamed")
        .containsPattern("removed +data +region=eu")
        .containsPattern("added +data +region=apac")
        .doesNotContain("region=us");
    assertThat(before.get(4).result().lines())
        .hasSize(2)
        .last()
        .asString()
        .contains("\"action\":\"removed\"", "\"user\":\"dana\"");

    try (Admin admin = kafka.admin()) {
      KafkaAccess.result(
          admin.deleteTopics(List.of(kafka.topics().events(), kafka.topics().index())).all());
    }
    lake.catalog().dropTable(TableIdentifier.parse("db.orders"));
    Scratch.delete(Path.of(lake.warehouse()));

    for (int i = 0; i < questions.size(); i++) {
      assertThat(
              run(questions.get(i), "--archive", archive, s3)
                  .result()
                  .replaceAll("Note: +Read from the archive alone.*\n", ""))
          .isEqualTo(before.get(i).result());
    }
    assertThat(run("verify", "--archive", archive, s3, "--public-key", "audit.pub").result())
        .contains("checkpoints hold up to number 1", "no faults");
  }

  @Test
  void anArchiveKeptByRunIsJoinedWithTheTopicsNewerRecords() throws IOException {
    try (Snapfeed service =
        Snapfeed.start(
            folder,
            "run",
            topic,
            lake.flags(),
            "--set",
            "start=earliest",
            "--set",
            "topic.partitions=1",
            "--set",
            "archive.location=archive",
            "--set",
            "archive.interval=300ms")) {
      service.awaitOutput("which holds 1 table");
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(
              () ->
                  TestKafka.records(kafka, TABLE).stream()
                      .anyMatch(
                          record ->
                              record
                                  .envelope()
                                  .metadataLocation()
                                  .equals(Lake.metadataLocation(table))));
      service.signal("TERM");
      service.status();
    }
    run("archive", "archive", topic).result();
    try (Admin admin = kafka.admin()) {
      KafkaAccess.result(
          admin
              .deleteRecords(
                  Map.of(
                      new TopicPartition(kafka.topics().events(), 0),
                      RecordsToDelete.beforeOffset(-1)))
              .all());
    }
    Lake.append(table, "late");
    run("run", "--once", topic, lake.flags()).result();

    Snapfeed refused = run("replay", TABLE, topic);
    assertThat(refused.status()).isOne();
    assertThat(refused.err()).contains("Pass --archive");
    assertThat(refused.out()).isEmpty();
    assertThat(run("log", TABLE, topic).err()).contains("The records before", "are gone");
    List<String> paths = new ArrayList<>();
    for (String line :
        run("replay", TABLE, topic, "--archive", "archive", "--json").result().lines().toList()) {
      paths.add(Json.MAPPER.readTree(line).get("path").asText());
    }
    assertThat(paths).isEqualTo(Lake.liveIds(table, table.currentSnapshot().snapshotId()));
    assertThat(run("verify", topic, "--archive", "archive", lake.flags(), "--json").result())
        .contains("\"ok\":true", "\"listing\":\"same\"");
  }

  @Test
  void verifyFindsATableThatDiffersFromItsLog() throws IOException {
    try (TestFeed feed = new TestFeed(kafka, lake)) {
      feed.catchUp(TABLE);
    }
    Path listed = Path.of(table.currentSnapshot().manifestListLocation());
    assertThat(
            run("tag", "create", TABLE, "kept", "--at", firstAt, "--retain", "30d", lake.flags())
                .result())
        .contains("created: snapshot " + first, "retention 30d");
    Lake.append(table, "unpublished");

    Snapfeed behind = run("verify", topic, lake.flags(), "--max-lag", "0s");
    assertThat(behind.status()).isOne();
    assertThat(behind.out()).contains("lacks the changes since");

    Files.copy(
        Path.of(table.snapshot(first).manifestListLocation()),
        listed,
        StandardCopyOption.REPLACE_EXISTING);
    Snapfeed differs = run("verify", TABLE, topic, lake.flags());
    assertThat(differs.status()).isOne();
    assertThat(differs.out())
        .contains(
            "the log lacks or describes otherwise: 1, such as " + removed.location(),
            "the table lacks or describes otherwise: 1");
  }

  private Snapfeed run(Object... arguments) {
    return Snapfeed.run(folder, arguments);
  }
}
