package io.snapfeed.feed.poll;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.Discoveries;
import io.snapfeed.history.Hole;
import io.snapfeed.history.Planner;
import io.snapfeed.history.Start;
import io.snapfeed.history.Step;
import io.snapfeed.history.TableVersion;
import java.time.Duration;
import java.util.List;

/**
 * Where the log of a newly seen table begins.
 *
 * @param version the one that the discovery describes
 * @param hole what a gap must name right after the discovery
 * @param rest the versions after it
 */
record LogStart(Step discovery, TableVersion version, Hole hole, Backlog rest) {

  /** A snapshot's time may be well before or after that of the version which first holds it. */
  private static final long CLOCK_MARGIN_MS = Duration.ofMinutes(5).toMillis();

  static LogStart choose(
      TableReader reader, Discoveries discoveries, Start start, TableOrigin origin, long nowMs) {
    if (origin.mayBeNew(reader.latest()) || start == Start.Mode.EARLIEST) {
      Backlog backlog = new Backlog(reader, reader.metadataLog().from(Long.MIN_VALUE));
      TableVersion first = backlog.next();
      Hole before = backlog.takeHole();
      if (origin.mayBeNew(first)) {
        return new LogStart(
            discoveries.ofHistory(first, nowMs), first, missingBefore(first, before), backlog);
      } else if (start == Start.Mode.EARLIEST) {
        // The oldest readable version is the start, so only what was skipped is missing.
        Hole skipped = before.reason() == Reason.VERSIONS_SKIPPED ? before : Hole.NONE;
        return new LogStart(discoveries.ofHistory(first, nowMs), first, skipped, backlog);
      }
      backlog.close();
    }
    if (start instanceof Start.AtSnapshot snapshot) {
      return atSnapshot(reader, discoveries, snapshot.snapshotId(), nowMs);
    } else if (start instanceof Start.AtTime time
        && time.epochMillis() < reader.latest().lastUpdatedMs()) {
      return atTime(reader, discoveries, time.epochMillis(), nowMs);
    }
    Backlog onlyLatest = Backlog.ofLatest(reader);
    return new LogStart(
        discoveries.ofState(reader.latest(), start != Start.Mode.NOW, nowMs),
        onlyLatest.next(),
        Hole.NONE,
        onlyLatest);
  }

  private static LogStart atSnapshot(
      TableReader reader, Discoveries discoveries, long snapshotId, long nowMs) {
    SnapshotInfo snapshot = reader.latest().snapshots().get(snapshotId);
    if (snapshot == null) {
      throw new ActionRequiredException(
          "Cannot start at snapshot "
              + snapshotId
              + ": the table does not hold it. It may have expired or belong to another table. Set"
              + " start to one of the table's snapshot ids, to a time, to earliest or to current.");
    }
    Backlog backlog =
        new Backlog(reader, reader.metadataLog().from(snapshot.timestampMs() - CLOCK_MARGIN_MS));
    TableVersion version = backlog.next();
    while (!version.snapshots().containsKey(snapshotId)) {
      version = backlog.next();
    }
    boolean versionsLost = !backlog.takeHole().isEmpty() || !version.isFirst();
    SnapshotInfo head = version.head(Ref.MAIN);
    if ((head != null && head.snapshotId() == snapshotId)
        || !Planner.wasOnMain(version, snapshotId)) {
      return new LogStart(
          discoveries.ofState(version, /* withBaseline= */ true, nowMs),
          version,
          Hole.NONE,
          backlog);
    }
    // Main is past the snapshot already: either one transaction made both, or the versions between
    // are gone.
    boolean madeByThisVersion =
        version.previousVersions().stream()
            .allMatch(previous -> previous.timestampMs() < snapshot.timestampMs());
    return new LogStart(
        discoveries.atSnapshot(version, snapshot, nowMs),
        version,
        versionsLost && !madeByThisVersion ? Hole.of(Reason.VERSIONS_GONE) : Hole.NONE,
        backlog);
  }

  private static LogStart atTime(
      TableReader reader, Discoveries discoveries, long epochMillis, long nowMs) {
    Backlog backlog = new Backlog(reader, reader.metadataLog().from(epochMillis));
    TableVersion first = backlog.next();
    Hole before = backlog.takeHole();
    if (first.lastUpdatedMs() <= epochMillis) {
      return new LogStart(
          discoveries.ofState(first, /* withBaseline= */ true, nowMs), first, Hole.NONE, backlog);
    }
    // The version of that time is gone or never was. The snapshot log may still say where main
    // stood.
    Step discovery =
        first.snapshotLog().stream()
            .takeWhile(move -> move.timestampMs() <= epochMillis)
            .reduce((earlier, later) -> later)
            .map(move -> first.snapshots().get(move.snapshotId()))
            .map(snapshot -> discoveries.atSnapshot(first, snapshot, nowMs))
            .orElseGet(() -> discoveries.ofHistory(first, nowMs));
    return new LogStart(discovery, first, missingBefore(first, before), backlog);
  }

  private static Hole missingBefore(TableVersion first, Hole found) {
    return first.isFirst() ? Hole.NONE : found.plus(Reason.VERSIONS_GONE, List.of(), List.of());
  }
}
