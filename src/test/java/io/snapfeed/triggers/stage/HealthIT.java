package io.snapfeed.triggers.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.TableHealth;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestReceiver;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The health of real tables and their alerts, as topics, calls, metrics and {@code status}. */
class HealthIT {
  private static final String ORDERS = "lake.db.orders";

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private final TestReceiver receiver = new TestReceiver();
  private Lake lake;
  private Table orders;

  @BeforeEach
  void createTable() {
    lake = Lake.onDisk(folder);
    orders = lake.create("db.orders", 2);
  }

  @AfterEach
  void close() {
    receiver.close();
    lake.close();
  }

  @Test
  void anOverwriteShowsWholeAndMaintenanceDoesNotHideIt() {
    try (TestFeed feed = feed("metrics.table-labels=true")) {
      orders.newAppend().appendFile(Lake.dataFile(orders, "eu", 200)).commit();
      DataFile five = Lake.overwrite(orders, 5);
      long changedAtMs = orders.currentSnapshot().timestampMillis();
      Lake.compact(orders, five);
      feed.catchUpStages(ORDERS);
      orders.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
      feed.catchUpStages(ORDERS);

      JsonNode status = Json.read(status("--json").getBytes(UTF_8), JsonNode.class, "The status");
      assertThat(status.get("data_changed_at_ms").asLong()).isEqualTo(changedAtMs);
      assertThat(status.get("last_change_ms").asLong()).isGreaterThan(changedAtMs);
      assertThat(
              Stream.of(
                      "last_data_changes",
                      "added_records",
                      "removed_records",
                      "removed_share",
                      "shrink_share",
                      "small_files",
                      "health_behind")
                  .map(name -> status.get(name).toString()))
          .containsExactly("[\"delete\",\"append\"]", "5", "200", "1.0", "0.975", "1", "false");
      assertThat(status()).contains("delete and append, rows +5 -200 (100%)");
      awaitGauge(feed, 1, "snapfeed.table.last.change.removed.ratio", "table", ORDERS);
    }

    try (TestFeed withoutTriggers = new TestFeed(kafka, lake)) {
      Lake.append(orders, "eu");
      withoutTriggers.catchUp(ORDERS);
      assertThat(status("--json")).contains("\"health_behind\":true");
    }
  }

  @Test
  void smallFilesAndDeleteFilesAreCountedFromTheBaselineOn() {
    List<DataFile> small = Lake.append(orders, "eu", "eu", "us");
    DataFile large =
        DataFiles.builder(orders.spec())
            .copy(small.get(0))
            .withPath(orders.location() + "/large.parquet")
            .withFileSizeInBytes(TableHealth.SMALL_FILE_BYTES)
            .build();
    orders.newAppend().appendFile(large).commit();
    try (TestFeed feed = feed("start=current", "part.size=1")) {
      feed.catchUpStages(ORDERS);
      assertThat(health())
          .returns(3L, TableHealth::smallFiles)
          .returns(orders.currentSnapshot().timestampMillis(), TableHealth::dataChangedAtMs)
          .returns(null, TableHealth::lastDataChange);

      orders.newDelete().deleteFile(small.get(0)).deleteFile(small.get(1)).commit();
      orders.newRowDelta().addDeletes(Lake.deletesOf(orders, large)).commit();
      feed.catchUpStages(ORDERS);
      assertThat(health())
          .returns(1L, TableHealth::smallFiles)
          .returns(0.5, TableHealth::deleteFilesPerDataFile)
          .returns(0.1, known -> known.lastDataChange().removedShare());

      lake.catalog().dropTable(TableIdentifier.parse("db.orders"), false);
      feed.catchUpStages();
      assertThat(health()).isNull();
    }
  }

