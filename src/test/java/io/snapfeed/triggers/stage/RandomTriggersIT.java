package io.snapfeed.triggers.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Ref;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.triggers.TriggerDraft;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.IncrementalAppendScan;
import org.apache.iceberg.SnapshotRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Seeded random histories, whose triggers and health are held to Iceberg's own library. */
class RandomTriggersIT {
  private static final int TABLES = 4;
  private static final int STEPS = Integer.getInteger("triggers.steps", 60);
  private static final long SEED = Long.getLong("triggers.seed", 1);

  @Test
  void triggersTellEachChangeOnceAndAppendOnlyMeansThatAnIncrementalReadIsWhole(
      @TempDir Path folder) throws IOException {
    KafkaAccess kafka = TestKafka.newFeed();
    try (Lake lake = Lake.onDisk(folder)) {
      List<RandomHistory> histories =
          IntStream.range(0, TABLES)
              .mapToObj(i -> new RandomHistory(lake, "db.t" + i, SEED + i))
              .toList();
      for (int start = 0; start < 2; start++) {
        try (TestFeed feed = new TestFeed(kafka, lake, "triggers.enabled=true", "part.size=1KiB")) {
          histories.forEach(history -> history.steps(STEPS / 2));
          feed.catchUpStages(histories.stream().map(RandomHistory::name).toArray(String[]::new));
        }
      }

      Map<String, TableHealth> health =
          StatusTopic.read(kafka, kafka.topics().health(), TableHealth.class);
      Set<Boolean> kinds = new HashSet<>();
      for (RandomHistory history : histories) {
        List<Trigger> triggers =
            TestKafka.triggers(kafka, history.name()).stream()
                .filter(Trigger::dataChanged)
                .toList();
        assertThat(triggers)
            .map(Trigger::sequence)
            .as("%s", history.actions())
            .isEqualTo(endsOfChanges(TestKafka.records(kafka, history.name())));
        Trigger gathered = null;
        for (Trigger trigger : triggers) {
          assertTrue(history, trigger);
          kinds.add(trigger.appendOnly());
          gathered =
              gathered != null && gathered.appendOnly()
                  ? TriggerDraft.merge(gathered, trigger)
                  : trigger;
          if (gathered.appendOnly()) {
            assertIncrementalReadIsWhole(history, gathered);
          }
        }
        assertThat(health.get(history.name()).smallFiles())
            .isEqualTo(dataFiles(history, history.table().currentSnapshot().snapshotId()).size());
      }
      assertThat(kinds).hasSize(2);
    }
  }

  private static void assertTrue(RandomHistory history, Trigger trigger) throws IOException {
    SnapshotRef main = history.refsByVersion().get(trigger.metadataLocation()).get(Ref.MAIN);
    assertThat(trigger.snapshotId()).isEqualTo(main == null ? null : main.snapshotId());
    assertThat(trigger.totals().dataFiles())
        .isEqualTo(dataFiles(history, trigger.snapshotId()).size());
    assertThat(trigger.counts().added().dataFiles() - trigger.counts().removed().dataFiles())
        .isEqualTo(
            trigger.totals().dataFiles() - dataFiles(history, trigger.baseSnapshotId()).size());
    if (trigger.appendOnly()) {
      assertIncrementalReadIsWhole(history, trigger);
    }
  }

  private static void assertIncrementalReadIsWhole(RandomHistory history, Trigger trigger)
      throws IOException {
    IncrementalAppendScan scan =
        history.table().newIncrementalAppendScan().toSnapshot(trigger.snapshotId());
    try (var tasks =
        (trigger.baseSnapshotId() == null
                ? scan
                : scan.fromSnapshotExclusive(trigger.baseSnapshotId()))
            .planFiles()) {
      assertThat(tasks).as("%s", trigger).hasSize((int) trigger.counts().added().files());
      assertThat(trigger.counts().removed().files()).isZero();
    }
  }

  private static List<?> dataFiles(RandomHistory history, Long snapshotId) {
    return snapshotId == null
        ? List.of()
        : history.filesOf(snapshotId).stream()
            .filter(DataFile.class::isInstance)
            .filter(file -> file.content() == FileContent.DATA)
            .toList();
  }

  private static List<Long> endsOfChanges(List<FeedRecord> records) {
    List<Long> ends = new ArrayList<>();
    boolean hasChanged = false;
    for (FeedRecord record : records) {
      hasChanged |= record.envelope().movesMain() && record.envelope().dataChanged();
      if (record.part().endOfCommit() && hasChanged) {
        ends.add(record.sequence());
        hasChanged = false;
      }
    }
    return ends;
  }
}
