package io.snapfeed.feed.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.history.BaselinePolicy;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the feed does when it falls behind, when files are gone, and when they only seem to be. */
class LossTest {
  private static final FeedOptions ONE_FILE_AT_A_TIME = Rig.options(Start.Mode.EARLIEST, 1, 1);

  private Lake lake;
  private Table table;
  private Rig rig;

  @BeforeEach
  void followATable(@TempDir Path folder) {
    lake = Lake.onDisk(folder);
    table = lake.create("db.t", 2);
    Lake.append(table, "eu");
    rig = new Rig(lake, "lake.db.t", Rig.OPTIONS);
    rig.poll();
  }

  @AfterEach
  void close() {
    rig.close();
    lake.close();
  }

  @Test
  void seesARollbackThatWasUndoneBetweenTwoPollsThroughOlderLogs() {
    long first = table.currentSnapshot().snapshotId();
    table.updateProperties().set("write.metadata.previous-versions-max", "1").commit();
    Lake.append(table, "us");
    long second = table.currentSnapshot().snapshotId();
    table.manageSnapshots().rollbackTo(first).commit();
    table.manageSnapshots().setCurrentSnapshot(second).commit();

    assertThat(rig.tell())
        .containsExactly(
            "metadata.changed END",
            "snapshot.committed main append +1 END",
            "ref.updated main rollback -1 END",
            "ref.updated main append +1 END");
  }

  @Test
  void namesMissingVersionsAnnouncesWhatIsReadableAndHeals() {
    String reached = Lake.metadataLocation(table);
    Lake.append(table, "us");
    String missing = Lake.metadataLocation(table);
    Lake.append(table, "us");
    table.io().deleteFile(missing);

    List<FeedRecord> records = rig.poll();

    assertThat(records)
        .map(Rig::tell)
        .containsExactly(
            "history.gap versions_gone",
            "snapshot.committed main append +1",
            "snapshot.committed main append +1",
            "table.baseline main gap =3 END");
    assertThat(records.get(0).details().gap().missingVersions()).containsExactly(missing);
    assertThat(records.get(0).details().gap().afterMetadataLocation()).isEqualTo(reached);
    assertThat(records.get(3).envelope().dataChanged()).isFalse();
  }

  @Test
  void aStretchOfExpiredSnapshotsMakesOneGap() {
    List<Long> lost = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      Lake.append(table, "us");
      lost.add(table.currentSnapshot().snapshotId());
    }
    Lake.append(table, "us");
    Rig.expireAllButCurrent(table);

    List<FeedRecord> records = rig.poll();

