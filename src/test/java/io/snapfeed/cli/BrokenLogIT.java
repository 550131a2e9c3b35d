package io.snapfeed.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.archive.ArchiveFiles;
import io.snapfeed.codec.Json;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The audit commands on the log of a real feed, after it has come to harm. */
class BrokenLogIT {
  private static final String TABLE = "lake.db.orders";
  private static final String ONE_PARTITION = "topic.partitions=1";

  private final KafkaAccess kafka = TestKafka.newFeed();
  private final List<String> topic = TestKafka.flags(kafka);

  @TempDir private Path folder;
  private Lake lake;
  private Table table;

  /** Three records, archived. */
  @BeforeEach
  void publishAndArchive() {
    lake = Lake.onDisk(folder);
    table = lake.create("db.orders", 2);
    table.newAppend().appendFile(Lake.dataFile(table, "eu")).set("trino_user", "dana").commit();
    table.newAppend().appendFile(Lake.dataFile(table, "us")).set("trino_user", "erik").commit();
    catchUp();
    run("archive", "archive", topic).result();
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void aChangedSegmentIsRefusedUnlessTheUserAsksToReadOn() throws IOException {
    ArchiveFiles.change(folder.resolve("archive"), TABLE, "erik", "emil");
    assertFails(run("log", TABLE, "--archive", "archive"), "record 3", "progress.json");
    assertFails(
        run("replay", TABLE, "--archive", "archive", topic), "record 3", "the feed's cursor");

    ArchiveFiles.change(folder.resolve("archive"), TABLE, "emil", "erik");
    ArchiveFiles.change(folder.resolve("archive"), TABLE, "dana", "dora");
    assertFails(
        run("file", TABLE, "parq", "--archive", "archive"), "record 2", "that record 3 names");
    Snapfeed onward = run("file", TABLE, "parq", "--archive", "archive", "--allow-broken");
    assertThat(onward.result()).contains("dora", "erik");
    assertThat(onward.err()).containsOnlyOnce("Warning: The log of lake.db.orders is broken");
  }

  @Test
  void aCommitThatExpiredUnarchivedIsNamedAndABaselineMakesThePresentWorkAgain()
      throws IOException {
    Lake.append(table, "lost");
    catchUp();
    expire();
    String lost = "record 4 of lake.db.orders is lost";

    assertFails(run("replay", TABLE, "--archive", "archive", topic), lost);
    assertFails(run("replay", TABLE, topic), "records 1 to 4 of lake.db.orders are lost");
    Snapfeed verify = run("verify", "--archive", "archive", topic);
    assertThat(verify.status()).isOne();
    assertThat(verify.out()).contains(lost);
    for (int pass = 0; pass < 2; pass++) {
      Snapfeed archive = run("archive", "archive", topic);
      assertThat(archive.status()).isOne();
      assertThat(archive.err()).contains("record 4 left the topic before archiving");
    }
    assertFails(run("replay", TABLE, "--archive", "archive"), lost);

    catchUp();
    Snapfeed archive = run("archive", "archive", topic);
    assertThat(archive.status()).isOne();
    assertThat(archive.out()).contains("Archived 1 new record");
    List<String> paths = new ArrayList<>();
    for (String line :
        run("replay", TABLE, "--archive", "archive", "--json").result().lines().toList()) {
      paths.add(Json.MAPPER.readTree(line).get("path").asText());
    }
    assertThat(paths).isEqualTo(Lake.liveIds(table, table.currentSnapshot().snapshotId()));
    try (TopicReader control = new TopicReader(kafka, kafka.topics().control())) {
      List<String> requests = new ArrayList<>();
      control.readAll(record -> requests.add(record.key()));
      assertThat(requests).containsExactly("baseline " + TABLE);
    }
  }

  @Test
  void withoutCursorsTheStatusKnowsOfLostRecords() {
    try (TestFeed feed = new TestFeed(kafka, lake, ONE_PARTITION)) {
      feed.catchUp(TABLE);
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(
              () -> StatusTopic.read(kafka).get(TABLE),
              status -> status != null && status.sequence() == 3);
    }
    try (Admin admin = kafka.admin()) {
      KafkaAccess.result(admin.deleteTopics(List.of(kafka.topics().cursors())).all());
    }
    expire();

    assertFails(run("replay", TABLE, topic), "records 1 to 3 of lake.db.orders are lost");
  }

  @Test
  void aMistypedTableGetsItsNearestName() {
    String meant = "Did you mean lake.db.orders?";

    assertFails(run("replay", "lake.db.ordres", topic), meant);
    assertFails(run("log", "db.orders", "--archive", "archive"), meant);
    assertFails(run("verify", "lake.db.order", topic), meant);
    assertFails(run("tag", "create", "lake.db.order", "q1", lake.flags()), meant);
  }

  @Test
  void aSecondFeedIsKeptOutOfTheArchive() {
    KafkaAccess second = TestKafka.newFeed();
    try (TestFeed feed = new TestFeed(second, lake)) {
      feed.catchUp(TABLE);
    }

    assertFails(
        run("archive", "archive", TestKafka.flags(second)),
        "belongs to another feed",
        "archive.location");
    assertFails(run("replay", TABLE, "--archive", "archive", TestKafka.flags(second)), "two feeds");

    // This answer would end inside the archive, which is now shorter than the second feed's log.
    Lake.append(table, "later");
    try (TestFeed feed = new TestFeed(second, lake)) {
      feed.catchUp(TABLE);
    }
    assertFails(
        run("replay", TABLE, "--sequence", "2", "--archive", "archive", TestKafka.flags(second)),
        "two feeds");
  }

  @Test
  void aLastRecordThatNothingVouchesForGetsANote() throws IOException {
    Path progress = folder.resolve("archive/progress.json");
    byte[] older = Files.readAllBytes(progress);
    Lake.append(table, "later");
    catchUp();
    run("archive", "archive", topic).result();
    assertThat(run("replay", TABLE, "--archive", "archive").result())
        .doesNotContain("Nothing confirms");

    Files.write(progress, older);
    assertThat(run("replay", TABLE, "--archive", "archive").result())
        .contains("Nothing confirms record 4");
  }

  private void catchUp() {
    try (TestFeed feed = new TestFeed(kafka, lake, ONE_PARTITION)) {
      feed.catchUp(TABLE);
    }
  }

  private void expire() {
    TopicPartition events = new TopicPartition(kafka.topics().events(), 0);
    try (Admin admin = kafka.admin()) {
      KafkaAccess.result(
          admin.deleteRecords(Map.of(events, RecordsToDelete.beforeOffset(-1))).all());
    }
  }

  private static void assertFails(Snapfeed command, String... phrases) {
    assertThat(command.status()).as(command.out()).isOne();
    assertThat(command.err()).contains(phrases);
    assertThat(command.out()).isEmpty();
  }

  private Snapfeed run(Object... arguments) {
    return Snapfeed.run(folder, arguments);
  }
}
