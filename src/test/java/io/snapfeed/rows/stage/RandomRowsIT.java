package io.snapfeed.rows.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RandomRows;
import io.snapfeed.testing.rows.RowCopy;
import io.snapfeed.testing.rows.RowLog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Seeded histories with real data files, in so little memory that commits spill and take many
 * transactions. The copy must equal Iceberg's own scan at every row commit. {@code -Drows.seed=N}
 * begins at another seed, and {@code -Drows.tables=N} and {@code -Drows.rounds=N} run at length.
 */
class RandomRowsIT {
  private static final long SEED = Long.getLong("rows.seed", 1);
  private static final int TABLES = Integer.getInteger("rows.tables", 4);
  private static final int ROUNDS = Integer.getInteger("rows.rounds", 6);
  private static final int STEPS_PER_ROUND = 4;
  private static final List<String> TIGHT =
      List.of(
          "tables=lake.db.*",
          "rows.tables=*",
          "rows.memory=1MiB",
          "rows.partitions=2",
          "transaction.size=8KiB");

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private Lake lake;

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  /**
   * Nothing is restated but on request, and a table stops only after something that can cause it.
   */
  @Test
  void aTableThatStopsGoesOnWhenItIsRestated() {
    List<RandomRows> histories = histories(SEED);
    String[] settings = settings("rows.start=snapshot", "rows.on-loss=stop", "rows.on-schema=stop");
    Map<String, Integer> requests = new HashMap<>();
    Map<RandomRows, Integer> hazardsMet = new HashMap<>();
    histories.forEach(RandomRowsIT::steps);
    TestFeed feed = new TestFeed(kafka, lake, settings);
    try (ControlSender control = new ControlSender(kafka)) {
      for (int round = 0; round < ROUNDS; round++) {
        if (round % 3 == 2) {
          histories.forEach(RandomRows::step);
          feed.close();
          histories.forEach(RandomRowsIT::steps);
          feed = new TestFeed(kafka, lake, settings);
        } else {
          histories.forEach(RandomRowsIT::steps);
        }
        feed.catchUpRows(histories.stream().map(RandomRows::name).toArray(String[]::new));
        for (RandomRows history : histories) {
          StageStatus status = feed.awaitRows(history.name(), any -> true);
          if (status.error() != null) {
            assertThat(status.error()).as("%s", history.story()).contains("snapfeed restate");
            assertThat(history.hazards())
                .as(status.error())
                .isGreaterThan(hazardsMet.getOrDefault(history, 0));
            requests.merge(history.name(), 1, Integer::sum);
            control.send(new ControlRequest(ControlRequest.Action.RESTATE, history.name())).join();
            feed.awaitRows(history.name(), restated -> restated.state() == StageStatus.State.OK);
          }
          hazardsMet.put(history, history.hazards());
        }
      }
      feed.catchUpRows();
    } finally {
      feed.close();
    }

    for (RandomRows history : histories) {
      check(history, /* goesByName= */ true);
      for (String name : history.names()) {
        assertThat(RowLog.read(kafka, name).numbered())
            .filteredOn(change -> change.op().equals("t"))
            .hasSize(2 * requests.getOrDefault(name, 0));
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"earliest, follow, 1000", "snapshot, restate, 2000"})
  void theCopyIsTheTableThroughKillsInASmallHeap(String start, String onSchema, int firstSeed) {
    List<RandomRows> histories = histories(SEED + firstSeed);
    List<String> flags = new ArrayList<>(List.of("-Xmx96m", "run"));
    flags.addAll(lake.flags());
    flags.addAll(TestKafka.flags(kafka));
    Stream.of(
            settings(
                "rows.start=" + start,
                "rows.on-loss=restate",
                "rows.on-schema=" + onSchema,
                "start=earliest",
                "poll.interval=100ms",
                "discovery.interval=100ms",
                "shards=1",
                "topic.partitions=2",
                "views.enabled=false"))
        .forEach(setting -> flags.addAll(List.of("--set", setting)));
    Random random = new Random(SEED);
    for (int round = 0; round < ROUNDS; round += 3) {
      long before = published();
      try (Snapfeed run = Snapfeed.start(folder, flags)) {
        IntStream.range(0, 3).forEach(third -> histories.forEach(RandomRowsIT::steps));
        long enough = before + 20 + random.nextInt(300);
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .failFast(() -> assertThat(run.isAlive()).as(run.err()).isTrue())
            .until(() -> published() >= enough);
      }
    }
    Snapfeed last = Snapfeed.run(folder, flags, "--once");

    assertThat(last.status()).as(last.err()).isZero();
    assertThat(last.err()).doesNotContain("has damaged the table");
    histories.forEach(history -> check(history, onSchema.equals("restate")));
  }

  private void check(RandomRows history, boolean goesByName) {
    for (String name : history.names()) {
      RowLog log = RowLog.read(kafka, name);
      new RowCopy(goesByName)
          .apply(
              log,
              (commit, rows) -> {
                Map<Object, Long> expected =
                    commit.metadataLocation() == null
                        ? Map.of()
                        : history.rowsAt(commit.metadataLocation());
                assertThat(new HashMap<Object, Long>(rows))
                    .as("%s at %s after %s", name, commit.sequence(), history.story())
                    .isEqualTo(expected);
              });
      if (name.equals(history.name())) {
        assertThat(log.lastCommit().metadataLocation()).isEqualTo(history.metadataLocation());
        assertThat(log.lastCommit().position()).isEqualTo(log.numbered().size());
      }
    }
  }

  /** How many offsets the tables' topics have used, committed or not. */
  private long published() {
    try (Admin admin = kafka.admin()) {
      List<TopicPartition> partitions =
          KafkaAccess.result(admin.listTopics().names()).stream()
              .filter(topic -> topic.startsWith(new RowTopics(kafka.topics()).tablePrefix()))
              .flatMap(
                  topic -> Stream.of(new TopicPartition(topic, 0), new TopicPartition(topic, 1)))
              .toList();
      return TopicReader.highWatermarks(admin, partitions).values().stream()
          .mapToLong(end -> end)
          .sum();
    }
  }

  private List<RandomRows> histories(long firstSeed) {
    return LongStream.range(firstSeed, firstSeed + TABLES)
        .mapToObj(seed -> new RandomRows(lake, seed))
        .toList();
  }

  private static void steps(RandomRows history) {
    IntStream.range(0, STEPS_PER_ROUND).forEach(step -> history.step());
  }

  private static String[] settings(String... more) {
    return Stream.concat(TIGHT.stream(), Stream.of(more)).toArray(String[]::new);
  }
}
