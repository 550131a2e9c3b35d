package io.snapfeed.rows.stage;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Change;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FormerName;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.kafka.follow.TableEvent;
import io.snapfeed.log.RefFold;
import org.jspecify.annotations.Nullable;

/**
 * What a table's events have said so far, but for its description.
 *
 * @param formerName the name that it was renamed from
 * @param sequence of the last event
 * @param main null for a table without a snapshot
 * @param mainAtMs when that snapshot was made
 * @param commits how many have ended since the discovery
 * @param owed what has happened since the last row commit
 */
@StoredFormat
record LoggedTable(
    Phase phase,
    Arrival arrival,
    @Nullable String formerName,
    @Nullable String uuid,
    String metadataLocation,
    long sequence,
    long changedAtMs,
    long observedAtMs,
    @Nullable SnapshotPointer main,
    boolean knowsMain,
    long mainAtMs,
    long commits,
    Owed owed) {

  static final LoggedTable UNSEEN =
      new LoggedTable(
          Phase.UNKNOWN, Arrival.FOUND, null, null, "", 0, 0, 0, null, false, 0, 0, Owed.NOTHING);

  @StoredFormat
  enum Phase {
    /** The log's start is gone, or records are, and no baseline has followed yet. */
    UNKNOWN,
    INSIDE_COMMIT,
    END_OF_COMMIT,
    DROPPED
  }

  /** How the table came into the log. */
  @StoredFormat
  enum Arrival {
    /** With its whole history. */
    CREATED,
    RENAMED,
    FOUND
  }

  /**
   * @param change that of the events on main, or an overwrite if they differ; null without any
   * @param dataChanged false if they all claim to have left the rows alone
   * @param sinceMs when the feed saw the first of these commits
   */
  @StoredFormat
  record Owed(@Nullable Change change, boolean dataChanged, long commits, long sinceMs) {
    static final Owed NOTHING = new Owed(null, false, 0, 0);

    boolean onlyCompacts() {
      return change == Change.COMPACTION && !dataChanged;
    }

    private Owed plus(Event event, boolean followsHole) {
      Envelope envelope = event.envelope();
      boolean restates = envelope.type() == EventType.TABLE_BASELINE && !envelope.dataChanged();
      Change own =
          followsHole
              ? Change.OVERWRITE
              : envelope.movesMain() && !restates ? envelope.change() : null;
      return new Owed(
          own == null || own == change ? change : change == null ? own : Change.OVERWRITE,
          dataChanged || followsHole || (envelope.movesMain() && envelope.dataChanged()),
          commits + (event.endOfCommit() ? 1 : 0),
          commits == 0 ? envelope.observedAtMs() : sinceMs);
    }
  }

  /** The state after an event. */
  LoggedTable after(TableEvent next) {
    Event event = next.event();
    Envelope envelope = event.envelope();
    boolean restatesAll = RefFold.restatesAll(envelope.type()) && !event.aborted();
    boolean isDiscovery = envelope.type() == EventType.TABLE_DISCOVERED;
    SnapshotPointer pointer = restatesAll ? listedMain(event.details()) : main;
    boolean isKnown = restatesAll || knowsMain;
    long madeAtMs = isDiscovery ? envelope.changedAtMs() : mainAtMs;
    if (envelope.movesMain() && !event.aborted()) {
      SnapshotInfo snapshot = event.details().snapshot();
      Long id = envelope.snapshotId();
      if (id == null || snapshot != null) {
        pointer = id == null || snapshot == null ? null : snapshot.pointer();
        madeAtMs = snapshot == null ? envelope.changedAtMs() : snapshot.timestampMs();
        isKnown = true;
      } else {
        // A snapshot that has left the metadata is only named.
        isKnown &= pointer != null && pointer.snapshotId() == id;
      }
    }
    return new LoggedTable(
        phaseAfter(next, restatesAll),
        isDiscovery ? arrivalOf(event) : next.followsHole() ? Arrival.FOUND : arrival,
        isDiscovery ? formerNameOf(event) : formerName,
        envelope.tableUuid(),
        envelope.metadataLocation(),
        next.sequence(),
        envelope.changedAtMs(),
        envelope.observedAtMs(),
        pointer,
        isKnown,
        madeAtMs,
        (isDiscovery ? 0 : commits) + (event.endOfCommit() ? 1 : 0),
        owed.plus(event, next.followsHole()));
  }

  LoggedTable settled() {
    return new LoggedTable(
        phase,
        arrival,
        formerName,
        uuid,
        metadataLocation,
        sequence,
        changedAtMs,
        observedAtMs,
        main,
        knowsMain,
        mainAtMs,
        commits,
        Owed.NOTHING);
  }

  /** Whether this is the first commit of a table whose whole history the log has. */
  boolean beginsTable() {
    return arrival == Arrival.CREATED && commits == 1;
  }

  boolean endsCommit() {
    return phase == Phase.DROPPED || (phase == Phase.END_OF_COMMIT && knowsMain);
  }

  @Nullable Long snapshotId() {
    return main == null ? null : main.snapshotId();
  }

  private Phase phaseAfter(TableEvent next, boolean restatesAll) {
    if (next.event().envelope().type() == EventType.TABLE_DROPPED) {
      return Phase.DROPPED;
    } else if (!restatesAll && (next.followsHole() || phase == Phase.UNKNOWN)) {
      return Phase.UNKNOWN;
    }
    return next.event().endOfCommit() ? Phase.END_OF_COMMIT : Phase.INSIDE_COMMIT;
  }

  private static @Nullable SnapshotPointer listedMain(Details details) {
    return details.refs().stream()
        .filter(ref -> ref.name().equals(Ref.MAIN))
        .map(RefState::snapshot)
        .findFirst()
        .orElse(null);
  }

  private static @Nullable String formerNameOf(Event discovery) {
    FormerName former = discovery.details().renamedFrom();
    return former == null ? null : former.table();
  }

  private static Arrival arrivalOf(Event discovery) {
    if (discovery.details().renamedFrom() != null) {
      return Arrival.RENAMED;
    }
    boolean isWhole =
        discovery.envelope().reason() == Reason.HISTORY && discovery.details().gap() == null;
    return isWhole ? Arrival.CREATED : Arrival.FOUND;
  }
}
