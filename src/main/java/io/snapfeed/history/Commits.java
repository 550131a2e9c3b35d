package io.snapfeed.history;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Change;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Plans the {@code snapshot.committed} event of each new snapshot. */
final class Commits {
  private final Plan plan;
  private final TableVersion version;
  private final MainLog mainLog;
  private final Predicate<String> isFollowed;
  private final boolean parentsMayBeErased;
  private final LongPredicate isNew;
  private final Set<Long> announced = new HashSet<>();

  /** PyIceberg's expiry erases the survivors' parent ids, so "no parent" may then be untrue. */
  Commits(
      Plan plan,
      LongPredicate isNew,
      MainLog mainLog,
      Predicate<String> isFollowed,
      boolean parentsMayBeErased) {
    this.plan = plan;
    this.isNew = isNew;
    this.version = plan.version();
    this.mainLog = mainLog;
    this.isFollowed = isFollowed;
    this.parentsMayBeErased = parentsMayBeErased;
  }

  /** Announces a readable snapshot that landed on this branch, or was staged if that is null. */
  void announce(SnapshotInfo snapshot, @Nullable String branch) {
    TableVersion.Head head = branch == null ? null : version.refs().get(branch);
    Ref ref = head != null ? head.ref() : branch == null ? null : Ref.branch(branch);
    Envelope.Builder envelope =
        plan.envelope(EventType.SNAPSHOT_COMMITTED)
            .ref(ref)
            .change(Operations.changeOf(snapshot))
            .dataChanged(true)
            .changedAtMs(
                Ref.MAIN.equals(branch) ? mainLog.arrivalAt(snapshot) : snapshot.timestampMs());
    if (ref != null && isFollowed.test(ref.name())) {
      onFollowedBranch(envelope.followed(true), snapshot, ref);
    } else {
      againstParent(envelope, snapshot);
    }
    announced.add(snapshot.snapshotId());
  }

  private void onFollowedBranch(Envelope.Builder envelope, SnapshotInfo snapshot, Ref branch) {
    SnapshotPointer standing = plan.state().standing(branch.name());
    SnapshotPointer parent = parentOf(snapshot);
    if (snapshot.parentSnapshotId() == null
        && (!seemsToHaveHadParent(snapshot) || isNextAfter(standing, snapshot))) {
      // Some writers never name a parent. Where the files can be compared, they have the last word.
      boolean mayReplace =
          standing != null && (plan.canMeasureFrom(branch.name()) || !claimsOlderFiles(snapshot));
      plan.addMove(
          mayReplace ? envelope.change(Change.TABLE_REPLACED) : envelope,
          branch,
          snapshot.pointer(),
          details(snapshot));
    } else if (standing != null
        && version.showsOnlyItsHead()
        && !plan.state().baselines().inGap()) {
      // With no commit missed, an inventory would repeat the whole table each time.
      plan.addMove(envelope, branch, snapshot.pointer(), details(snapshot));
    } else if (parent == null || !plan.canRead(parent)) {
      boolean sameRows =
          Operations.changeOf(snapshot) == Change.COMPACTION
              && parent != null
              && parent.sameAs(standing)
              && plan.state().holdsFilesOf(branch.name());
      plan.addInventory(
          envelope.dataChanged(!sameRows), snapshot.pointer(), plan.detailsOf(snapshot.pointer()));
    } else {
      if (!parent.sameAs(standing)) {
        long movedAtMs =
            branch.name().equals(Ref.MAIN)
                ? mainLog.arrivalAtParentOf(snapshot)
                : snapshot.timestampMs();
        new RefMoves(plan).moveBranch(branch, parent, movedAtMs);
      }
      plan.addMove(envelope, branch, snapshot.pointer(), details(snapshot));
    }
  }

  private void againstParent(Envelope.Builder envelope, SnapshotInfo snapshot) {
    SnapshotPointer parent = parentOf(snapshot);
    if (snapshot.parentSnapshotId() == null
        ? parentsMayBeErased
        : parent == null || !plan.canRead(parent)) {
      plan.addInventory(envelope, snapshot.pointer(), plan.detailsOf(snapshot.pointer()));
    } else {
      plan.add(
          envelope.snapshotId(snapshot.snapshotId()).baseSnapshotId(Plan.idOf(parent)),
          details(snapshot),
          new SnapshotPair(parent, snapshot.pointer()));
    }
  }

  private @Nullable SnapshotPointer parentOf(SnapshotInfo snapshot) {
    Long parentId = snapshot.parentSnapshotId();
    // Parents come first, so one that is still to come is lost or part of a cycle.
    if (parentId == null || (isNew.test(parentId) && !announced.contains(parentId))) {
      return null;
    }
    SnapshotInfo parent = version.parentOf(snapshot);
    return parent != null ? parent.pointer() : plan.state().pointerTo(parentId);
  }

  /** The summary only chooses between two correct forms: a reset, or {@code table_replaced}. */
  private boolean seemsToHaveHadParent(SnapshotInfo snapshot) {
    return parentsMayBeErased && claimsOlderFiles(snapshot);
  }

  /** Whether their sequence numbers leave no room for a commit between the two. */
  private boolean isNextAfter(@Nullable SnapshotPointer earlier, SnapshotInfo snapshot) {
    return earlier != null
        && version.holds(earlier)
        && requireNonNull(version.snapshots().get(earlier.snapshotId())).sequenceNumber() + 1
            == snapshot.sequenceNumber();
  }

  private static boolean claimsOlderFiles(SnapshotInfo snapshot) {
    Map<String, String> summary = snapshot.summary();
    return summary.containsKey("total-data-files")
        && !summary.getOrDefault("added-data-files", "0").equals(summary.get("total-data-files"));
  }

  /** An old schema is told once, with the first snapshot of a line that uses it. */
  private Details details(SnapshotInfo snapshot) {
    SnapshotInfo parent = version.parentOf(snapshot);
    return parent != null && Objects.equals(parent.schemaId(), snapshot.schemaId())
        ? Details.NONE.withSnapshot(snapshot)
        : plan.detailsOf(snapshot.pointer());
  }
}
