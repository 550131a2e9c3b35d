package io.snapfeed.client;

import static io.snapfeed.testing.log.SyntheticLog.Ends.COMMIT;
import static io.snapfeed.testing.log.SyntheticLog.Ends.EVENT;
import static io.snapfeed.testing.log.SyntheticLog.Ends.NOTHING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.codec.SampleRecords;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Ref;
import io.snapfeed.testing.log.SyntheticLog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LiveFilesTest {
  private static final ContentFile X = SampleRecords.file("x");
  private static final String UNKNOWN = "unknown";

  private final SyntheticLog log = new SyntheticLog();

  @Test
  void eachSnapshotOfOneCommitHasItsOwnFiles() {
    log.append("a", COMMIT).append("a", EVENT).append("a", NOTHING).append("a", COMMIT);

    assertThat(ofSnapshots(0)).containsExactly("[a1]", "[a1, a2]", "[a1, a2, a3, a4]");
  }

  @Test
  void filesAreUnknownUntilABaseline() {
    log.append("a", COMMIT)
        .append("a", COMMIT)
        .add("a", COMMIT, event -> event.reset(true), adding(X))
        .append("a", COMMIT);

    assertThat(ofSnapshots(1)).containsExactly(UNKNOWN, "[x]", "[x, a4]");
  }

  @Test
  void aDifferenceFromSomewhereElseIsNotApplied() {
    log.append("a", COMMIT).add("a", COMMIT, event -> event.baseSnapshotId(99L), adding(X));

    assertThat(ofSnapshots(0)).containsExactly("[a1]", UNKNOWN);
  }

  @Test
  void anAbortedEventMovesNothing() {
    log.append("a", COMMIT).append("a", NOTHING).abort("a").append("a", COMMIT);

    assertThat(ofSnapshots(0)).containsExactly("[a1]", "[a1, a4]");
  }

  @Test
  void aFileThatIsLiveTwiceIsRemovedOnce() {
    log.add("a", COMMIT, event -> event, adding(X, X));
    IntStream.range(0, 2)
        .forEach(
            i ->
                log.add(
                    "a", COMMIT, event -> event, new FileLists(List.of(), List.of(X), List.of())));

    assertThat(ofSnapshots(0)).containsExactly("[x, x]", "[x]", "[]");
  }

  @Test
  void anUpdateReplacesTheCopyThatItNames() {
    log.add("a", COMMIT, event -> event, adding(at(1), at(2)))
        .add(
            "a",
            COMMIT,
            event -> event,
            new FileLists(List.of(), List.of(), List.of(at(3).withPreviousDataSequenceNumber(2L))));
    List<List<ContentFile>> seen = new ArrayList<>();

    read(0, true, commit -> seen.add(commit.liveFiles().orElseThrow()));

    assertThat(seen.get(1)).containsExactly(at(1), at(3));
  }

  @Test
  void aStagedSnapshotAndAnUnfollowedBranchLeaveMainAlone() {
    log.append("a", COMMIT)
        .add("a", COMMIT, event -> event.ref(null).followed(false), adding(X))
        .add(
            "a",
            COMMIT,
            event -> event.ref(Ref.branch("audit")).followed(false).baseSnapshotId(null),
            adding(X))
        .append("a", COMMIT);

    assertThat(ofSnapshots(0)).containsExactly("[a1]", UNKNOWN, UNKNOWN, "[a1, a4]");
  }

  @Test
  void removingAFileThatIsNotLiveIsCorrupt() {
    log.append("a", COMMIT)
        .add("a", COMMIT, event -> event, new FileLists(List.of(), List.of(X), List.of()));

    assertThatThrownBy(() -> ofSnapshots(0))
        .isInstanceOf(CorruptLogException.class)
        .hasMessageContaining("x, which is not live");
  }

  @Test
  void askingWithoutTrackingOrTooLateSaysWhatToDo() {
    log.append("a", COMMIT);
    List<Commit> kept = new ArrayList<>();
    read(0, true, kept::add);

    assertThatThrownBy(() -> read(0, false, Commit::liveFiles))
        .hasMessageContaining("trackLiveFiles()");
    assertThatThrownBy(kept.get(0)::liveFiles)
        .hasMessageContaining("before the commit's handler returns");
  }

  private List<String> ofSnapshots(int from) {
    List<String> seen = new ArrayList<>();
    read(
        from,
        true,
        commit ->
            commit
                .snapshots()
                .forEach(
                    snapshot ->
                        seen.add(
                            snapshot
                                .liveFiles()
                                .map(
                                    files ->
                                        files.stream().map(ContentFile::path).toList().toString())
                                .orElse(UNKNOWN))));
    return seen;
  }

  private void read(int from, boolean tracksFiles, Consumer<Commit> handler) {
    PartitionReader reader =
        new PartitionReader(
            GroupPosition.at(from),
            table -> true,
            table -> 0,
            new CommitJoiner(handler, tracksFiles));
    log.records().stream().skip(from).forEach(reader::accept);
  }

  private static FileLists adding(ContentFile... files) {
    return new FileLists(List.of(files), List.of(), List.of());
  }

  private static ContentFile at(long sequence) {
    return new ContentFile(
        "x",
        Content.DATA,
        "parquet",
        0,
        Map.of(),
        10,
        1000,
        sequence,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }
}
