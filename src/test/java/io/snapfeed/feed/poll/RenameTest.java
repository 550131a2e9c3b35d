package io.snapfeed.feed.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.codec.JsonCodec;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FormerName;
import io.snapfeed.history.Start;
import io.snapfeed.testing.Lake;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A table keeps its history through a rename or an absence. */
class RenameTest {
  private static final String DROPPED = "table.dropped main not_found END";
  private static final String DISCOVERED = "table.discovered start";
  private static final String RESTATED = "table.baseline main start =2 END";
  private static final String APPENDED = "snapshot.committed main append +1 END";

  private Lake lake;
  private Rig old;
  private Rig fresh;

  @BeforeEach
  void publishTwoCommits(@TempDir Path folder) {
    lake = Lake.onDisk(folder);
    lake.create("db.old", 2);
    append("db.old");
    append("db.old");
    old = new Rig(lake, "lake.db.old", Rig.OPTIONS);
    fresh = old.beside("lake.db.new");
    old.poll();
  }

  @AfterEach
  void close() {
    old.close();
    fresh.close();
    lake.close();
  }

  @Test
  void theNewNameWaitsForTheDropAndThenTellsOnlyWhatIsNew() {
    Table table = table("db.old");
    table.manageSnapshots().createTag("audit", table.currentSnapshot().snapshotId()).commit();
    old.poll();
    append("db.old");
    rename("db.old", "db.new");
    append("db.new");

    assertThatThrownBy(fresh::poll).isInstanceOf(RenameUnderWayException.class);
    assertThat(old.cursors.renamed).containsExactly(old.table);
    assertThat(old.tell()).containsExactly(DROPPED);
    List<FeedRecord> records = fresh.poll();

    assertThat(records)
        .map(Rig::tell)
        .containsExactly(
            DISCOVERED,
            "table.baseline main start =2",
            "ref.updated audit END",
            APPENDED,
            APPENDED);
    assertThat(records.get(0).details().renamedFrom())
        .isEqualTo(new FormerName(old.table, old.cursor().sequence()));
    assertThat(records.get(1).envelope().dataChanged()).isTrue();
  }

  @Test
  void aTableThatIsBackTellsEachMissedCommitOnce() {
    hideFor(() -> append("db.hidden"), () -> append("db.hidden"));
    List<FeedRecord> records = old.poll();

    assertThat(records).map(Rig::tell).containsExactly(DISCOVERED, RESTATED, APPENDED, APPENDED);
    assertThat(records.get(0).details().renamedFrom()).isNull();
  }

  @Test
  void aReturnThatACrashInterruptsDoesNotTakeANewerVersionForAStaleOne() {
    hideFor(
        () -> {
          for (int version = 0; version < 3; version++) {
            table("db.hidden")
                .updateProperties()
                .set("write.metadata.previous-versions-max", "1")
                .set("version", "" + version)
                .commit();
          }
        });
    old.clock = Clock.offset(Clock.systemUTC(), Duration.ofSeconds(1));
    old.restart(Rig.OPTIONS);
    old.crashAfter(1);
    old.poll();

    assertThat(old.tell()).contains("metadata.changed END").noneMatch(told -> told.contains("gap"));
  }

