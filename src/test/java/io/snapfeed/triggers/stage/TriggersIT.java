package io.snapfeed.triggers.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.snapfeed.client.FeedConsumer;
import io.snapfeed.event.Change;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Reason;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which real commits make which triggers, through the service and a broker. */
class TriggersIT {
  private static final String ORDERS = "lake.db.orders";
  private static final TableIdentifier ORDERS_ID = TableIdentifier.parse("db.orders");

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private Lake lake;
  private Table orders;

  @BeforeEach
  void createTable() {
    lake = Lake.onDisk(folder);
    orders = lake.create("db.orders", 2);
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void anOverwriteInManyPartsIsOneTrigger() {
    try (TestFeed feed = feed("part.size=1")) {
      List<DataFile> first = Lake.append(orders, "eu", "us", "us");
      long before = orders.currentSnapshot().snapshotId();
      Transaction both = orders.newTransaction();
      both.newDelete().deleteFile(first.get(0)).deleteFile(first.get(1)).commit();
      both.newAppend()
          .appendFile(Lake.dataFile(orders, "eu", 5))
          .set("spark.app.id", "app-1")
          .set("spark.user", "etl")
          .commit();
      both.commitTransaction();
      feed.catchUpStages(ORDERS);

      List<FeedRecord> ends =
          feed.records(ORDERS).stream().filter(record -> record.part().endOfCommit()).toList();
      assertThat(triggers())
          .map(Trigger::sequence)
          .containsExactly(ends.get(1).sequence(), ends.get(2).sequence());
      Trigger trigger = triggers().get(1);
      assertThat(trigger)
          .returns(List.of(Change.DELETE, Change.APPEND), Trigger::changes)
          .returns(before, Trigger::baseSnapshotId)
          .returns(orders.currentSnapshot().snapshotId(), Trigger::snapshotId)
          .returns(Lake.metadataLocation(orders), Trigger::metadataLocation)
          .returns(orders.uuid().toString(), Trigger::tableUuid)
          .returns(ends.get(1).sequence(), Trigger::previousSequence)
          .returns(ends.get(2).tally().totals(), Trigger::totals)
          .returns(orders.currentSnapshot().timestampMillis(), Trigger::changedAtMs)
          .returns("app-1", Trigger::job)
          .returns("etl", Trigger::user);
      assertThat(flags(trigger)).isEqualTo("data");
      assertThat(trigger.partitions().entries())
          .extracting(
              entry -> entry.partition().get("region"),
              entry -> entry.added().records(),
              entry -> entry.removed().records())
          .containsExactlyInAnyOrder(tuple("eu", 5L, 10L), tuple("us", 0L, 10L));
    }
  }

  @Test
  void onlyChangesOfMainsRowsTheSchemaAndDropsAreTriggers() {
    try (TestFeed feed = feed();
        ControlSender control = new ControlSender(kafka)) {
      DataFile file = Lake.compact(orders, Lake.append(orders, "eu").get(0));
      long compacted = orders.currentSnapshot().snapshotId();
      orders.manageSnapshots().createTag("v1", compacted).createBranch("audit").commit();
      orders.newAppend().appendFile(Lake.dataFile(orders, "us")).toBranch("audit").commit();
      orders.newAppend().appendFile(Lake.dataFile(orders, "us")).stageOnly().commit();
      orders.updateProperties().set("owner", "shop").commit();
      feed.catchUpStages(ORDERS);
      control.send(new ControlRequest(ControlRequest.Action.BASELINE, ORDERS)).join();
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(
              () ->
                  feed.records(ORDERS).stream()
                      .anyMatch(record -> record.envelope().reason() == Reason.REQUESTED));

      orders.manageSnapshots().fastForwardBranch("main", "audit").commit();
      orders.newRowDelta().addDeletes(Lake.deletesOf(orders, file)).commit();
      orders.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
      orders.manageSnapshots().rollbackTo(compacted).commit();
      orders.newAppend().commit();
      feed.catchUpStages(ORDERS);
      lake.catalog().dropTable(ORDERS_ID, false);
      feed.catchUpStages();
    }

    assertThat(triggers())
        .map(TriggersIT::flags)
        .containsExactly(
            "data append_only", "data append_only", "data", "schema", "data", "dropped reset");
  }

  @ParameterizedTest
  @ValueSource(strings = {"current", "now"})
  void aTableThatWasThereMakesNoneButItsFirstCommitAfterReadinessDoes(String start) {
    Lake.append(orders, "eu");
    long before = orders.currentSnapshot().snapshotId();
    try (TestFeed feed = feed("start=" + start)) {
      Lake.append(orders, "us");
      feed.catchUpStages(ORDERS);
    }

    assertThat(triggers())
        .singleElement()
        .returns(before, Trigger::baseSnapshotId)
        .returns("data append_only", TriggersIT::flags);
  }

  @Test
  void aCommitBeforeATableCouldFirstBeReadIsATriggerWithReset() throws IOException {
    Lake.append(orders, "eu");
    Path catalog = folder.resolve("catalog.db");
    Path mounted = folder.resolve("mount");
    Map<String, String> properties = new HashMap<>(lake.properties());
    properties.put("uri", "jdbc:sqlite:" + mounted.resolve(catalog.getFileName()));
    try (TestFeed feed =
        new TestFeed(
                kafka,
                properties,
                Clock.systemUTC(),
                source -> source,
                "triggers.enabled=true",
                "start=current")
            .awaitReady()) {
      Lake.append(orders, "us");
      Files.createSymbolicLink(mounted, folder);
      feed.catchUpStages(ORDERS);
    }

    assertThat(triggers())
        .singleElement()
        .returns("data reset", TriggersIT::flags)
        .returns(20L, trigger -> trigger.totals().records());
  }

  @Test
  void anUpgradeMakesNoneForTheOldLogAndMissesNoneFromWhileItWasDown() {
    try (TestFeed feed = new TestFeed(kafka, lake)) {
      Lake.append(orders, "eu", "us");
      Lake.overwrite(orders, 7);
      feed.catchUp(ORDERS);
    }
    Lake.append(orders, "us");
    for (int start = 0; start < 2; start++) {
      try (TestFeed feed = feed()) {
        feed.catchUpStages(ORDERS);
      }
    }

    assertThat(triggers())
        .singleElement()
        .returns(5L, Trigger::sequence)
        .returns(null, Trigger::previousSequence);
    assertThat(
            StatusTopic.read(kafka, kafka.topics().health(), TableHealth.class)
                .get(ORDERS)
                .smallFiles())
        .isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "*, 2, dropped reset;data schema reset",
    "*, 0, dropped reset;data schema reset",
    // The feed has never seen this one, and so tells its history.
    "lake.db.orders, 2, dropped reset;schema;data reset;data append_only"
  })
  void aTableRenamedOverAnotherIsAChangeOfData(String watched, int files, String expected) {
    Lake.append(orders, "eu");
    Table staging = lake.create("db.staging", 2);
    staging.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
    IntStream.range(0, files).forEach(i -> Lake.append(staging, "us"));
    String uuid = staging.uuid().toString();
    List<String> flags = List.of(expected.split(";"));
    String[] settings = {"start=current", "tables=" + watched};
    try (TestFeed feed = feed(settings)) {
      feed.catchUpStages(ORDERS);
    }
    lake.catalog().dropTable(ORDERS_ID, false);
    lake.catalog().renameTable(TableIdentifier.parse("db.staging"), ORDERS_ID);
    try (TestFeed feed = feed(settings)) {
      await().atMost(Snapfeed.PATIENCE).until(() -> triggers().size() >= flags.size());
      feed.catchUpStages(ORDERS);
    }

    assertThat(triggers()).map(TriggersIT::flags).isEqualTo(flags);
    assertThat(triggers())
        .last()
        .returns(uuid, Trigger::tableUuid)
        .returns(10L * files, trigger -> trigger.totals().records());
  }

