package io.snapfeed.replay;

import static io.snapfeed.replay.Questions.LATEST;
import static io.snapfeed.replay.Questions.assertRefused;
import static io.snapfeed.replay.Questions.at;
import static io.snapfeed.replay.Questions.paths;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.snapfeed.event.Change;
import io.snapfeed.event.EventType;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.log.SyntheticTable;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Tables that leave a name, and turn up under the same or another. */
class RenamedTableTest {
  private final SyntheticTable a =
      new SyntheticTable("a")
          .lag(1)
          .at(5)
          .create("one")
          .at(10)
          .commit(1, "+x")
          .tag("q1", 1L)
          .at(20)
          .commit(2, "+y", "-x");
  private final SyntheticTable b = new SyntheticTable("b").lag(1);
  private final SyntheticTable c = new SyntheticTable("c").lag(1);
  private final MemoryTopic topic = new MemoryTopic();

  @Test
  void aTimeAtWhichTheTableWasDroppedIsRefusedOnceItIsBack() {
    SyntheticTable.Departure left = a.at(30).leave();
    a.at(50).takeUp(left).at(25).lag(25).commit(3, "+missed");

    assertRefused(history(a), at(30), "was dropped");
    assertRefused(history(a), at(49), "was dropped");
    assertThat(paths(history(a), at(24))).containsExactly("y");
    assertThat(paths(history(a), at(25))).containsExactly("missed", "y");
    assertThat(paths(history(a), at(50))).containsExactly("missed", "y");
  }

  @Test
  void soItIsInAnOlderReleasesLogWhereTheTableIsBackWithItsOldTime() {
    SyntheticTable.Departure left = a.at(30).leave();
    a.at(20).lag(30).registerAgain(left).lag(80).baseline(2);

    assertRefused(history(a), at(40), "was dropped");
    assertThat(paths(history(a), at(15))).containsExactly("x");
    assertThat(paths(history(a), at(25))).containsExactly("y");
    assertThat(paths(history(a), at(50))).containsExactly("y");
  }

  @Test
  void anOlderReleaseThatReadsAReturningTableFromItsBeginningHidesNoDrop() {
    a.at(30).leave();
    a.at(5)
        .lag(45)
        .create("one")
        .at(10)
        .lag(40)
        .commit(1, "+x")
        .at(20)
        .lag(30)
        .commit(2, "+y", "-x");

    assertRefused(history(a), at(40), "was dropped");
    assertThat(paths(history(a), at(25))).containsExactly("y");
  }

  @Test
  void aChainOfRenamesIsFollowedBack() {
    b.at(32).takeUp(a.at(30).leave()).at(40).commit(3, "+z");
    c.at(52)
        .takeUp(b.at(50).leave())
        .at(45)
        .lag(7)
        .commit(4, "+missed")
        .lag(1)
        .at(60)
        .commit(null, 1L, 5, "+staged");
    TableHistory history = history(c);

    assertThat(paths(history, at(15))).containsExactly("x");
    assertThat(history.resolve(at(15)).table()).isEqualTo("a");
    assertThat(history.resolve(at(15)).notes()).anyMatch(note -> note.contains("was named a"));
    assertThat(paths(history, at(44))).containsExactly("y", "z");
    assertThat(paths(history, at(45))).containsExactly("missed", "y", "z");
    assertThat(paths(history, new Point.Snapshot(2))).containsExactly("y");
    assertThat(paths(history, new Point.Snapshot(5))).containsExactly("staged", "x");
    assertThat(paths(history, new Point.Latest("q1"))).containsExactly("x");
    assertThat(history.stateAt(new Point.Latest("q1")).position().notes())
        .singleElement()
        .asString()
        .contains("renamed", "the log of a");
    assertThat(history.difference(at(15), LATEST).counts().added().dataFiles()).isEqualTo(3);
    assertRefused(history, at(4), "starts later, at sequence 1 of a");
    assertRefused(history, at(31), "between two names");
    assertRefused(history(a), LATEST, "was dropped");
  }