  @Test
  void aTableGoesOnFromItsLastNameEvenIfRetentionAndAShortLogHideTheWayThere() {
    rename("db.old", "db.new");
    old.poll();
    fresh.poll();
    rename("db.new", "db.hidden");
    fresh.poll();
    fresh.expired = fresh.log.size();
    rename("db.hidden", "db.new");
    table("db.new").updateProperties().set("write.metadata.previous-versions-max", "1").commit();
    append("db.new");
    fresh.poll();
    fresh.rebuildCursor();

    rename("db.new", "db.old");
    append("db.old");
    append("db.old");
    assertThat(fresh.tell()).containsExactly(DROPPED);
    assertThat(old.tell())
        .containsExactly(DISCOVERED, "table.baseline main start =3 END", APPENDED, APPENDED);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void noCrashAfterAReturnLosesTheGapForAMissedVersion(int batches) {
    String last = Lake.metadataLocation(table("db.old"));
    hideFor(() -> table("db.hidden").updateProperties().set("missed", "yes").commit());
    String missed = Lake.metadataLocation(table("db.old"));
    table("db.old").updateProperties().set("seen", "yes").commit();
    List.of(last, missed).forEach(table("db.old").io()::deleteFile);
    old.restart(Rig.options(Start.Mode.EARLIEST, 1, 1));
    int before = old.log.size();

    old.crashAfter(batches);
    old.poll();
    old.poll();

    assertThat(old.log.subList(before, old.log.size()))
        .map(stored -> new JsonCodec().decode(stored).envelope().type())
        .containsOnlyOnce(EventType.HISTORY_GAP);
  }

  @Test
  void theLastVersionThatWasToldIsNotNeeded() {
    String last = Lake.metadataLocation(table("db.old"));
    hideFor(() -> append("db.hidden"), () -> table("db.hidden").io().deleteFile(last));

    assertThat(old.tell()).containsExactly(DISCOVERED, "table.baseline main start =2", APPENDED);
  }

  @Test
  void aMissedVersionThatIsGoneIsAGap() {
    hideFor(() -> append("db.hidden"));
    String missed = Lake.metadataLocation(table("db.old"));
    append("db.old");
    table("db.old").io().deleteFile(missed);

    assertThat(old.tell())
        .containsExactly(
            DISCOVERED,
            RESTATED,
            "history.gap versions_gone",
            "snapshot.committed main append +1",
            "snapshot.committed main append +1",
            "table.baseline main gap =4 END");
  }

  @Test
  void aDropOfTheFirstReleaseIsContinuedFromItsVersion() {
    hideFor(() -> append("db.hidden"));
    forgetAsTheFirstReleaseDid();

    assertThat(old.tell()).containsExactly(DISCOVERED, RESTATED, APPENDED);
  }

  @Test
  void andWithAGapIfThatIsGone() {
    String last = Lake.metadataLocation(table("db.old"));
    hideFor(
        () -> append("db.hidden"),
        () -> append("db.hidden"),
        () -> table("db.hidden").io().deleteFile(last));
    forgetAsTheFirstReleaseDid();

    assertThat(old.tell())
        .containsExactly(
            DISCOVERED,
            "table.baseline main start =3",
            "history.gap versions_gone",
            "table.baseline main gap =3 END",
            APPENDED);
  }

  @Test
  void aUuidThatIsLiveUnderTwoNamesIsTwoTables() {
    register("db.new", "db.old");
    append("db.new");

    assertThat(fresh.poll())
        .isNotEmpty()
        .allMatch(record -> record.details().renamedFrom() == null);
    assertThat(old.tell()).isEmpty();
    assertThat(old.cursors.renamed).isEmpty();
  }

  @Test
  void aCopyOfARenamedTableIsNotRenamedToo() {
    rename("db.old", "db.new");
    old.poll();
    fresh.poll();
    register("db.copy", "db.new");

    try (Rig copy = old.beside("lake.db.copy")) {
      assertThat(copy.poll())
          .isNotEmpty()
          .allMatch(record -> record.details().renamedFrom() == null);
    }
  }

  @Test
  void copiesThatWereAwayTogetherEachGoOnUnderTheirOwnName() {
    register("db.new", "db.old");
    fresh.poll();
    rename("db.new", "db.away");
    hideFor(fresh::poll);
    rename("db.away", "db.new");

    for (Rig rig : List.of(old, fresh)) {
      List<FeedRecord> records = rig.poll();
      assertThat(records).map(Rig::tell).containsExactly(DISCOVERED, RESTATED);
      assertThat(records.get(0).details().renamedFrom()).isNull();
    }
  }

  @Test
  void aRenameDuringTheFirstPollLeavesTheCommitsToTheNewName() {
    lake.create("db.new", 2);
    append("db.new");
    fresh.fates =
        () -> {
          if (fresh.log.isEmpty()) {
            rename("db.new", "db.last");
          }
          return Rig.Fate.COMMITTED;
        };

    assertThatThrownBy(fresh::poll).isInstanceOf(RenameUnderWayException.class);
    assertThat(fresh.tell()).containsExactly("table.discovered history END", DROPPED);
    try (Rig last = old.beside("lake.db.last")) {
      assertThat(last.tell())
          .containsExactly(DISCOVERED, "table.baseline main start END", APPENDED);
    }
  }

  @Test
  void anOldNameThatIsNeverPolledHoldsUpTheNewOneOnlyForAWhile() {
    AtomicReference<Instant> now = new AtomicReference<>(Instant.now());
    fresh.clock = ((InstantSource) now::get).withZone(ZoneOffset.UTC);
    fresh.restart(Rig.OPTIONS);
    rename("db.old", "db.new");
    assertThatThrownBy(fresh::poll).isInstanceOf(RenameUnderWayException.class);

    now.updateAndGet(before -> before.plus(PastFinder.PATIENCE));

    assertThat(fresh.poll())
        .isNotEmpty()
        .allMatch(record -> record.details().renamedFrom() == null);
  }

  @Test
  void aGraceHidesAShortAbsenceButNotARename() {
    Duration hour = Duration.ofHours(1);
    old.restart(
        new FeedOptions(
            Start.Mode.EARLIEST,
            List.of(),
            Rig.OPTIONS.baselines(),
            hour,
            hour,
            0,
            1 << 20,
            1 << 20,
            false));
    rename("db.old", "db.hidden");
    assertThatThrownBy(old::poll)
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("drop.grace");
    append("db.hidden");
    rename("db.hidden", "db.old");
    assertThat(old.tell()).containsExactly(APPENDED);

    rename("db.old", "db.new");
    old.poller().expectDrop();
    assertThat(old.tell()).containsExactly(DROPPED);
  }

  @Test
  void aNameRemembersOnlyItsLastFewTables() {
    for (int i = 0; i < 12; i++) {
      lake.catalog().dropTable(TableIdentifier.parse("db.old"));
      lake.create("db.old", 2);
      old.poll();
    }

    assertThat(old.cursors.keys()).filteredOn(key -> key.matches("ended:.*/head .*")).hasSize(8);
  }

  @Test
  void aQuietTableWhoseLogWasCutGetsABaselineAndNoGap() {
    old.expired = old.log.size() - 1;
    old.rebuildCursor();
    append("db.old");
    List<FeedRecord> records = old.poll();

    assertThat(records).map(Rig::tell).containsExactly("table.baseline main age =2 END", APPENDED);
    assertThat(records.get(0).envelope().dataChanged()).isFalse();
    old.rebuildCursor();
    assertThat(old.tell()).isEmpty();
  }

  /** The table is not found for one poll, then the steps run, and then it is back. */
  private void hideFor(Runnable... steps) {
    rename("db.old", "db.hidden");
    assertThat(old.tell()).containsExactly(DROPPED);
    List.of(steps).forEach(Runnable::run);
    rename("db.hidden", "db.old");
  }

  private void forgetAsTheFirstReleaseDid() {
    old.cursors.lose(old.table, "ended:");
    old.cursors.lose(old.table, "names ");
    old.restart(Rig.OPTIONS);
  }

  private void register(String name, String copyOf) {
    lake.catalog().registerTable(TableIdentifier.parse(name), Lake.metadataLocation(table(copyOf)));
  }

  private void rename(String from, String to) {
    lake.catalog().renameTable(TableIdentifier.parse(from), TableIdentifier.parse(to));
  }

  private void append(String name) {
    Lake.append(table(name), "eu");
  }

  private Table table(String name) {
    return lake.catalog().loadTable(TableIdentifier.parse(name));
  }
}