  @Test
  void theFirstRowsOfATableThatIsCreatedAgainAreNoAppend() {
    try (TestFeed feed = feed()) {
      orders.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
      Lake.append(orders, "eu");
      feed.catchUp(ORDERS);
      lake.catalog().dropTable(ORDERS_ID, false);
      Lake.append(lake.create("db.orders", 2), "eu");
      await().atMost(Snapfeed.PATIENCE).until(() -> triggers().size() >= 4);
      feed.catchUpStages(ORDERS);
    }

    assertThat(triggers())
        .map(TriggersIT::flags)
        .containsExactly("schema", "data append_only", "dropped reset", "data schema reset");
    assertThat(
            StatusTopic.read(kafka, kafka.topics().health(), TableHealth.class)
                .get(ORDERS)
                .lastDataChange()
                .shrinkShare())
        .isNull();
  }

  @Test
  void aRepairedGapIsOneTrigger() {
    orders
        .updateProperties()
        .set("write.metadata.delete-after-commit.enabled", "true")
        .set("write.metadata.previous-versions-max", "1")
        .commit();
    Lake.append(orders, "eu");
    long before = orders.currentSnapshot().snapshotId();
    try (TestFeed feed = feed("start=current")) {
      feed.catchUpStages(ORDERS);
    }
    IntStream.range(0, 3).forEach(i -> Lake.append(orders, "us"));
    orders.expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    try (TestFeed feed = feed()) {
      feed.catchUpStages(ORDERS);
    }

    assertThat(triggers())
        .singleElement()
        .returns("data gap reset", TriggersIT::flags)
        .returns(before, Trigger::baseSnapshotId)
        .returns(orders.currentSnapshot().snapshotId(), Trigger::snapshotId);
  }

