package io.snapfeed.views;

import io.snapfeed.event.Change;
import io.snapfeed.event.ColumnChange;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.Totals;
import io.snapfeed.views.KnownSnapshot.Standing;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps track of what became of a table's snapshots, which Iceberg itself forgets. */
record SnapshotFates(FoldState foldState) {
  /** A walk ends here, so that a huge or circular ancestry cannot outlast a transaction. */
  private static final int MAX_WALK = 20_000;

  /**
   * Applies an event that was not aborted, and returns whether it describes its snapshot for the
   * first time.
   */
  boolean apply(Event event, long sequence, long discoveredSequence) {
    Envelope envelope = event.envelope();
    SnapshotInfo snapshot = event.details().snapshot();
    if (event.details().metadata() != null) {
      foldState.put(event.details().metadata().schema());
    }
    boolean firstSight = snapshot != null && learn(snapshot, event, sequence, discoveredSequence);
    if (envelope.type() == EventType.SNAPSHOTS_EXPIRED) {
      for (long id : event.details().snapshotIds()) {
        foldState
            .snapshot(id)
            .ifPresent(known -> foldState.put(known.expiredAt(envelope.changedAtMs())));
      }
    }
    if (envelope.movesMain()) {
      abandoned(envelope).forEach(known -> foldState.put(known.withStanding(Standing.ROLLED_BACK)));
    }
    if (envelope.ref() != null) {
      ancestry(envelope.snapshotId())
          .takeWhile(
              known ->
                  known.standing() == Standing.STAGED
                      || (known.standing() == Standing.ROLLED_BACK && envelope.movesMain()))
          .forEach(known -> foldState.put(known.withStanding(Standing.COMMITTED)));
    }
    return firstSight;
  }

  Optional<Totals> totals(@Nullable Long snapshotId) {
    return foldState.snapshot(snapshotId).map(KnownSnapshot::totals);
  }

  /** How the schema of one snapshot differs from that of another, if it does. */
  Optional<SchemaChange> schemaChange(@Nullable Long fromSnapshotId, SnapshotInfo to) {
    Integer fromId = foldState.snapshot(fromSnapshotId).map(KnownSnapshot::schemaId).orElse(null);
    Integer toId = to.schemaId();
    if (fromId == null || toId == null || fromId.equals(toId)) {
      return Optional.empty();
    }
    Optional<List<ColumnChange>> columns =
        foldState
            .schema(fromId)
            .flatMap(
                before -> foldState.schema(toId).map(after -> ColumnChange.between(before, after)));
    return Optional.of(
        new SchemaChange(fromId, toId, columns.isPresent(), columns.orElse(List.of())));
  }

  private boolean learn(
      SnapshotInfo snapshot, Event event, long sequence, long discoveredSequence) {
    if (snapshot.schema() != null) {
      foldState.put(snapshot.schema());
    }
    Totals totals = event.tally().totals();
    // A commit is always news, since some writers use an id again.
    boolean committed = event.envelope().type() == EventType.SNAPSHOT_COMMITTED;
    KnownSnapshot known = committed ? null : foldState.snapshot(snapshot.snapshotId()).orElse(null);
    if (known != null && known.sequence() >= discoveredSequence) {
      if (known.totals() == null && totals != null) {
        foldState.put(known.withTotals(totals));
      }
      return false;
    }
    Standing standing = event.envelope().ref() == null ? Standing.STAGED : Standing.COMMITTED;
    foldState.put(
        new KnownSnapshot(
            snapshot.snapshotId(),
            sequence,
            snapshot.parentSnapshotId(),
            snapshot.schemaId(),
            totals,
            standing,
            null,
            null));
    cherryPickedFrom(snapshot)
        .ifPresent(source -> foldState.put(source.publishedAs(snapshot.snapshotId())));
    return true;
  }

  private Optional<KnownSnapshot> cherryPickedFrom(SnapshotInfo snapshot) {
    try {
      return foldState.snapshot(Long.parseLong(snapshot.summary().get("source-snapshot-id")));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  /** The snapshots that a move of main is known to leave behind. */
  private List<KnownSnapshot> abandoned(Envelope move) {
    Set<Long> kept = new HashSet<>();
    if (move.change() == Change.JUMP) {
      ancestry(move.snapshotId())
          .forEach(
              known -> {
                kept.add(known.snapshotId());
                Optional.ofNullable(known.parentSnapshotId()).ifPresent(kept::add);
              });
    } else if (move.change() == Change.ROLLBACK) {
      kept.add(move.snapshotId());
    } else {
      return List.of();
    }
    List<KnownSnapshot> left =
        ancestry(move.baseSnapshotId())
            .takeWhile(known -> !kept.contains(known.snapshotId()))
            .toList();
    // Without a common ancestor, a jump may just as well be a move forward over a gap.
    boolean certain =
        move.change() == Change.ROLLBACK
            || left.stream().map(KnownSnapshot::parentSnapshotId).anyMatch(kept::contains);
    return certain ? left : List.of();
  }

  /** A snapshot and its ancestors, as far as the log describes them. */
  private Stream<KnownSnapshot> ancestry(@Nullable Long snapshotId) {
    return Stream.iterate(
            foldState.snapshot(snapshotId),
            Optional::isPresent,
            child -> foldState.snapshot(child.orElseThrow().parentSnapshotId()))
        .map(Optional::orElseThrow)
        .limit(MAX_WALK);
  }
}
