package io.snapfeed.history;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The steps planned so far for one version, and the state that they lead to. */
final class Plan {
  private final TableVersion version;
  private final Map<Long, SnapshotPointer> unreadable;
  private final long observedAtMs;
  private final List<Step> steps = new ArrayList<>();
  private TableState state;

  Plan(
      TableState state,
      TableVersion version,
      Map<Long, SnapshotPointer> unreadable,
      long observedAtMs) {
    this.state = state;
    this.version = version;
    this.unreadable = unreadable;
    this.observedAtMs = observedAtMs;
  }

  TableState state() {
    return state;
  }

  TableVersion version() {
    return version;
  }

  boolean isEmpty() {
    return steps.isEmpty();
  }

  /** Whether the snapshot's files can be listed, as far as is known. True for no snapshot. */
  boolean canRead(@Nullable SnapshotPointer snapshot) {
    return snapshot == null || !snapshot.sameAs(unreadable.get(snapshot.snapshotId()));
  }

  Envelope.Builder envelope(EventType type) {
    return Envelope.builder(type, version.uuid(), version.location())
        .changedAtMs(version.lastUpdatedMs())
        .observedAtMs(observedAtMs);
  }

  /** The details of an event about a snapshot, with its schema unless that is the current one. */
  Details detailsOf(@Nullable SnapshotPointer pointer) {
    if (pointer == null || !version.holds(pointer)) {
      return Details.NONE;
    }
    SnapshotInfo snapshot = requireNonNull(version.snapshots().get(pointer.snapshotId()));
    Integer schemaId = snapshot.schemaId();
    return Details.NONE.withSnapshot(
        schemaId == null || schemaId == version.description().schema().schemaId()
            ? snapshot
            : snapshot.with(snapshot.summary(), List.of(), version.schemas().get(schemaId)));
  }

  void add(Envelope.Builder envelope, Details details, @Nullable SnapshotPair pair) {
    Envelope built = envelope.build();
    Step step = new Step(built, details.withRestoreHints(hintsFor(built, details)), pair, false);
    steps.add(step);
    state = state.apply(step.toEvent());
  }

  /**
   * Adds an event that takes a followed branch from where it stands to the target, or removes it if
   * that is null.
   */
  void addMove(
      Envelope.Builder envelope, Ref branch, @Nullable SnapshotPointer target, Details details) {
    SnapshotPointer from = state.standing(branch.name());
    if (canMeasureFrom(branch.name())) {
      add(
          envelope.ref(branch).followed(true).snapshotId(idOf(target)).baseSnapshotId(idOf(from)),
          details,
          new SnapshotPair(from, target));
    } else {
      addInventory(envelope.ref(branch).followed(true), target, details);
    }
  }

  /** Adds an event that lists all that the target holds. */
  void addInventory(Envelope.Builder envelope, @Nullable SnapshotPointer target, Details details) {
    add(
        envelope.snapshotId(idOf(target)).baseSnapshotId(null).reset(true),
        details,
        new SnapshotPair(null, target));
  }

  /** Whether a move of the branch can be told as a difference. */
  boolean canMeasureFrom(String branch) {
    return state.holdsFilesOf(branch) && canRead(state.standing(branch));
  }

  List<Step> steps(boolean endsVersion) {
    if (endsVersion && !steps.isEmpty()) {
      steps.add(steps.remove(steps.size() - 1).endingVersion());
    }
    return steps;
  }

  /** A baseline is given its description once its files are read. */
  private @Nullable RestoreHints hintsFor(Envelope envelope, Details details) {
    if (details.metadata() != null || envelope.type() == EventType.TABLE_BASELINE) {
      return version.hintsWithDroppedColumns();
    }
    return details.snapshot() == null ? null : version.hints();
  }

  static @Nullable Long idOf(@Nullable SnapshotPointer snapshot) {
    return snapshot == null ? null : snapshot.snapshotId();
  }

  static boolean same(@Nullable SnapshotPointer first, @Nullable SnapshotPointer second) {
    return first == null ? second == null : first.sameAs(second);
  }
}
