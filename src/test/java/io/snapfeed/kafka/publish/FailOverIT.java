package io.snapfeed.kafka.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.event.EventType;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Ledger;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two instances in processes of their own, with default timeouts, while every table keeps
 * committing.
 */
class FailOverIT {
  @TempDir Path folder;

  @Test
  void aPausedKilledOrStoppedOwnerIsReplacedAndCommitsNothingStale() {
    KafkaAccess kafka = TestKafka.newFeed();
    try (Lake lake = Lake.onDisk(folder);
        Snapfeed first = instance(lake, kafka, "a")) {
      List<RandomHistory> tables =
          LongStream.range(0, 6)
              .mapToObj(seed -> new RandomHistory(lake, "db.t" + seed, seed))
              .toList();
      try (Snapfeed second = instance(lake, kafka, "b")) {
        awaitOwners(kafka, tables, 2);
        commit(tables);
        second.signal("STOP");
        commit(tables);
        awaitCaughtUp(kafka, tables);
        awaitOwners(kafka, tables, 1);

        // It wakes with cursors that are several commits old, and with new commits to publish from
        // them.
        commit(tables);
        second.signal("CONT");
        awaitOwners(kafka, tables, 2);
        commit(tables);
      }
      commit(tables);
      awaitCaughtUp(kafka, tables);

      try (Snapfeed third = instance(lake, kafka, "c")) {
        awaitOwners(kafka, tables, 2);
        first.signal("TERM");
        commit(tables);
        first.status();
        awaitCaughtUp(kafka, tables);
        assertThat(third.isAlive()).isTrue();
      }
      tables.forEach(
          table ->
              assertThat(ledger(kafka, table).reported())
                  .containsExactlyInAnyOrderElementsOf(table.refsByVersion().keySet()));
    }
  }

  @Test
  void anInstanceThatWatchesOtherTablesStandsByUntilTheFirstHasGone() {
    KafkaAccess kafka = TestKafka.newFeed();
    try (Lake lake = Lake.onDisk(folder);
        Snapfeed first = instance(lake, kafka, "a", "--set", "tables=lake.db.a")) {
      RandomHistory ofFirst = new RandomHistory(lake, "db.a", 1);
      RandomHistory ofSecond = new RandomHistory(lake, "db.b", 2);
      awaitCaughtUp(kafka, List.of(ofFirst));
      try (Snapfeed second = instance(lake, kafka, "b", "--set", "tables=lake.db.b")) {
        second.awaitOutput("give it a topic.prefix of its own");
        Endpoint.ready(second);
        commit(List.of(ofFirst, ofSecond));
        awaitCaughtUp(kafka, List.of(ofFirst));
        assertThat(ledger(kafka, ofSecond).events()).isEmpty();
        assertThat(ledger(kafka, ofFirst).events())
            .noneMatch(event -> event.envelope().type() == EventType.TABLE_UNWATCHED);

        first.signal("TERM");

        awaitCaughtUp(kafka, List.of(ofSecond));
      }
    }
  }

  private Snapfeed instance(Lake lake, KafkaAccess kafka, String name, String... flags) {
    return Snapfeed.start(
        folder,
        "run",
        "--data-dir",
        name,
        List.of(flags),
        lake.flags(),
        TestKafka.flags(kafka),
        "--set",
        "start=earliest",
        "--set",
        "shards=4",
        "--set",
        "poll.interval=100ms",
        "--set",
        "status.interval=300ms",
        "--set",
        "views.enabled=false");
  }

  private static void commit(List<RandomHistory> tables) {
    tables.forEach(table -> table.steps(2));
  }

  private static void awaitOwners(KafkaAccess kafka, List<RandomHistory> tables, int owners) {
    long now = System.currentTimeMillis();
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(300))
        .untilAsserted(
            () -> {
              Collection<TableStatus> statuses = StatusTopic.read(kafka).values();
              assertThat(statuses)
                  .hasSameSizeAs(tables)
                  .allMatch(status -> status.reportedAtMs() > now);
              assertThat(statuses.stream().map(TableStatus::owner).distinct()).hasSize(owners);
            });
  }

  private static void awaitCaughtUp(KafkaAccess kafka, List<RandomHistory> tables) {
    for (RandomHistory table : tables) {
      await()
          .atMost(Snapfeed.PATIENCE)
          .pollInterval(Duration.ofMillis(300))
          .until(
              () -> Lake.metadataLocation(table.table()).equals(ledger(kafka, table).location()));
    }
  }

  private static Ledger ledger(KafkaAccess kafka, RandomHistory table) {
    Ledger ledger = new Ledger(table);
    TestKafka.stored(kafka).stream()
        .filter(record -> record.key().equals(table.name()))
        .forEach(record -> ledger.add(record.value()));
    return ledger;
  }
}