  @Test
  void aLargeRemovalFiresOnceAndResolvesOnceThroughRestarts() {
    String[] settings = {
      "alert.loss.max-removed=50%", "alert.loss.tables=lake.db.*", "alert.net.max-shrink=0.5"
    };
    long good;
    try (TestFeed feed = feed(settings)) {
      List<DataFile> files = Lake.append(orders, "eu", "us");
      orders.newDelete().deleteFile(files.get(0)).commit();
      good = orders.currentSnapshot().snapshotId();
      Lake.overwrite(orders, 9);
      receiver.awaitAccepted(1);
      awaitGauge(feed, 1, "snapfeed.alert.tables", "alert", "loss", "state", "firing");
    }
    try (TestFeed feed = feed(settings)) {
      feed.catchUpStages(ORDERS);
      assertThat(status()).contains("loss:firing");
      Lake.overwrite(orders, 1);
      orders.manageSnapshots().rollbackTo(good).commit();
      feed.catchUpStages(ORDERS);
      awaitGauge(feed, 0, "snapfeed.alert.tables", "alert", "loss", "state", "firing");
    }

    assertThat(alerts())
        .extracting(TableAlert::alert, TableAlert::state)
        .containsExactly(
            tuple("loss", TableAlert.State.FIRING),
            tuple("net", TableAlert.State.FIRING),
            tuple("loss", TableAlert.State.RESOLVED),
            tuple("net", TableAlert.State.RESOLVED));
    assertThat(alerts().get(0))
        .returns(good, TableAlert::rollbackSnapshotId)
        .returns(1.0, TableAlert::share);
    assertThat(alerts().get(0).message())
        .contains("100.0% of " + ORDERS, "more than 50%", "snapshot " + good);
    assertThat(receiver.calls()).map(TestReceiver.Call::id).doesNotHaveDuplicates();
  }

  @Test
  void aQuietTableFiresButNotOneThatTheFeedHasNotRead() {
    Lake.append(orders, "eu");
    try (TestFeed feed = feed("alert.late.max-age=1h");
        ControlSender control = new ControlSender(kafka)) {
      feed.catchUpStages(ORDERS);
      control.send(new ControlRequest(ControlRequest.Action.PAUSE, ORDERS)).join();
    }
    try (TestFeed feed = feedAfter(Duration.ofHours(2));
        ControlSender control = new ControlSender(kafka)) {
      awaitGauge(feed, 1, "snapfeed.alert.tables", "alert", "late", "state", "feed_behind");
      assertThat(TestKafka.stored(kafka, kafka.topics().alerts())).isEmpty();

      control.send(new ControlRequest(ControlRequest.Action.RESUME, ORDERS)).join();
      assertThat(receiver.awaitAccepted(1).get(0).alert())
          .returns(TableAlert.Condition.MAX_AGE, TableAlert::condition)
          .returns(orders.currentSnapshot().timestampMillis(), TableAlert::dataChangedAtMs);
      feed.catchUpStages(ORDERS);
    }
    try (TestFeed feed = feedAfter(Duration.ofHours(3))) {
      orders.updateProperties().set("owner", "shop").commit();
      feed.catchUpStages(ORDERS);
      assertThat(health().alerts())
          .map(TableHealth.ActiveAlert::state)
          .containsExactly(TableAlert.State.FIRING);
    }
    Lake.append(orders, "eu");
    try (TestFeed feed = feed("alert.late.max-age=1h")) {
      feed.catchUpStages(ORDERS);
    }

    assertThat(alerts())
        .map(TableAlert::state)
        .containsExactly(TableAlert.State.FIRING, TableAlert.State.RESOLVED);
  }

  @Test
  void anAgeIsJudgedWithoutAnyEventAndResolvedByNewData() {
    try (TestFeed feed = feed("alert.late.max-age=3s")) {
      Lake.append(orders, "eu");
      receiver.awaitAccepted(1);
      Lake.append(orders, "eu");
      assertThat(receiver.awaitAccepted(2).get(1).alert())
          .returns(TableAlert.State.RESOLVED, TableAlert::state)
          .returns("lake.db.orders has new data again.", TableAlert::message);
    }
  }

