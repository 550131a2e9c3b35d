package io.snapfeed.views;

import io.snapfeed.event.EventType;
import io.snapfeed.event.FormerName;
import io.snapfeed.event.Reason;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows a table from name to name. Each list of stays has the newest first. */
public record Renames(History history) {
  /** No walk is longer, so that a forged circle of renames ends. */
  private static final int MAX_STAYS = 200;

  /** The stay that a record belongs to. */
  public Stay stayAt(String table, long sequence) {
    Origin origin = history.originAt(table, sequence).orElse(new Origin(0, null));
    FormerName former = origin.renamedFrom();
    return new Stay(
        table,
        origin.sequence(),
        history
            .originAfter(table, sequence)
            .map(next -> next.sequence() - 1)
            .orElse(Long.MAX_VALUE),
        former != null && history.shows(former.table()) ? former : null);
  }

  /** The stay that ended at this drop, and those before it; none if there is no drop. */
  public List<Stay> before(@Nullable FormerName drop) {
    List<Stay> stays = new ArrayList<>();
    for (FormerName left = drop; left != null && stays.size() < MAX_STAYS; ) {
      Stay stay = stayAt(left.table(), left.sequence()).until(left.sequence());
      stays.add(stay);
      left = stay.renamedFrom();
    }
    return stays;
  }

  /** Whether an event describes its snapshot for the first time under any of the table's names. */
  public boolean isFirstSight(HistoryEntry entry) {
    CommitRecord event = entry.commit();
    if (entry.snapshot() != null && arrivesFromHiddenName(event)) {
      // A table that only comes back has shown the snapshot under this name before.
      long arrival = stayAt(event.table(), event.sequence()).firstSequence();
      return history
          .snapshot(event.table(), entry.snapshot().snapshotId())
          .map(known -> known.sequence() >= arrival)
          .orElse(true);
    } else if (!entry.firstSight()
        || event.type() == EventType.SNAPSHOT_COMMITTED
        || event.snapshotId() == null) {
      return entry.firstSight();
    }
    // The fold may have taken this name's records before those of the earlier one.
    FormerName former = stayAt(event.table(), event.sequence()).renamedFrom();
    return snapshot(before(former), event.snapshotId()).isEmpty();
  }

  /** Whether a later snapshot has taken the id of this event's. */
  public boolean isIdReused(CommitRecord event, long snapshotId) {
    return history
        .snapshot(event.table(), snapshotId)
        .filter(known -> known.sequence() > event.sequence())
        .filter(known -> !cameWithRename(event.table(), known))
        .isPresent();
  }

  /** The event with its snapshot's totals, also where only a later baseline has counted them. */
  public CommitRecord withKnownTotals(CommitRecord event) {
    Long id = event.snapshotId();
    if (event.totals() != null || event.aborted() || id == null || isIdReused(event, id)) {
      return event;
    }
    return snapshotOf(event, id).map(KnownSnapshot::totals).map(event::withTotals).orElse(event);
  }

  /** Whether a table brought the snapshot with it from another name, shown or not. */
  private boolean cameWithRename(String table, KnownSnapshot snapshot) {
    return history
        .originAt(table, snapshot.sequence())
        .filter(origin -> origin.renamedFrom() != null && origin.sequence() == snapshot.sequence())
        .isPresent();
  }

  /**
   * All that is known of an event's snapshot, under the names that the table had before and since.
   */
  public Optional<KnownSnapshot> snapshotOf(CommitRecord event, long snapshotId) {
    Stay own = stayAt(event.table(), event.sequence());
    List<Stay> stays = new ArrayList<>(before(own.renamedFrom()));
    long from = event.sequence();
    for (Stay stay = own; stay != null && stays.size() < 2 * MAX_STAYS; ) {
      stays.add(0, stay);
      stay =
          history
              .lastDeparture(stay.table(), from, stay.lastSequence())
              .map(departure -> stayAt(departure.table(), departure.sequence()))
              .orElse(null);
      from = stay == null ? 0 : stay.firstSequence();
    }
    return snapshot(stays, snapshotId);
  }

  /** Whether this is the baseline with which a table comes from a name that is not shown. */
  private boolean arrivesFromHiddenName(CommitRecord event) {
    return event.type() == EventType.TABLE_BASELINE
        && event.reason() == Reason.START
        && history
            .originAt(event.table(), event.sequence())
            .map(Origin::renamedFrom)
            .filter(former -> !history.shows(former.table()))
            .isPresent();
  }

  /** All that these stays of one table have learned about a snapshot. */
  Optional<KnownSnapshot> snapshot(List<Stay> stays, long snapshotId) {
    Map<String, Optional<KnownSnapshot>> byName = new HashMap<>();
    return stays.stream()
        .flatMap(
            stay ->
                byName
                    .computeIfAbsent(stay.table(), table -> history.snapshot(table, snapshotId))
                    .filter(known -> stay.holds(known.lastSequence()))
                    .stream())
        .reduce(KnownSnapshot::completedBy);
  }
}