  @Test
  void eventsThatRetentionTookUnreadAndForeignRecordsGiveGapAndReset() {
    try (TestFeed feed = feed()) {
      Lake.append(orders, "eu");
      feed.catchUpStages(ORDERS);
    }
    try (TestFeed feed = new TestFeed(kafka, lake)) {
      Lake.append(orders, "eu");
      feed.catchUp(ORDERS);
    }
    TestKafka.deleteRecords(kafka, kafka.topics().events());
    try (TestFeed feed = feed();
        var producer = kafka.producer(Map.of())) {
      orders.updateProperties().set("owner", "shop").commit();
      feed.catchUpStages(ORDERS);
      KafkaAccess.result(
          producer.send(
              new ProducerRecord<>(kafka.topics().events(), ORDERS, "{}".getBytes(UTF_8))));
      Lake.append(orders, "eu");
      Lake.append(orders, "eu");
      feed.catchUpStages(ORDERS);
    }

    assertThat(triggers())
        .map(TriggersIT::flags)
        .containsExactly(
            "data append_only", "data gap reset", "data gap reset", "data append_only");
  }

  @Test
  void theClientResumesAfterWhatItHasStored() {
    try (TestFeed feed = feed()) {
      IntStream.range(0, 3).forEach(i -> Lake.append(orders, "eu"));
      Lake.append(lake.create("db.other", 2), "eu");
      feed.catchUpStages(ORDERS, "lake.db.other");
      List<Trigger> handled = new ArrayList<>();
      try (FeedConsumer client = client().resumeAfter(table -> 2).triggers(handled::add)) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInSameThread()
            .until(() -> poll(client, handled) >= 2);
      }
      assertThat(handled).isEqualTo(triggers().subList(1, 3));

      Lake.append(orders, "eu");
      try (FeedConsumer client = client().resumeAfter(table -> 3).triggers(handled::add)) {
        assertThatThrownBy(client::run)
            .hasMessageContaining("Cannot resume lake.db.orders after sequence 3");
      }
      try (FeedConsumer client = client().triggers(handled::add)) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInSameThread()
            .until(() -> poll(client, handled) >= 3);
      }
      assertThat(handled).isEqualTo(triggers().subList(1, 4));
    }
  }

  private static int poll(FeedConsumer client, List<Trigger> handled) {
    client.poll(Duration.ofMillis(100));
    return handled.size();
  }

  private FeedConsumer.Builder client() {
    return FeedConsumer.builder(
            Map.of(
                "bootstrap.servers",
                kafka.bootstrapServers(),
                "group.id",
                kafka.topics().named("job")))
        .topic(kafka.topics().triggers())
        .tables(ORDERS);
  }

  private TestFeed feed(String... settings) {
    return new TestFeed(
            kafka,
            lake,
            Stream.concat(Stream.of("triggers.enabled=true"), Stream.of(settings))
                .toArray(String[]::new))
        .awaitReady();
  }

  private List<Trigger> triggers() {
    return TestKafka.triggers(kafka, ORDERS);
  }

  private static String flags(Trigger trigger) {
    return Stream.of(
            trigger.dataChanged() ? "data" : null,
            trigger.schemaChanged() ? "schema" : null,
            trigger.dropped() ? "dropped" : null,
            trigger.gap() ? "gap" : null,
            trigger.reset() ? "reset" : null,
            trigger.appendOnly() ? "append_only" : null)
        .filter(Objects::nonNull)
        .collect(Collectors.joining(" "));
  }
}
