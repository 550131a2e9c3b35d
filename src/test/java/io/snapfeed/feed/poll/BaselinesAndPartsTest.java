package io.snapfeed.feed.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Event;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Glob;
import io.snapfeed.event.RefState;
import io.snapfeed.history.BaselinePolicy;
import io.snapfeed.history.Start;
import io.snapfeed.testing.Lake;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BaselinesAndPartsTest {
  private Lake lake;
  private Table table;
  private Rig rig;

  @BeforeEach
  void followATable(@TempDir Path folder) {
    lake = Lake.onDisk(folder);
    table = lake.create("db.t", 2);
    Lake.append(table, "eu", "us");
    rig = new Rig(lake, "lake.db.t", Rig.OPTIONS);
    rig.poll();
  }

  @AfterEach
  void close() {
    rig.close();
    lake.close();
  }

  @Test
  void aRequestGetsOneBaselineThatHoldsAllThatAReplayNeeds() {
    table.manageSnapshots().createTag("v1", table.currentSnapshot().snapshotId()).commit();
    rig.poll();
    rig.baselineRequestedAtMs = System.currentTimeMillis();

    assertThat(rig.poll())
        .singleElement()
        .satisfies(
            record -> {
              assertThat(Rig.tell(record)).isEqualTo("table.baseline main requested =2 END");
              assertThat(record.envelope().dataChanged()).isFalse();
              assertThat(record.details().metadata().schema().columns()).hasSize(3);
              assertThat(record.details().refs()).map(RefState::name).containsExactly("main", "v1");
              assertThat(record.details().snapshotIds())
                  .containsExactly(table.currentSnapshot().snapshotId());
            });
    assertThat(rig.poll()).isEmpty();
  }

  @Test
  void anIdleTableGetsABaselineWhenItsLastIsTooOld() {
    rig.restart(options(List.of(), new BaselinePolicy(1, 10_000)));
    List<String> told = await().until(rig::tell, events -> !events.isEmpty());
    assertThat(told).containsExactly("table.baseline main age =2 END");
  }

  @Test
  void changesThatOutweighTheTableEarnABaseline() {
    rig.restart(options(List.of(), new BaselinePolicy(0, 50)));
    IntStream.range(0, 4)
        .forEach(i -> table.newReplacePartitions().addFile(Lake.dataFile(table, "eu")).commit());
    assertThat(rig.tell()).hasSize(5).containsOnlyOnce("table.baseline main weight =2 END");
  }

  @Test
  void theFirstCommitAfterAnUpgradeRestatesTheFilesWithTheirRowIds() {
    table.updateProperties().set("format-version", "3").commit();
    Lake.append(table, "apac");
    Lake.append(table, "apac");

    List<FeedRecord> records = rig.poll();

    assertThat(records)
        .map(Rig::tell)
        .containsExactly(
            "metadata.changed END",
            "snapshot.committed main append +1",
            "table.baseline main row_ids =3 END",
            "snapshot.committed main append +1 END");
    assertThat(records.get(2).files().added())
        .map(ContentFile::firstRowId)
        .containsExactlyInAnyOrder(0L, 10L, 20L);
  }

  @Test
  void rowIdsAreRestatedEvenIfTheCursorIsLostJustBeforeThat() {
    Lake.append(table, "eu");
    table.updateProperties().set("format-version", "3").commit();
    rig.poll();
    rig.restart(Rig.options(Start.Mode.EARLIEST, 1 << 20, 1));
    Lake.append(table, "us");
    rig.crashAfter(1);
    assertThat(rig.tell()).containsExactly("snapshot.committed main append +1");

    rig.rebuildCursor();

    assertThat(rig.tell()).singleElement().asString().startsWith("table.baseline main row_ids");
  }

  @Test
  void aBranchThatIsFollowedFromNowOnGetsItsInventory() {
    table.manageSnapshots().createBranch("dev").commit();
    assertThat(rig.tell()).containsExactly("ref.updated dev END");

    rig.restart(options(List.of(new Glob("d*")), new BaselinePolicy(0, 10_000)));
    assertThat(rig.tell()).containsExactly("table.baseline dev start =2 END");
  }

  @Test
  void partsStayNearTheirSizeAndTheRollUpSaysWhenItIsCut() {
    AppendFiles append = table.newFastAppend();
    IntStream.range(0, 3000).forEach(i -> append.appendFile(Lake.dataFile(table, "r" + i % 600)));
    append.commit();
    int before = rig.log.size();

    List<FeedRecord> parts = rig.poll();

    assertThat(rig.log.subList(before, rig.log.size() - 1))
        .hasSizeGreaterThan(1)
        .allSatisfy(value -> assertThat(value.length).isBetween(220 << 10, 280 << 10));
    assertThat(parts)
        .filteredOn(part -> part.details().snapshot() != null)
        .containsExactly(parts.get(0));
    assertThat(parts)
        .filteredOn(part -> part.tally() != null)
        .singleElement()
        .satisfies(
            last -> {
              assertThat(last.part().last()).isTrue();
              assertThat(last.tally().partitions().truncated()).isTrue();
              assertThat(last.tally().partitions().entries())
                  .hasSize(500)
                  .allMatch(entry -> entry.added().dataFiles() == 5);
            });
  }

  @Test
  void hugePropertiesAndSummariesContinueOverPartsAndSurviveARestart() {
    String huge = "é\"😀".repeat(400_000);
    table.updateProperties().set("huge", huge).commit();
    table.newAppend().appendFile(Lake.dataFile(table, "eu")).set("note", huge).commit();

    EventJoiner joiner = new EventJoiner();
    List<Event> events =
        rig.poll().stream().flatMap(record -> joiner.add(record).stream()).toList();

    assertThat(rig.log).allSatisfy(value -> assertThat(value.length).isLessThan(1_000_000));
    assertThat(events.get(0).details().metadata().properties().get("huge").equals(huge)).isTrue();
    assertThat(events.get(1).details().snapshot().summary().get("note").equals(huge)).isTrue();
    rig.restart(Rig.OPTIONS);
    assertThat(rig.poll()).isEmpty();
  }

  @Test
  void aSchemaOfThousandsOfColumnsContinuesOverParts() {
    var update = table.updateSchema();
    IntStream.range(0, 5000)
        .forEach(i -> update.addColumn("c" + i, Types.LongType.get(), "d".repeat(200)));
    update.commit();

    EventJoiner joiner = new EventJoiner();
    List<Event> events =
        rig.poll().stream().flatMap(record -> joiner.add(record).stream()).toList();

    assertThat(rig.log).allSatisfy(value -> assertThat(value.length).isLessThan(1_000_000));
    assertThat(events.get(0).details().metadata().schema().columns().size()).isEqualTo(5003);
  }

  @Test
  void secretsInPropertiesAndSummariesNeverReachTheLog() {
    table
        .updateProperties()
        .set("s3.secret-access-key", "hunter2-a")
        .set("source", "postgres://etl:hunter2-b@db/shop")
        .set("owner", "etl")
        .commit();
    table
        .newAppend()
        .appendFile(Lake.dataFile(table, "eu"))
        .set("job.TOKEN", "hunter2-c")
        .set("url", "jdbc:x://db?user=a&password=hunter2-d")
        .commit();

    List<FeedRecord> records = rig.poll();

    assertThat(rig.log)
        .map(value -> new String(value, UTF_8))
        .noneMatch(text -> text.contains("hunter2"));
    assertThat(records.get(0).details().metadata().properties())
        .containsEntry("owner", "etl")
        .containsEntry("source", "postgres://etl:[redacted]@db/shop");
    assertThat(records.get(1).details().snapshot().summary())
        .containsEntry("job.TOKEN", "[redacted]");
  }

  @Test
  void anAppendToAFollowedTableTakesThreeStorageRequests() {
    Lake.append(table, "eu");
    AtomicInteger requests = new AtomicInteger();
    rig.beforeRequest = requests::incrementAndGet;

    assertThat(rig.tell()).containsExactly("snapshot.committed main append +1 END");
    assertThat(requests)
        .as("the pointer, the metadata, the manifest list and the manifest")
        .hasValue(4);
  }

  private static FeedOptions options(List<Glob> follow, BaselinePolicy baselines) {
    return new FeedOptions(
        Start.Mode.EARLIEST, follow, baselines, Duration.ZERO, 0, 1 << 18, 1 << 20, false);
  }
}
