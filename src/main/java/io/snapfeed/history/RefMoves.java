package io.snapfeed.history;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Change;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Plans the {@code ref.updated} events that take a ref to a snapshot that the log knows. */
final class RefMoves {
  private final Plan plan;
  private final TableVersion version;

  RefMoves(Plan plan) {
    this.plan = plan;
    this.version = plan.version();
  }

  /**
   * Takes a followed branch to a readable target: snapshot by snapshot if that is ahead, or else in
   * one event.
   */
  void moveBranch(Ref branch, SnapshotPointer target, long movedAtMs) {
    SnapshotPointer from = plan.state().standing(branch.name());
    Optional<List<SnapshotInfo>> crossed = fastForward(branch.name(), from, target);
    if (crossed.isEmpty()) {
      plan.addMove(
          moved(movedAtMs).change(kindOf(from, target)).dataChanged(!target.sameAs(from)),
          branch,
          target,
          plan.detailsOf(target));
      return;
    }
    for (SnapshotInfo snapshot : crossed.get()) {
      plan.addMove(
          moved(movedAtMs).change(Operations.changeOf(snapshot)),
          branch,
          snapshot.pointer(),
          plan.detailsOf(snapshot.pointer()));
    }
  }

  /** Main goes only when the table is replaced by an empty one. */
  void removeBranch(Ref branch) {
    Change change = branch.name().equals(Ref.MAIN) ? Change.TABLE_REPLACED : Change.JUMP;
    plan.addMove(
        moved(version.lastUpdatedMs()).change(change).dataChanged(true),
        branch,
        null,
        Details.NONE);
  }

  /** Moves, creates or removes a ref whose files are not listed. */
  void moveUnfollowed(Ref ref, @Nullable SnapshotPointer target) {
    SnapshotPointer from = plan.state().standing(ref.name());
    plan.add(
        moved(version.lastUpdatedMs())
            .ref(ref)
            .snapshotId(Plan.idOf(target))
            .baseSnapshotId(Plan.idOf(from))
            .change(from == null || target == null ? null : kindOf(from, target))
            .dataChanged(!Plan.same(from, target)),
        plan.detailsOf(target),
        null);
  }

  private Optional<List<SnapshotInfo>> fastForward(
      String branch, @Nullable SnapshotPointer from, SnapshotPointer target) {
    // A branch that is created at a long history does not relive it; main's first move does publish
    // it.
    boolean starts = from != null || (branch.equals(Ref.MAIN) && version.snapshotLog().size() <= 1);
    boolean idWasReused =
        from != null && version.snapshots().containsKey(from.snapshotId()) && !version.holds(from);
    if (!starts
        || idWasReused
        || target.sameAs(from)
        || !version.holds(target)
        || !plan.canMeasureFrom(branch)) {
      return Optional.empty();
    }
    return Ancestry.line(
            version, Plan.idOf(from), requireNonNull(version.snapshots().get(target.snapshotId())))
        .filter(line -> line.stream().allMatch(snapshot -> plan.canRead(snapshot.pointer())));
  }

  /** Null if the ref stays where it is, and only its retention changes. */
  private @Nullable Change kindOf(@Nullable SnapshotPointer from, SnapshotPointer target) {
    if (target.sameAs(from)) {
      return null;
    }
    return from != null && Ancestry.descends(version, from, target.snapshotId())
        ? Change.ROLLBACK
        : Change.JUMP;
  }

  private Envelope.Builder moved(long atMs) {
    return plan.envelope(EventType.REF_UPDATED).changedAtMs(atMs);
  }
}
