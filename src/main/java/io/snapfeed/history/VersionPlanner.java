package io.snapfeed.history;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Change;
import io.snapfeed.event.Details;
import io.snapfeed.event.EventType;
import io.snapfeed.event.MetadataChanges;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RefType;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableDescription;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Plans one version, in the order that the event reference gives. */
final class VersionPlanner {
  private final TableState before;
  private final TableVersion version;
  private final Predicate<String> isFollowed;
  private final Plan plan;
  private final KnownSnapshots.Index known;
  private final NewSnapshots fresh;
  private final List<SnapshotInfo> commits;
  private final MainLog mainLog;

  VersionPlanner(Plan plan, Predicate<String> isFollowed) {
    this.plan = plan;
    this.before = plan.state();
    this.version = plan.version();
    this.isFollowed = isFollowed;
    this.known = before.known().index();
    this.fresh = new NewSnapshots(version, this::isKnown, isFollowed);
    this.commits = fresh.inCommitOrder();
    this.mainLog = new MainLog(version, fresh::contains);
  }

  List<Step> plan(Hole hole) {
    // A first baseline moves the position past the hole, so a crash after it would lose a gap that
    // the discovery has not foretold. The gap's own baselines then take its place.
    if (hole.isEmpty() || before.baselines().owesGap()) {
      startBranches();
    }
    nameGap(hole);
    changeMetadata();
    announceSnapshots();
    updateRefs();
    expireSnapshots();
    followedBranches().forEach(this::repair);

    boolean ends = followedBranches().stream().allMatch(branch -> isRight(plan.state(), branch));
    if (plan.isEmpty()
        && (isNewVersion()
            || (ends && !before.position().finished())
            || before.presence() == Presence.UNWATCHED)) {
      addMetadataChange(MetadataChanges.NONE);
    }
    return plan.steps(ends);
  }

  private boolean isKnown(SnapshotInfo snapshot) {
    return known.has(snapshot)
        || (version.previousVersions().isEmpty()
            && !known.hasId(snapshot.snapshotId())
            && before.hasDeparted(snapshot));
  }

  private boolean isNewVersion() {
    return !TableVersion.sameFile(before.position().metadataLocation(), version.location());
  }

  private void nameGap(Hole found) {
    Hole hole = found;
    List<Long> unseenParents =
        commits.stream()
            .map(SnapshotInfo::parentSnapshotId)
            .filter(
                id ->
                    id != null
                        && !version.snapshots().containsKey(id)
                        && !known.hasId(id)
                        && !before.hasDeparted(id))
            .distinct()
            .toList();
    // Where a catalog keeps no metadata log, only its snapshots can show a missed version.
    if (!hole.isEmpty()
        || before.baselines().owesGap()
        || (isNewVersion()
            && version.previousVersions().isEmpty()
            && (!unseenParents.isEmpty() || skipsASequenceNumber()))) {
      hole = hole.plus(Reason.VERSIONS_GONE, List.of(), unseenParents);
    }
    List<Long> lost = lostSnapshots();
    if (!lost.isEmpty()) {
      hole = hole.plus(Reason.SNAPSHOTS_GONE, List.of(), lost);
    }
    if (!hole.isEmpty()) {
      boolean atBeginning =
          !isNewVersion() && !before.position().finished() && known.fingerprints().isEmpty();
      plan.add(
          plan.envelope(EventType.HISTORY_GAP).reason(hole.reason()),
          hole.toDetails(atBeginning ? null : before.position()),
          null);
    }
  }

  private boolean skipsASequenceNumber() {
    Long highest = before.position().highestSequenceNumber();
    return highest != null
        && version.showsOnlyItsHead()
        && commits.stream().anyMatch(snapshot -> snapshot.sequenceNumber() > highest + 1);
  }

  /** The unreadable snapshots that the log would have had to tell of. */
  private List<Long> lostSnapshots() {
    Stream<SnapshotInfo> outOfReach =
        before.baselines().inGap()
            ? Stream.empty()
            : followedBranches().stream()
                .filter(branch -> !isRight(plan.state(), branch))
                .map(version::head)
                .filter(Objects::nonNull);
    return Stream.concat(commits.stream(), outOfReach)
        .filter(snapshot -> !plan.canRead(snapshot.pointer()))
        .map(SnapshotInfo::snapshotId)
        .distinct()
        .toList();
  }

  /**
   * The first baseline is of where the discovery put a branch, which may be before the version's
   * newest snapshots.
   */
  private void startBranches() {
    for (String branch : followedBranches()) {
      SnapshotPointer start = plan.state().standing(branch);
      if (plan.state().baselines().due().get(branch) == Reason.START && plan.canRead(start)) {
        addBaseline(branch, start, Reason.START, before.position().changedAtMs());
      }
    }
  }

  private void changeMetadata() {
    TableDescription description = requireNonNull(before.description());
    if (!description.equals(version.description())) {
      MetadataChanges changes = MetadataChanges.between(description, version.description());
      if (!changes.aspects().isEmpty()) {
        addMetadataChange(changes);
      }
    }
  }