    assertThat(records)
        .map(Rig::tell)
        .containsExactly(
            "history.gap snapshots_gone",
            "snapshot.committed main append =7",
            "table.baseline main gap =7 END",
            "snapshots.expired END");
    assertThat(records.get(0).details().snapshotIds()).containsExactlyElementsOf(lost);
  }

  @Test
  void aLimitOnVersionsMakesOneGapAndStillAnnouncesEverySnapshot() {
    rig.restart(options(Duration.ZERO, 2));
    IntStream.range(0, 4).forEach(i -> Lake.append(table, "us"));

    assertThat(rig.tell())
        .containsExactly(
            "history.gap versions_skipped",
            "snapshot.committed main append +1",
            "snapshot.committed main append +1",
            "snapshot.committed main append +1",
            "table.baseline main gap =4 END",
            "snapshot.committed main append +1 END");
  }

  @Test
  void aMissingFileOfARetainedSnapshotIsAnErrorUntilItComesBack() throws IOException {
    Lake.append(table, "us");
    Path list = Path.of(table.currentSnapshot().manifestListLocation());
    Lake.append(table, "us");
    Path aside = Files.move(list, list.resolveSibling("aside"));
    Cursor before = rig.cursor();

    assertThatThrownBy(rig::poll)
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll(list.toString(), "does not exist", "Restore");
    assertThat(rig.cursor()).isEqualTo(before);

    Files.move(aside, list);
    assertThat(rig.tell())
        .containsExactly(
            "snapshot.committed main append +1 END", "snapshot.committed main append +1 END");
  }

  @Test
  void afterTheGraceItIsAGapUnlessMainStandsThere() {
    rig.restart(options(Duration.ZERO, 0));
    Lake.append(table, "us");
    long kept = table.currentSnapshot().parentId();
    table.io().deleteFile(table.currentSnapshot().manifestListLocation());
    assertThatThrownBy(rig::poll).isInstanceOf(ActionRequiredException.class);

    table.manageSnapshots().rollbackTo(kept).commit();
    assertThat(rig.tell())
        .containsExactly("history.gap snapshots_gone", "table.baseline main gap =1 END");
  }

  @Test
  void aCorruptManifestNeverBecomesAGapAndMovesNothingOfItsVersion() throws IOException {
    rig.restart(options(Duration.ZERO, 0));
    var transaction = table.newTransaction();
    transaction.updateProperties().set("a", "b").commit();
    transaction.newAppend().appendFile(Lake.dataFile(table, "us")).commit();
    transaction.newAppend().appendFile(Lake.dataFile(table, "us")).commit();
    transaction.commitTransaction();
    Path manifest = Path.of(table.currentSnapshot().allManifests(table.io()).get(0).path());
    byte[] whole = Files.readAllBytes(manifest);
    Files.write(manifest, Arrays.copyOf(whole, whole.length - 20));
    Cursor before = rig.cursor();

    assertThatThrownBy(rig::poll)
        .isInstanceOf(CorruptFileException.class)
        .hasMessageContainingAll(manifest.toString(), "cut off");
    assertThat(rig.cursor()).isEqualTo(before);

    Files.write(manifest, whole);
    assertThat(rig.tell())
        .containsExactly(
            "metadata.changed",
            "snapshot.committed main append +1",
            "snapshot.committed main append +1 END");
  }

  @Test
  void anOlderVersionFromTheCatalogIsWaitedOutAndThenFollowed() {
    String older = Lake.metadataLocation(table);
    Lake.append(table, "us");
    rig.poll();
    lake.catalog().dropTable(TableIdentifier.parse("db.t"), false);
    lake.catalog().registerTable(TableIdentifier.parse("db.t"), older);

    assertThatThrownBy(rig::poll)
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("older than the published");

    rig.restart(options(Duration.ZERO, 0));
    assertThat(rig.tell())
        .containsExactly(
            "history.gap versions_gone",
            "ref.updated main rollback -1",
            "snapshots.expired",
            "table.baseline main gap =1 END");
  }

  @Test
  void anInterruptedEventGoesOnWhereItStoppedEvenWithAnotherPartSize() {
    List<String> paths =
        Lake.append(table, "a", "b", "c", "d", "e").stream().map(file -> file.location()).toList();
    rig.restart(ONE_FILE_AT_A_TIME);
    rig.crashAfter(2);
    List<FeedRecord> records = new ArrayList<>(rig.poll());
    rig.restart(Rig.OPTIONS);
    records.addAll(rig.poll());

    assertThat(records)
        .extracting(
            record -> record.part().number(),
            record -> record.files().added().size(),
            record -> record.part().endOfCommit())
        .containsExactly(tuple(0, 1, false), tuple(1, 1, false), tuple(2, 3, true));
    assertThat(records)
        .flatMap(record -> record.files().added())
        .map(ContentFile::path)
        .containsExactlyInAnyOrderElementsOf(paths);
    assertThat(records).map(FeedRecord::envelope).containsOnly(records.get(0).envelope());
    assertThat(records.get(2).tally().counts().added().dataFiles()).isEqualTo(5);
  }

  @Test
  void anInterruptedEventWhoseFilesExpiredIsAbortedAndHealed() {
    Lake.append(table, "a", "b", "c");
    rig.restart(ONE_FILE_AT_A_TIME);
    rig.crashAfter(1);
    rig.poll();
    Lake.append(table, "d");
    Rig.expireAllButCurrent(table);

    assertThat(rig.tell())
        .containsExactly(
            "snapshot.committed main append ABORTED",
            "history.gap aborted",
            "snapshot.committed main append =5",
            "table.baseline main gap =5 END",
            "snapshots.expired END");
  }

  @Test
  void aNewUuidIsADropAndANewTableFromItsBeginning() {
    lake.catalog().dropTable(TableIdentifier.parse("db.t"), true);
    Lake.append(lake.create("db.t", 2), "eu");

    assertThat(rig.tell())
        .containsExactly(
            "table.dropped main recreated END",
            "table.discovered history END",
            "snapshot.committed main append +1 END");
  }

  @Test
  void aTableThatIsRenamedAwayAndBackIsRestatedRatherThanToldTwice() {
    lake.catalog().renameTable(TableIdentifier.parse("db.t"), TableIdentifier.parse("db.u"));
    assertThat(rig.tell()).containsExactly("table.dropped main not_found END");
    assertThat(rig.tell()).isEmpty();

    lake.catalog().renameTable(TableIdentifier.parse("db.u"), TableIdentifier.parse("db.t"));
    assertThat(rig.tell())
        .containsExactly("table.discovered start", "table.baseline main start =1 END");
  }

  private static FeedOptions options(Duration grace, int maxVersions) {
    return new FeedOptions(
        Start.Mode.EARLIEST,
        List.of(),
        new BaselinePolicy(0, 10_000),
        grace,
        maxVersions,
        1 << 18,
        1 << 20,
        false);
  }
}
