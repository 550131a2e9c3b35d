package io.snapfeed.cli;

import static io.snapfeed.testing.Snapfeed.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.event.EventType;
import io.snapfeed.event.TableStatus;
import io.snapfeed.event.TableStatus.State;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.service.KnownTables;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OperationsIT {
  private static final String ORDERS = "lake.db.orders";
  private static final String CLICKS = "lake.db.clicks";

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();

  @Test
  void aPauseSurvivesARestartAndLosesNothing() {
    try (Lake lake = Lake.onDisk(folder)) {
      Table orders = lake.create("db.orders", 2);
      Table clicks = lake.create("db.clicks", 2);
      try (TestFeed feed = reporting(lake, ORDERS, CLICKS)) {
        assertThat(snapfeed("pause", "lake.*.ord*").result())
            .isEqualTo("Asked to pause " + ORDERS + "\n");
        feed.awaitStatus(ORDERS, status -> status.state() == State.PAUSED);
      }
      Lake.append(orders, "eu");
      Lake.append(orders, "us");
      Lake.append(clicks, "eu");

      try (TestFeed feed = new TestFeed(kafka, lake)) {
        feed.awaitStatus(ORDERS, status -> status.state() == State.PAUSED);
        await().atMost(PATIENCE).until(() -> count(CLICKS, EventType.SNAPSHOT_COMMITTED) == 1);
        assertThat(snapfeed("status").result())
            .containsPattern(ORDERS + " +paused ")
            .contains("2 tables: ");
        assertThat(count(ORDERS, EventType.SNAPSHOT_COMMITTED)).isZero();

        snapfeed("resume", ORDERS).result();
        feed.catchUp(ORDERS);
        assertThat(count(ORDERS, EventType.SNAPSHOT_COMMITTED)).isEqualTo(2);
        assertThat(count(ORDERS, EventType.HISTORY_GAP)).isZero();
      }
    }
  }

  @Test
  void aBaselineIsWrittenOnceThoughTheRequestStaysInKafka() {
    try (Lake lake = Lake.onDisk(folder)) {
      Table orders = lake.create("db.orders", 2);
      Lake.append(orders, "eu", "us");
      try (TestFeed feed = reporting(lake, ORDERS)) {
        assertThat(count(ORDERS, EventType.TABLE_BASELINE)).isZero();
        snapfeed("baseline", ORDERS).result();
        await().atMost(PATIENCE).until(() -> count(ORDERS, EventType.TABLE_BASELINE) > 0);
        feed.catchUp(ORDERS);
      }
      Lake.append(orders, "eu");

      try (TestFeed feed = new TestFeed(kafka, lake).catchUp(ORDERS)) {
        assertThat(feed.records(ORDERS))
            .filteredOn(record -> record.envelope().type() == EventType.TABLE_BASELINE)
            .singleElement()
            .satisfies(baseline -> assertThat(baseline.files().added()).hasSize(2));
      }
    }
  }

  @Test
  void statusTellsSilentOwnersFromQuietTables() {
    long now = System.currentTimeMillis();
    long yesterday = now - Duration.ofDays(1).toMillis();
    report(
        status(ORDERS, State.OK, yesterday, null),
        status(CLICKS, State.FAILING, now, "Denied \033[2J"),
        status("lake.db.old", State.UNWATCHED, yesterday, null),
        status("other.db.t", State.OK, now, null));

    List<JsonNode> lines =
        snapfeed("status", "lake.*", "--json", "--set=status.interval=1h")
            .result()
            .lines()
            .map(line -> Json.read(line.getBytes(UTF_8), JsonNode.class, "A line"))
            .toList();

    assertThat(lines)
        .extracting(line -> line.get("table").asText(), line -> line.get("state").asText())
        .containsExactly(
            tuple(CLICKS, "failing"), tuple("lake.db.old", "unwatched"), tuple(ORDERS, "stale"));
    assertThat(lines.get(0).get("lag_ms").asLong()).isEqualTo(3_000);
    assertThat(lines.get(2).get("lag_ms").asLong()).isGreaterThan(now - yesterday);
    assertThat(snapfeed("status", "--set=status.interval=1h").result())
        .containsPattern(CLICKS + " +failing +7 +3 s .* pod-1 +Denied \\\\u001b")
        .contains("4 tables: 1 failing, 1 ok, 1 stale, 1 unwatched. No instance reports");
  }

  @Test
  void oneUnknownTableStopsTheWholeRequest() {
    report(status(ORDERS, State.OK, System.currentTimeMillis(), null));

    Snapfeed pause = snapfeed("pause", ORDERS, "lake.db.ordres");

    assertThat(pause.status()).isOne();
    assertThat(pause.out()).isEmpty();
    assertThat(pause.err())
        .isEqualTo(
            "snapfeed: The feed has no table lake.db.ordres. Did you mean lake.db.orders?\n");
    KnownTables known = KnownTables.read(kafka);
    assertThatThrownBy(() -> known.select(List.of("orders")))
        .hasMessageEndingWith("Did you mean lake.db.orders?");
    assertThatThrownBy(() -> known.select(List.of("x.*")))
        .hasMessageContaining("no table that matches x.*");
    assertThatThrownBy(() -> KnownTables.read(TestKafka.newFeed()))
        .hasMessageContaining("Check --kafka and topic.prefix");
  }

  private Snapfeed snapfeed(String... arguments) {
    return Snapfeed.run(folder, List.of(arguments), TestKafka.flags(kafka));
  }

  private TestFeed reporting(Lake lake, String... tables) {
    TestFeed feed = new TestFeed(kafka, lake).catchUp(tables);
    await().atMost(PATIENCE).until(() -> StatusTopic.read(kafka).size() == tables.length);
    return feed;
  }

  private long count(String table, EventType type) {
    return TestKafka.records(kafka, table).stream()
        .filter(record -> record.envelope().type() == type)
        .count();
  }

  private void report(TableStatus... statuses) {
    try (Admin admin = kafka.admin();
        var producer = kafka.producer(Map.of())) {
      new TopicSetup(admin, Optional.empty())
          .ensure(kafka.topics().status(), 1, TopicSetup.compacted());
      for (TableStatus status : statuses) {
        var unused =
            producer.send(
                new ProducerRecord<>(kafka.topics().status(), status.table(), Json.write(status)));
      }
    }
  }

  private static TableStatus status(String table, State state, long atMs, String error) {
    return new TableStatus(
        table, state, 7, null, atMs - 3_000, atMs - 60_000, "pod-1", 0, error, null, null, atMs);
  }
}