  private void announceSnapshots() {
    boolean unseenExpiry = !before.position().finished() || plan.state().baselines().inGap();
    Commits announcer =
        new Commits(
            plan,
            fresh::contains,
            mainLog,
            isFollowed,
            unseenExpiry || (!commits.isEmpty() && !expired(known).isEmpty()));
    for (SnapshotInfo snapshot : commits) {
      String branch = fresh.branchOf(snapshot);
      if (plan.canRead(snapshot.pointer())) {
        RefState taken = branch == null ? null : plan.state().refs().get(branch);
        if (taken != null && taken.type() == RefType.TAG) {
          remove(taken);
        }
        announcer.announce(snapshot, branch);
      }
    }
  }

  private void updateRefs() {
    for (RefState ref : List.copyOf(plan.state().refs().values())) {
      TableVersion.Head head = version.refs().get(ref.name());
      if (head == null || head.ref().type() != ref.type()) {
        remove(ref);
      }
    }
    version.refs().values().stream()
        .sorted(Comparator.comparing(head -> !head.ref().name().equals(Ref.MAIN)))
        .forEach(this::update);
  }

  private void remove(RefState ref) {
    if (follows(ref.ref())) {
      new RefMoves(plan).removeBranch(ref.ref());
    } else {
      new RefMoves(plan).moveUnfollowed(ref.ref(), null);
    }
  }

  private void update(TableVersion.Head head) {
    Ref ref = head.ref();
    SnapshotPointer target = head.snapshot().pointer();
    RefState now = plan.state().refs().get(ref.name());
    if (now != null && now.ref().equals(ref) && target.sameAs(now.snapshot())) {
      return;
    }
    if (!follows(ref)) {
      new RefMoves(plan).moveUnfollowed(ref, target);
      return;
    }
    boolean baselineMovesIt =
        !plan.canMeasureFrom(ref.name()) && baselineReason(ref.name()) != null;
    if (plan.canRead(target) && !baselineMovesIt) {
      boolean mainMoves =
          ref.name().equals(Ref.MAIN) && !target.sameAs(plan.state().standing(Ref.MAIN));
      long loggedAtMs = mainLog.lastArrivalAt(target.snapshotId()).orElse(Long.MIN_VALUE);
      // Some writers log a move with the snapshot's own time.
      boolean logged = mainMoves && loggedAtMs > head.snapshot().timestampMs();
      new RefMoves(plan).moveBranch(ref, target, logged ? loggedAtMs : version.lastUpdatedMs());
    }
  }

  private void expireSnapshots() {
    List<Long> expired =
        expired(plan.state().baselines().inGap() ? plan.state().known().index() : known);
    if (!expired.isEmpty()) {
      plan.add(
          plan.envelope(EventType.SNAPSHOTS_EXPIRED), Details.NONE.withSnapshotIds(expired), null);
    }
  }

  private List<Long> expired(KnownSnapshots.Index among) {
    return among.fingerprints().keySet().stream()
        .filter(id -> !version.snapshots().containsKey(id))
        .toList();
  }

  private void repair(String branch) {
    Reason reason = baselineReason(branch);
    if (reason != null && plan.canRead(target(branch))) {
      addBaseline(branch, target(branch), reason, version.lastUpdatedMs());
    }
  }

  private @Nullable Reason baselineReason(String branch) {
    Reason due = plan.state().baselines().due().get(branch);
    return due == null && !plan.state().holdsFilesOf(branch) ? Reason.START : due;
  }

  private void addBaseline(
      String branch, @Nullable SnapshotPointer target, Reason reason, long changedAtMs) {
    TableVersion.Head head = version.refs().get(branch);
    boolean repeats =
        plan.state().holdsFilesOf(branch) && Plan.same(plan.state().standing(branch), target);
    plan.addInventory(
        plan.envelope(EventType.TABLE_BASELINE)
            .reason(reason)
            .changedAtMs(changedAtMs)
            .ref(head == null ? Ref.branch(branch) : head.ref())
            .followed(true)
            .change(Change.BASELINE)
            .dataChanged(!repeats),
        target,
        plan.detailsOf(target));
  }

  private void addMetadataChange(MetadataChanges changes) {
    plan.add(
        plan.envelope(EventType.METADATA_CHANGED),
        Details.NONE.withMetadata(version.description()).withChanges(changes),
        null);
  }

  /** Whether a consumer's files for the branch are this version's. */
  private boolean isRight(TableState state, String branch) {
    return state.holdsFilesOf(branch)
        && !state.baselines().needs(branch)
        && Plan.same(state.standing(branch), target(branch));
  }

  private @Nullable SnapshotPointer target(String branch) {
    TableVersion.Head head = version.refs().get(branch);
    return head == null || head.ref().type() != RefType.BRANCH ? null : head.snapshot().pointer();
  }

  private boolean follows(Ref ref) {
    return ref.type() == RefType.BRANCH && isFollowed.test(ref.name());
  }

  /**
   * Main first, whether or not it exists. A branch that owes a baseline gets it even if it has
   * since gone.
   */
  private Set<String> followedBranches() {
    Set<String> branches = new LinkedHashSet<>(List.of(Ref.MAIN));
    version.refs().values().stream()
        .map(TableVersion.Head::ref)
        .filter(this::follows)
        .forEach(ref -> branches.add(ref.name()));
    branches.addAll(plan.state().baselines().due().keySet());
    return branches;
  }
}