  @Test
  void theLogAndAFilesTraceShowTheEarlierNamesEvents() {
    b.at(32).takeUp(a.at(30).leave()).at(40).moveMain(Change.ROLLBACK, 1);
    Listing<LogEntry> log = history(b).log(0, event -> event.is(EventType.SNAPSHOT_COMMITTED), 9);

    assertThat(log.rows())
        .extracting(
            entry -> entry.event().table(), entry -> entry.event().lastSequence(), LogEntry::fate)
        .containsExactly(tuple("a", 4L, LogEntry.Fate.ABANDONED), tuple("a", 2L, null));
    assertThat(log.notes()).singleElement().asString().contains("renamed to b", "the log of a");
    assertThat(history(b).trace("y").rows())
        .extracting(change -> change.event().table(), change -> change.action().toString())
        .containsExactly(tuple("a", "added"), tuple("b", "removed"));
  }

  @Test
  void beforeARenameOverAnotherTableTheNameMeantThatTable() {
    b.at(12).create("two").commit(7, "+other").at(30).leave();
    b.takeUp(a.at(30).leave());

    assertThat(paths(history(b), at(25))).containsExactly("other");
    assertThat(paths(history(b), at(30))).containsExactly("y");
    assertThat(paths(history(b), new Point.Snapshot(1))).containsExactly("x");
  }

  @Test
  void twoTablesThatSwapTheirNamesTwiceKeepTheirHistories() {
    b.at(12).create("two").commit(7, "+other");
    for (int time : List.of(30, 50)) {
      SyntheticTable.Departure fromA = a.at(time).leave();
      a.takeUp(b.at(time).leave()).at(time + 5).commit(time, "+a" + time);
      b.takeUp(fromA).at(time + 5).commit(time + 1, "+b" + time);
    }

    assertThat(paths(history(a), at(25))).containsExactly("y");
    assertThat(paths(history(a), at(40))).containsExactly("a30", "other");
    assertThat(paths(history(a), LATEST)).containsExactly("a50", "b30", "y");
    assertThat(paths(history(a), new Point.Snapshot(31))).containsExactly("b30", "y");
    assertThat(history(a).log(0, event -> event.is(EventType.SNAPSHOT_COMMITTED), 99).rows())
        .extracting(entry -> entry.event().envelope().snapshotId())
        .containsExactly(50L, 31L, 30L, 7L, 2L, 1L);
  }

  @Test
  void aGapThatIsAnnouncedAfterARenameReachesBackIntoTheEarlierName() {
    b.at(32).takeUp(a.at(30).leave()).at(28).lag(4).unseen(2L, 3, "+z").gap(32, 9L).baseline(3);

    assertRefused(history(b), at(25), "inside a gap");
    assertThat(paths(history(b), at(20))).containsExactly("y");
    assertThat(paths(history(b), at(29))).containsExactly("y", "z");
  }

  @Test
  void aMissedCommitDoesNotAnswerForATimeAtWhichExpiredRecordsGaveTheNameToAnother() {
    b.at(12).create("two").commit(7, "+other").at(30).leave();
    b.takeUp(a.at(30).leave()).at(25).lag(5).commit(3, "+missed");
    topic.publish(a).publish(b).expireAllBut(3);

    assertRefused(history(b), at(27), "starts later");
    assertThat(paths(history(b), at(30))).containsExactly("missed", "y");
  }

  @Test
  void aTableIsFollowedBackPastAnotherThatHadItsEarlierNameForAWhile() {
    SyntheticTable.Departure away = a.at(30).leave();
    a.at(35).create("two").commit(7, "+other").at(40).leave();
    b.at(62).takeUp(a.at(50).takeUp(away).at(60).leave());

    assertThat(paths(history(b), new Point.Snapshot(1))).containsExactly("x");
    assertThat(paths(history(b), at(15))).containsExactly("x");
    assertRefused(history(b), at(37), "between two names");
    assertRefused(history(b), new Point.Snapshot(7), "does not hold that snapshot");
  }

  @Test
  void anEarlierNamesLogThatIsGoneIsSaidToBe() {
    SyntheticTable.Departure left = a.at(30).leave();
    topic.publish(a).expire();
    TableHistory history = history(b.at(32).takeUp(left));
    String gone = "renamed from a, whose log is gone up to record 5";

    assertThat(paths(history, LATEST)).containsExactly("y");
    assertRefused(history, at(15), gone);
    assertRefused(history, new Point.Snapshot(1), gone);
    assertThat(history.log(0, event -> true, 99).notes()).singleElement().asString().contains(gone);
    assertThat(history.trace("y").notes()).singleElement().asString().contains(gone);
  }

  private TableHistory history(SyntheticTable name) {
    return topic.publish(a).publish(b).publish(c).history(name.table());
  }
}
