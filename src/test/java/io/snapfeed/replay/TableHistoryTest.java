package io.snapfeed.replay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.snapfeed.cli.output.EventLines;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Change;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.Totals;
import io.snapfeed.testing.log.LargeTable;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.log.SyntheticTable;
import io.snapfeed.testing.log.Tampering;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TableHistoryTest {
  private static final Point LATEST = new Point.Latest(Ref.MAIN);

  private final SyntheticTable story = new SyntheticTable().at(5).discover();

  @Test
  void aRolledBackSnapshotIsTheAnswerOnlyWhileItWasCurrent() {
    story
        .at(10)
        .commit(1, "+a")
        .at(20)
        .commit(2, "+b", "-a")
        .at(30)
        .moveMain(Change.ROLLBACK, 1)
        .at(40)
        .commit(3, "+c");

    assertThat(paths(at(9))).isEmpty();
    assertThat(paths(at(19))).containsExactly("a");
    assertThat(paths(at(20))).containsExactly("b");
    assertThat(paths(at(29))).containsExactly("b");
    assertThat(paths(at(30))).containsExactly("a");
    assertThat(history().resolve(at(35)).changedAtMs()).isEqualTo(30_000);
    assertThat(paths(LATEST)).containsExactly("a", "c");
    assertThat(paths(new Point.Snapshot(2))).containsExactly("b");
  }

  @Test
  void theFeedsClockGivesWhatTheFeedHadSeen() {
    story.at(10).commit(1, "+a").at(20).commit(2, "+b");

    assertThat(paths(new Point.Time(Ref.MAIN, Instant.ofEpochSecond(115), TimeSource.FEED)))
        .containsExactly("a");
    assertThat(paths(at(115))).containsExactly("a", "b");
  }

  @Test
  void aClockThatRanBackwardsIsPointedOut() {
    story
        .at(10)
        .commit(1, "+a")
        .at(30)
        .commit(2, "+b")
        .at(20)
        .commit(3, "+c")
        .at(40)
        .commit(4, "+d");

    assertThat(paths(at(25))).containsExactly("a", "b", "c");
    assertThat(history().resolve(at(25)).notes())
        .singleElement()
        .asString()
        .contains("ran backwards");
    assertThat(history().resolve(at(35)).notes()).isEmpty();
  }

  @Test
  void stagedAndBranchSnapshotsReplayFromBasesBeforeTheLastBaseline() {
    story
        .at(10)
        .commit(1, "+a")
        .commit(Ref.branch("audit"), 1L, 2, "+b")
        .commit(3, "+c", "-a")
        .baseline(3)
        .commit(null, 2L, 4, "+d");

    assertThat(paths(new Point.Snapshot(4))).containsExactly("a", "b", "d");
    assertThat(paths(new Point.Latest("audit"))).containsExactly("a", "b");
    assertThat(paths(LATEST)).containsExactly("c");
  }

  @Test
  void aBaseThatMainOnlyReachesLaterStillServes() {
    story.unseen(null, 1, "+a").unseen(1L, 2, "+b").at(10).baseline(2).commit(null, 1L, 3, "+c");
    assertRefused(
        new Point.Snapshot(3), "no complete list of the files of snapshot 3", "nearest point");

    story.at(20).moveMain(Change.ROLLBACK, 1);
    assertThat(paths(new Point.Snapshot(3))).containsExactly("a", "c");
  }

  @Test
  void aTagIsFoundAsItIsAndAsItWas() {
    story
        .at(10)
        .commit(1, "+a")
        .tag("q1", 1L)
        .at(20)
        .commit(2, "+b")
        .at(30)
        .tag("q1", 2L)
        .at(35)
        .baseline(2)
        .at(40)
        .tag("q1", null);

    assertThat(paths(new Point.Time("q1", Instant.ofEpochSecond(25), TimeSource.WRITER)))
        .containsExactly("a");
    assertThat(paths(new Point.Time("q1", Instant.ofEpochSecond(36), TimeSource.WRITER)))
        .containsExactly("a", "b");
    assertThat(history().resolve(at(36)).refs())
        .extracting(RefState::name)
        .containsExactly("main", "q1");
    assertRefused(
        new Point.Latest("q1"), "no branch or tag named q1", "It had main.", "sequence 6");
  }

  @Test
  void aTagOlderThanTheFirstBaselineIsListedButNotReplayed() {
    story.unseen(null, 1, "+a").unseen(1L, 2, "+b").at(10).baseline(2).tag("old", 1L);

    assertThat(history().resolve(new Point.Latest("old")).snapshotId()).isEqualTo(1);
    assertRefused(new Point.Latest("old"), "older than the first baseline");
  }

  @Test
  void aPointInsideAGapIsRefusedWithThePointsAroundIt() {
    story
        .at(10)
        .commit(1, "+a")
        .unseen(1L, 2, "+b")
        .at(50)
        .gap(10, 2L)
        .moveMain(Change.JUMP, 2)
        .commit(3, "+c")
        .baseline(3);

    assertRefused(
        at(11),
        "inside a gap",
        "sequence 2 (1970-01-01T00:00:10Z) and sequence 7 (1970-01-01T00:00:50Z)");
    assertRefused(at(49), "inside a gap");
    assertRefused(
        new Point.Time(Ref.MAIN, Instant.ofEpochSecond(120), TimeSource.FEED), "inside a gap");
    assertRefused(new Point.Sequence(Ref.MAIN, 4), "inside a gap", "replayed by id");
    assertThat(paths(at(10))).containsExactly("a");
    assertThat(paths(at(50))).containsExactly("a", "b", "c");
    assertThat(paths(new Point.Snapshot(2))).containsExactly("a", "b");
  }

  @Test
  void anAbortedEventMovesNothing() {
    story.at(10).commit(1, "+a").at(20).abortedCommit(2, "half").gap(10, 2L);
    assertRefused(LATEST, "inside a gap", "sequence 2");

    story.commit(null, 1L, 3, "+c").baseline(1);
    assertThat(paths(new Point.Snapshot(3))).containsExactly("a", "c");
    assertThat(paths(LATEST)).containsExactly("a");
    assertRefused(new Point.Snapshot(2), "gone before the feed could read them");
  }

  @Test
  void pointsOutsideTheLogAreRefused() {
    story.at(10).commit(1, "+a").at(20).commit(2, "+b").baseline(2).at(30).commit(3, "+c");

    assertRefused(at(4), "the log starts later, at sequence 1");
    assertRefused(new Point.Sequence(Ref.MAIN, 99), "the log ends at sequence 5");
    assertRefused(new Point.Snapshot(99), "does not hold that snapshot");
    TableHistory cut = MemoryTopic.historyOf(story.values().subList(2, 5));
    assertThatThrownBy(() -> cut.stateAt(at(15)))
        .hasMessageContainingAll("nearest point that works is sequence 4", "--archive");
    assertThatThrownBy(() -> cut.stateAt(at(119))).hasMessageContaining("was written later");
    assertThat(cut.stateAt(at(120)).files()).hasSize(3);
    assertThatThrownBy(() -> MemoryTopic.historyOf(List.of()).stateAt(LATEST))
        .hasMessageContaining("holds no events");
  }

  @Test
  void aDroppedTableIsAnsweredApartFromItsSuccessor() {
    story.at(10).commit(1, "+a").commit(2, "+b").at(20).drop();
    assertRefused(LATEST, "was dropped", "sequence 3");

    story.at(30).discover().commit(1, "+x");
    assertThat(paths(new Point.Snapshot(2))).containsExactly("a", "b");
    assertThat(paths(new Point.Snapshot(1))).containsExactly("x");
    assertThat(history().resolve(at(15)).tableUuid()).isEqualTo("first");
    assertThat(history().resolve(at(15)).notes())
        .singleElement()
        .asString()
        .contains("A drop may hide");
    assertRefused(at(25), "was dropped");
  }

  @Test
  void aReusedIdMeansTheNewestSnapshotAndLeavesTheOlderOnesChildrenAlone() {
    story
        .at(10)
        .commit(1, "+a")
        .commit(2, "+old")
        .commit(null, 2L, 7, "+staged")
        .at(20)
        .moveMain(Change.ROLLBACK, 1)
        .commit(2, "+new");

    assertThat(paths(new Point.Snapshot(2))).containsExactly("a", "new");
    assertThat(history().resolve(new Point.Snapshot(2)).notes())
        .singleElement()
        .asString()
        .contains("same id");
    assertThat(paths(new Point.Snapshot(7))).containsExactly("a", "old", "staged");
    assertThat(paths(at(15))).containsExactly("a", "old");
  }

  @Test
  void aTimeAfterTheFeedStoppedWatchingIsRefused() {
    story.at(10).commit(1, "+a").at(20).unwatch();

    assertRefused(at(21), "stopped watching");
    assertThat(history().resolve(LATEST).notes())
        .singleElement()
        .asString()
        .contains("stopped watching");
  }

  @Test
  void whatIsReadDoesNotGrowWithTheHistory() {
    Set<Integer> recordsRead = new HashSet<>();
    for (int rounds : List.of(3, 30)) {
      SyntheticTable churn = new SyntheticTable().lag(1).discover().commit(1, "+f1");
      for (int id = 2; id <= 10 * rounds + 5; id++) {
        churn.at(id).commit(id, "+f" + id, "-f" + (id - 1));
        if (id % 10 == 0) {
          churn.baseline(id);
        }
      }
      MemoryTopic log = new MemoryTopic().publish(churn);
      for (Point point :
          List.of(
              LATEST,
              at(14),
              new Point.Sequence(Ref.MAIN, 15),
              new Point.Snapshot(10 * rounds + 2))) {
        assertThat(log.history(churn.table()).stateAt(point).files()).hasSize(1);
      }
      recordsRead.add(log.recordsRead());
    }
    assertThat(recordsRead).singleElement().matches(count -> count < 34);
  }

  @Test
  void aMissingRecordIsNeverFoldedOver() {
    List<byte[]> values = story.commit(1, "+a").commit(2, "+b").commit(3, "+c").values();
    values.remove(2);

    assertThatThrownBy(() -> MemoryTopic.historyOf(values).stateAt(LATEST))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContaining("record 3 of lake.db.orders is lost");
  }

  @Test
  void filesThatDoNotAddUpToTheStatedTotalsAreRefused() {
    List<byte[]> values = story.commit(1, "+a").commit(2, "+b").values();
    Tampering.rewrite(
        values, 1, value -> Tampering.replace(value, "\"size_bytes\":", "\"size_bytes\":9"));

    assertThatThrownBy(() -> MemoryTopic.historyOf(values).stateAt(LATEST))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining("add up");
  }

  @Test
  void theRemovalOfAFileThatIsNotLiveIsRefused() {
    List<byte[]> values = story.commit(1, "+a").commit(2, "-a").values();
    values.set(
        2,
        new String(values.get(2), UTF_8)
            .replace("\"path\":\"a\"", "\"path\":\"b\"")
            .getBytes(UTF_8));

    assertThatThrownBy(() -> MemoryTopic.historyOf(values).stateAt(LATEST))
        .hasMessageContaining("record 3 removes b, which is not live");
  }

  @Test
  void aLongRunOfRemovalsFoldsToTheSameFilesAsABaseline() {
    List<byte[]> values = new ArrayList<>();
    LargeTable table = new LargeTable(5_000, entry -> values.add(entry.value()));
    table.baseline();
    IntStream.range(0, 6_000).forEach(commit -> table.commit());
    List<ContentFile> folded =
        new MemoryTopic()
            .add(LargeTable.NAME, values)
            .history(LargeTable.NAME)
            .stateAt(LATEST)
            .files();
    table.baseline();

    assertThat(
            new MemoryTopic()
                .add(LargeTable.NAME, values)
                .history(LargeTable.NAME)
                .stateAt(LATEST)
                .files())
        .hasSize(5_000)
        .isEqualTo(folded);
  }

  @Test
  void aDifferenceIsNetAndCountsCopies() {
    story
        .commit(1, "+a", "+twice", "+twice")
        .commit(2, "+passing", "-a")
        .commit(3, "-passing", "-twice", "+z");

    Difference difference = history().difference(new Point.Snapshot(1), LATEST);

    assertThat(difference.files().added()).extracting(ContentFile::path).containsExactly("z");
    assertThat(difference.files().removed())
        .extracting(ContentFile::path)
        .containsExactly("a", "twice");
    assertThat(difference.partitions())
        .singleElement()
        .extracting(change -> change.removed().dataFiles())
        .isEqualTo(2L);
    assertThat(history().difference(LATEST, new Point.Snapshot(1)).counts().added())
        .isEqualTo(difference.counts().removed());
  }

  @Test
  void theLogMarksSnapshotsThatNoRefDescendsFrom() {
    story
        .commit(1, "+a")
        .commit(2, "+b")
        .commit(3, "+c")
        .tag("keep", 2L)
        .moveMain(Change.ROLLBACK, 1)
        .commit(null, 1L, 4, "+d")
        .baseline(1)
        .commit(5, "+e");

    assertThat(
            history()
                .log(Long.MIN_VALUE, event -> event.is(EventType.SNAPSHOT_COMMITTED), 4)
                .rows())
        .extracting(entry -> entry.event().envelope().snapshotId(), LogEntry::fate)
        .containsExactly(
            tuple(5L, null),
            tuple(4L, LogEntry.Fate.STAGED),
            tuple(3L, LogEntry.Fate.ABANDONED),
            tuple(2L, null));
  }

  @Test
  void aSnapshotBeforeAGapIsNotCalledAbandoned() {
    story.commit(1, "+a").unseen(1L, 2, "+b").gap(5, 2L).baseline(2).commit(3, "+c");

    assertThat(history().log(Long.MIN_VALUE, event -> true, 99).rows())
        .hasSize(5)
        .extracting(LogEntry::fate)
        .containsOnlyNulls();
  }

  @Test
  void aFileThatIsLiveTwiceIsTracedUntilItsLastCopyGoes() {
    story.commit(1, "+f", "+f").commit(2, "-f").baseline(2).drop();
    List<FileChange> changes = history().trace("f").rows();

    assertThat(changes)
        .extracting(change -> change.action().toString())
        .containsExactly("added", "added", "removed", "gone");
  }

  @Test
  void aFileIsTracedThroughCommitsRollbacksAndGaps() {
    story
        .commit(1, "+data/f", "+data/not-f")
        .baseline(1)
        .commit(2, "-data/f")
        .moveMain(Change.ROLLBACK, 1)
        .unseen(1L, 3, "-data/f")
        .gap(5, 3L)
        .baseline(3);
    List<FileChange> changes = history().trace("f").rows();

    assertThat(changes)
        .extracting(
            change -> change.action().toString(),
            change -> Committer.of(change.event().event()).user())
        .containsExactly(
            tuple("added", "user1"),
            tuple("removed", "user2"),
            tuple("added", null),
            tuple("gone", null));
  }

  @Test
  void aFileIsFoundByAPartOfItsNameUnlessOneHasTheWholeName() {
    story.commit(1, "+eu/00-ab12.avro", "+ab12/01-cd34.avro", "+eu/cd34.avro");

    assertThat(traced("ab12")).containsExactly("eu/00-ab12.avro");
    assertThat(traced("eu/00")).containsExactly("eu/00-ab12.avro");
    assertThat(traced("cd3")).containsExactly("ab12/01-cd34.avro", "eu/cd34.avro");
    assertThat(traced("cd34.avro")).containsExactly("eu/cd34.avro");

    story
        .filesPerPart(500)
        .commit(2, IntStream.range(0, 1001).mapToObj(i -> "+many" + i).toArray(String[]::new));
    assertThatThrownBy(() -> traced("many")).hasMessageContaining("Give more of the name");
    assertThat(traced("many7")).containsExactly("many7");
  }

  @Test
  void unknownRowsAreLeftOutOfTotalsEvenWhereAnOlderReleaseAddedThem() {
    List<byte[]> values = story.commit(1, "+a", "+?b").values();
    assertThat(history().stateAt(LATEST).totals()).isEqualTo(new Totals(2, 0, 10, 0, 2000, 1));

    byte[] released =
        new String(values.get(1), UTF_8)
            .replaceFirst(",\"uncounted_files\":\\{.*?}", "")
            .replace("\"records\":10", "\"records\":9")
            .getBytes(UTF_8);
    assertThat(new JsonCodec().decode(released).tally().totals())
        .isEqualTo(new Totals(2, 0, 9, 0, 2000));
    values.set(1, released);
    TableHistory history = MemoryTopic.historyOf(values);
    ChainCheck check = new ChainCheck(story.table(), new JsonCodec(), List.of());
    new MemoryTopic().add(story.table(), values).records().forEach(check::accept);

    assertThat(check.faults()).isEmpty();
    assertThat(history.stateAt(LATEST).totals()).isEqualTo(new Totals(2, 0, 10, 0, 2000, 1));
    assertThat(EventLines.summary(history.log(0, event -> true, 1).rows().get(0).event().event()))
        .endsWith("+2 files (at least 10 rows, a partial total)");

    values.set(1, Tampering.replace(released, "\"records\":9", "\"records\":8"));
    assertThatThrownBy(() -> MemoryTopic.historyOf(values).stateAt(LATEST))
        .hasMessageContaining("add up");
  }

  private List<String> traced(String path) {
    return history().trace(path).rows().stream().map(change -> change.file().path()).toList();
  }

  private TableHistory history() {
    return MemoryTopic.historyOf(story.values());
  }

  private List<String> paths(Point point) {
    return history().stateAt(point).files().stream().map(ContentFile::path).toList();
  }

  private void assertRefused(Point point, String... phrases) {
    assertThatThrownBy(() -> history().stateAt(point))
        .isInstanceOf(NoAnswerException.class)
        .hasMessageContainingAll(phrases);
  }

  private static Point at(long seconds) {
    return new Point.Time(Ref.MAIN, Instant.ofEpochSecond(seconds), TimeSource.WRITER);
  }
}