  @Test
  void sharesAreOfTheRowsThatWereLeftWhateverACompactionLeavesBehind() {
    DataFile file = Lake.dataFile(orders, "eu", 1000);
    orders.newAppend().appendFile(file).commit();
    try (TestFeed feed = feed()) {
      assertThat(sharesAfter(feed, deletes(500).ofPositionDeletes())).containsExactly(0.5, 0.5);
      assertThat(sharesAfter(feed, deletes(300).ofPositionDeletes())).containsExactly(0.6, 0.6);

      orders
          .newRewrite()
          .validateFromSnapshot(orders.currentSnapshot().snapshotId())
          .deleteFile(file)
          .addFile(Lake.dataFile(orders, "eu", 200))
          .commit();
      assertThat(sharesAfter(feed, deletes(50).ofPositionDeletes())).containsExactly(0.25, 0.25);
      // These may have hit no row, so they do not lessen what the next commit is measured against.
      assertThat(sharesAfter(feed, deletes(75).ofEqualityDeletes(1))).containsExactly(0.5, 0.5);
      assertThat(sharesAfter(feed, deletes(15).ofEqualityDeletes(1))).containsExactly(0.1, 0.1);
    }
  }

  @Test
  void goingBackAsAnAlertAdvisedFiresNoOtherAndABaselineResolvesNone() {
    Lake.append(orders, "eu", "us");
    long good = orders.currentSnapshot().snapshotId();
    orders.updateProperties().set("owner", "shop").commit();
    try (TestFeed feed = feed("start=now", "alert.late.max-age=1ms");
        ControlSender control = new ControlSender(kafka)) {
      receiver.awaitAccepted(1);
      control.send(new ControlRequest(ControlRequest.Action.BASELINE, ORDERS)).join();
      await().atMost(Snapfeed.PATIENCE).until(() -> health().smallFiles() != null);
      feed.catchUpStages(ORDERS);
      assertThat(alerts()).hasSize(1);
    }
    try (TestFeed feed = feed("alert.loss.max-removed=50%")) {
      Lake.overwrite(orders, 5);
      Lake.append(orders, "eu");
      orders.manageSnapshots().setCurrentSnapshot(good).commit();
      feed.catchUpStages(ORDERS);
    }

    assertThat(alerts())
        .map(alert -> alert.alert() + " " + alert.state())
        .containsExactly("late firing", "late resolved", "loss firing", "loss resolved");
  }

  private FileMetadata.Builder deletes(long rows) {
    return FileMetadata.deleteFileBuilder(orders.spec())
        .withPartitionPath("region=eu")
        .withPath(orders.location() + "/deletes-" + rows + ".parquet")
        .withRecordCount(rows)
        .withFileSizeInBytes(500);
  }

  private List<Double> sharesAfter(TestFeed feed, FileMetadata.Builder deletes) {
    orders.newRowDelta().addDeletes(deletes.build()).commit();
    feed.catchUpStages(ORDERS);
    TableHealth.DataChange change = health().lastDataChange();
    return List.of(change.removedShare(), change.shrinkShare());
  }

  private TestFeed feed(String... settings) {
    return feed(Clock.systemUTC(), settings);
  }

  private TestFeed feedAfter(Duration time) {
    return feed(Clock.offset(Clock.systemUTC(), time), "alert.late.max-age=1h");
  }

  private TestFeed feed(Clock clock, String... settings) {
    Stream<String> usual =
        Stream.of(
            "triggers.enabled=true",
            "webhook.ops.url=" + receiver.url("/"),
            "webhook.ops.on=alert");
    return new TestFeed(
            kafka,
            lake.properties(),
            clock,
            source -> source,
            Stream.concat(usual, Stream.of(settings)).toArray(String[]::new))
        .awaitReady();
  }

  private TableHealth health() {
    return StatusTopic.read(kafka, kafka.topics().health(), TableHealth.class).get(ORDERS);
  }

  private List<TableAlert> alerts() {
    return receiver.calls().stream().map(TestReceiver.Call::alert).toList();
  }

  /** Once the feed's status is as new as its log. */
  private String status(String... flags) {
    long published = TestKafka.records(kafka, ORDERS).size();
    await()
        .atMost(Snapfeed.PATIENCE)
        .until(() -> StatusTopic.read(kafka).get(ORDERS).sequence() == published);
    return Snapfeed.run(folder, "status", List.of(flags), TestKafka.flags(kafka)).result();
  }

  private static void awaitGauge(TestFeed feed, double value, String name, String... tags) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .ignoreExceptions()
        .until(() -> feed.metrics().get(name).tags(tags).gauge().value() == value);
  }
}
