package io.snapfeed.history;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Glob;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RefType;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Decides which events take the log from what it has said of a table to a metadata version.
 *
 * <p>Planning can be repeated: after any prefix of a plan has been applied, planning the same
 * version again gives the rest. That is how the feed resumes after a crash, and how it carries on
 * when it finds that files are gone.
 */
public final class Planner {
  private final Predicate<String> isFollowed;

  /** Main is followed whatever the patterns say. */
  public Planner(List<Glob> followedBranches) {
    this.isFollowed =
        branch ->
            branch.equals(Ref.MAIN)
                || followedBranches.stream().anyMatch(glob -> glob.matches(branch));
  }

  /**
   * The steps from a discovered table's state to this version; none if the log is there already.
   * The last step ends the version, unless a followed branch stands at an unreadable snapshot.
   *
   * @param hole history before this version that a gap must name
   * @param unreadable the snapshots whose files were found to be gone, by id
   */
  public List<Step> plan(
      TableState state,
      TableVersion version,
      Hole hole,
      Map<Long, SnapshotPointer> unreadable,
      long observedAtMs) {
    return new VersionPlanner(new Plan(state, version, unreadable, observedAtMs), isFollowed)
        .plan(hole);
  }

  /** The discovery after which every snapshot of the version is announced. */
  public Step discoverHistory(TableVersion version, long observedAtMs) {
    long beganAtMs =
        version.snapshots().values().stream()
            .mapToLong(SnapshotInfo::timestampMs)
            .reduce(version.lastUpdatedMs(), Math::min);
    return discovery(version, Reason.HISTORY, List.of(), List.of(), beganAtMs, observedAtMs);
  }

  /**
   * The discovery of the table as this version has it, to be followed by a baseline or only by
   * later changes.
   */
  public Step discoverState(TableVersion version, boolean withBaseline, long observedAtMs) {
    List<RefState> branches =
        version.refs().values().stream()
            .filter(
                head -> head.ref().type() == RefType.BRANCH && isFollowed.test(head.ref().name()))
            .map(head -> RefState.of(head.ref(), head.snapshot().pointer(), !withBaseline, null))
            .toList();
    return discovery(
        version,
        withBaseline ? Reason.START : Reason.CHANGES_ONLY,
        branches,
        List.copyOf(version.snapshots().keySet()),
        version.lastUpdatedMs(),
        observedAtMs);
  }

  /**
   * The discovery that puts main at an earlier snapshot of the version, so that the later ones are
   * announced.
   */
  public Step discoverAt(TableVersion version, SnapshotInfo start, long observedAtMs) {
    SnapshotInfo head = version.head(Ref.MAIN);
    Set<SnapshotInfo> later = Collections.newSetFromMap(new IdentityHashMap<>());
    if (head != null) {
      Ancestry.line(version, start.snapshotId(), head).ifPresent(later::addAll);
    }
    List<Long> earlier =
        version.snapshots().values().stream()
            .filter(
                snapshot ->
                    snapshot.timestampMs() <= start.timestampMs() && !later.contains(snapshot))
            .map(SnapshotInfo::snapshotId)
            .toList();
    return discovery(
        version,
        Reason.START,
        List.of(RefState.of(Ref.branch(Ref.MAIN), start.pointer(), false, null)),
        earlier,
        start.timestampMs(),
        observedAtMs);
  }

  /** Whether main has stood at or passed through the snapshot, as far as the version shows. */
  public static boolean wasOnMain(TableVersion version, long snapshotId) {
    SnapshotInfo head = version.head(Ref.MAIN);
    return version.snapshotLog().stream().anyMatch(move -> move.snapshotId() == snapshotId)
        || (head != null
            && (head.snapshotId() == snapshotId
                || Ancestry.descends(version, head.pointer(), snapshotId)));
  }

  /** Whether the snapshot is where a followed branch of the version stands. */
  public boolean isFollowedHead(TableVersion version, SnapshotPointer snapshot) {
    return version.refs().values().stream()
        .anyMatch(
            head ->
                head.ref().type() == RefType.BRANCH
                    && isFollowed.test(head.ref().name())
                    && head.snapshot().pointer().sameAs(snapshot));
  }

  /**
   * Whether the version looks like an earlier one than the log has reached, as a lagging replica
   * would serve.
   */
  public static boolean seemsStale(TableState state, TableVersion version) {
    String reached = state.position().metadataLocation();
    if (version.lastUpdatedMs() >= state.position().changedAtMs()
        || TableVersion.sameFile(reached, version.location())
        || version.previousVersions().stream()
            .anyMatch(previous -> TableVersion.sameFile(reached, previous.location()))) {
      return false;
    }
    KnownSnapshots.Index known = state.known().index();
    return version.snapshots().keySet().stream()
        .allMatch(id -> known.hasId(id) || state.departed().contains(id));
  }

  public static Step drop(TableState state, Reason reason, long observedAtMs) {
    Envelope envelope =
        outsideVersion(EventType.TABLE_DROPPED, state, observedAtMs)
            .reason(reason)
            .ref(Ref.branch(Ref.MAIN))
            .followed(true)
            .reset(true)
            .dataChanged(true)
            .build();
    return Step.withoutFiles(envelope, Details.NONE).endingVersion();
  }

  public static Step unwatch(TableState state, long observedAtMs) {
    return Step.withoutFiles(
        outsideVersion(EventType.TABLE_UNWATCHED, state, observedAtMs).build(), Details.NONE);
  }

  /**
   * The gap that follows an aborted event. It names the snapshot only if that is lost, not just its
   * base.
   */
  public static Step gapAfter(
      Envelope aborted, List<Long> lostSnapshots, VersionPosition lastWhole, long observedAtMs) {
    Envelope envelope =
        Envelope.builder(EventType.HISTORY_GAP, aborted.tableUuid(), aborted.metadataLocation())
            .reason(Reason.ABORTED)
            .changedAtMs(aborted.changedAtMs())
            .observedAtMs(observedAtMs)
            .build();
    return Step.withoutFiles(
        envelope, new Hole(Reason.ABORTED, List.of(), lostSnapshots).toDetails(lastWhole));
  }

  private static Step discovery(
      TableVersion version,
      Reason reason,
      List<RefState> refs,
      List<Long> skipped,
      long changedAtMs,
      long observedAtMs) {
    Envelope envelope =
        Envelope.builder(EventType.TABLE_DISCOVERED, version.uuid(), version.location())
            .reason(reason)
            .changedAtMs(changedAtMs)
            .observedAtMs(observedAtMs)
            .build();
    Step step =
        Step.withoutFiles(
            envelope,
            Details.NONE
                .withMetadata(version.description())
                .withRefs(refs)
                .withSnapshotIds(skipped));
    boolean nothingFollows =
        reason != Reason.START
            && skipped.size() == version.snapshots().size()
            && refs.size() == version.refs().size();
    return nothingFollows ? step.endingVersion() : step;
  }

  /** No writer recorded when these happened, so they have the feed's time. */
  private static Envelope.Builder outsideVersion(
      EventType type, TableState state, long observedAtMs) {
    return Envelope.builder(type, state.position().uuid(), state.position().metadataLocation())
        .changedAtMs(observedAtMs)
        .observedAtMs(observedAtMs);
  }
}
