package io.snapfeed.kafka.follow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stage that only copies sequence numbers to a topic, behind a real feed with one partition. */
class StageRunnerIT {
  private static final String STUCK = "lake.db.stuck";
  private static final String BUSY = "lake.db.busy";

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private final Set<String> refused = ConcurrentHashMap.newKeySet();
  private final Set<String> afterHoles = ConcurrentHashMap.newKeySet();
  private Lake lake;
  private TestFeed feed;

  @BeforeEach
  void start() {
    lake = Lake.onDisk(folder);
    feed = new TestFeed(kafka, lake, "topic.partitions=1", "shards=1", "part.size=1KiB");
  }

  @AfterEach
  void stop() {
    feed.close();
    lake.close();
  }

  @Test
  void aStuckTableHoldsUpNoOtherAndMissesNothingThroughARestart() {
    Table stuck = lake.create("db.stuck", 2);
    Table busy = lake.create("db.busy", 2);
    refused.add(STUCK);
    try (StageRunner stage = stage("first")) {
      for (int i = 0; i < 30; i++) {
        Lake.append(stuck, "eu", "us", "apac", "latam");
        Lake.append(busy, "eu");
      }
      awaitSettled(stage);

      assertThat(copied(BUSY)).isEqualTo(eventEnds(BUSY));
      assertThat(copied(STUCK)).isEmpty();
      await()
          .atMost(Snapfeed.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(options("").topics().readStatuses(kafka))
                      .extractingByKey(STUCK)
                      .returns(StageStatus.State.STOPPED, StageStatus::state));
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> storedKeys().contains(StageRecords.behindKey(STUCK)));
    }

    try (StageRunner stage = stage("second")) {
      Lake.append(busy, "eu");
      awaitSettled(stage);
      refused.clear();
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> stage.statuses().stream().allMatch(status -> status.error() == null));
      awaitSettled(stage);

      assertThat(copied(BUSY)).isEqualTo(eventEnds(BUSY));
      assertThat(copied(STUCK)).hasSizeGreaterThan(30).isEqualTo(eventEnds(STUCK));
      assertThat(afterHoles).isEmpty();
    }
  }

  @Test
  void retentionIsAHoleAndAForeignRecordIsDamage() {
    Table stuck = lake.create("db.stuck", 2);
    Table busy = lake.create("db.busy", 2);
    TopicPartition partition = new TopicPartition(kafka.topics().events(), 0);
    feed.catchUp(STUCK, BUSY);
    try (Admin admin = kafka.admin()) {
      long end = TopicReader.highWatermarks(admin, List.of(partition)).get(partition);
      KafkaAccess.result(
          admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(end))).all());
    }
    Lake.append(stuck, "eu");
    Lake.append(busy, "eu");
    feed.catchUp();
    try (var producer = kafka.producer(Map.of())) {
      KafkaAccess.result(
          producer.send(new ProducerRecord<>(partition.topic(), STUCK, "{}".getBytes(UTF_8))));
    }
    Lake.append(stuck, "eu");

    try (StageRunner stage = stage("only");
        ControlSender control = new ControlSender(kafka)) {
      awaitSettled(stage);
      assertThat(afterHoles).containsExactlyInAnyOrder(STUCK, BUSY);
      assertThat(copied(STUCK)).containsExactly(2L);
      assertThat(stage.statuses())
          .filteredOn(status -> status.error() != null)
          .singleElement()
          .extracting(StageStatus::error)
          .asString()
          .contains("is not what the feed wrote");

      control.send(new ControlRequest(ControlRequest.Action.RESTATE, STUCK)).join();
      await().atMost(Snapfeed.PATIENCE).until(() -> copied(STUCK).equals(List.of(2L, 3L)));
    }
  }

  private void awaitSettled(StageRunner stage) {
    feed.catchUp(STUCK, BUSY);
    BooleanSupplier isSettled =
        await()
            .atMost(Snapfeed.PATIENCE)
            .until(stage::settledTest, Optional::isPresent)
            .orElseThrow();
    await().atMost(Snapfeed.PATIENCE).until(isSettled::getAsBoolean);
  }

  private List<Long> eventEnds(String table) {
    return feed.records(table).stream()
        .filter(record -> record.part().last())
        .map(FeedRecord::sequence)
        .toList();
  }

  private List<Long> copied(String table) {
    return read(output()).stream()
        .filter(record -> record.key().equals(table))
        .map(record -> Long.valueOf(new String(record.value(), UTF_8)))
        .toList();
  }

  private List<String> storedKeys() {
    return read(options("").topics().cursors()).stream().map(ConsumerRecord::key).toList();
  }

  private List<ConsumerRecord<String, byte[]>> read(String topic) {
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      reader.readAll(records::add);
    }
    return records;
  }

  private String output() {
    return kafka.topics().named("copies");
  }

  /** A table's queue holds a handful of events. */
  private StageOptions options(String instance) {
    return new StageOptions(
        new StageTopics(kafka.topics(), "copy"),
        "Copies",
        "",
        instance,
        Optional.empty(),
        2,
        1 << 20,
        16 << 10,
        Duration.ofSeconds(1),
        Duration.ofMillis(200),
        text -> text);
  }

  private StageRunner stage(String instance) {
    return new StageRunner(
        kafka, options(instance), new Copying(), Clock.systemUTC(), System.currentTimeMillis());
  }

  private final class Copying implements Stage<TableEvent> {
    @Override
    public StageInput<TableEvent> input() {
      return new EventInput(kafka.topics());
    }

    @Override
    public boolean selects(String table) {
      return true;
    }

    @Override
    public List<TopicPlan> topics(int eventPartitions) {
      return List.of(new TopicPlan(output(), 1, TopicSetup.keptForEver()));
    }

    @Override
    public TableFollower<TableEvent> follow(TableContext table, Map<String, byte[]> state) {
      return new TableFollower<>() {
        @Override
        public void damaged(CorruptLogException failure, long writtenAtMs) {
          if (table.requestedAtMs(ControlRequest.Action.RESTATE).isEmpty()) {
            throw failure;
          }
        }

        @Override
        public void handle(TableEvent event) {
          table.send(
              new ProducerRecord<>(
                  output(),
                  table.table().getBytes(UTF_8),
                  Long.toString(event.sequence()).getBytes(UTF_8)));
          if (refused.contains(table.table())) {
            throw new ActionRequiredException("Refused.");
          } else if (event.followsHole()) {
            afterHoles.add(table.table());
          }
        }

        @Override
        public void caughtUp() {}

        @Override
        public Standing standing() {
          return Standing.UNKNOWN;
        }
      };
    }
  }
}
