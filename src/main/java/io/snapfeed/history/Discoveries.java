package io.snapfeed.history;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FormerName;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RefType;
import io.snapfeed.event.SnapshotInfo;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Plans the {@code table.discovered} with which a table's log begins, or begins again. */
public final class Discoveries {
  private final Predicate<String> isFollowed;

  Discoveries(Predicate<String> isFollowed) {
    this.isFollowed = isFollowed;
  }

  /** The discovery after which every snapshot of the version is announced. */
  public Step ofHistory(TableVersion version, long observedAtMs) {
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
  public Step ofState(TableVersion version, boolean withBaseline, long observedAtMs) {
    List<RefState> branches =
        version.refs().values().stream()
            .filter(head -> follows(head.ref()))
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
  public Step atSnapshot(TableVersion version, SnapshotInfo start, long observedAtMs) {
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

  /**
   * The discovery of a table that was dropped in this state, and is back under some name. A
   * baseline of that state follows. No writer recorded when it came back, so it has the feed's
   * time.
   */
  public Step ofReturn(TableState former, @Nullable FormerName renamedFrom, long observedAtMs) {
    VersionPosition position = former.position();
    List<RefState> branches =
        former.refs().values().stream()
            .filter(ref -> follows(ref.ref()))
            .map(ref -> RefState.of(ref.ref(), ref.snapshot(), /* followed= */ false, null))
            .toList();
    return Step.withoutFiles(
        Envelope.builder(EventType.TABLE_DISCOVERED, position.uuid(), position.metadataLocation())
            .reason(Reason.START)
            .changedAtMs(observedAtMs)
            .observedAtMs(observedAtMs)
            .build(),
        Details.NONE
            .withMetadata(former.description())
            .withRefs(branches)
            .withSnapshotIds(former.known().ids())
            .withRenamedFrom(renamedFrom));
  }

  /** The state of any log that has told all of this version, but for the totals. */
  public TableState stateAt(TableVersion version) {
    List<RefState> refs =
        version.refs().values().stream()
            .map(
                head ->
                    RefState.of(head.ref(), head.snapshot().pointer(), follows(head.ref()), null))
            .toList();
    List<Long> snapshots = List.copyOf(version.snapshots().keySet());
    long atMs = version.lastUpdatedMs();
    return TableState.UNSEEN
        .apply(discovery(version, Reason.CHANGES_ONLY, refs, snapshots, atMs, atMs).toEvent())
        .identifiedBy(version);
  }

  private boolean follows(Ref ref) {
    return ref.type() == RefType.BRANCH && isFollowed.test(ref.name());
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
                .withRestoreHints(version.hintsWithDroppedColumns())
                .withRefs(refs)
                .withSnapshotIds(skipped));
    boolean nothingFollows =
        reason != Reason.START
            && skipped.size() == version.snapshots().size()
            && refs.size() == version.refs().size();
    return nothingFollows ? step.endingVersion() : step;
  }
}
