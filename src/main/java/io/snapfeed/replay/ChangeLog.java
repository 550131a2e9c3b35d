package io.snapfeed.replay;

import io.snapfeed.event.Change;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.log.RefFold;
import io.snapfeed.replay.resolve.EventOutline;
import io.snapfeed.replay.resolve.Refusals;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a table's newest events, and finds the snapshots among them that no ref descends from. */
final class ChangeLog {
  private static final class SnapshotNode {
    private final LoggedEvent event;
    private final @Nullable SnapshotNode parent;
    private boolean hadRef;
    private boolean rolledBack;
    private boolean kept;

    SnapshotNode(LoggedEvent event, @Nullable SnapshotNode parent) {
      this.event = event;
      this.parent = parent;
    }
  }

  private final Map<Long, LogEntry.Fate> fates = new HashMap<>();
  private final Map<Long, SnapshotNode> byId = new HashMap<>();
  private final List<SnapshotNode> commits = new ArrayList<>();
  private final Map<String, Long> snapshotIdByRef = new HashMap<>();

  /** Ancestry before this record is unknown, so a snapshot there may be kept without a link. */
  private long lastBreak;

  private ChangeLog() {}

  static List<LogEntry> read(
      LogReader reader, long sinceMs, Predicate<LoggedEvent> selected, int limit) {
    Predicate<LoggedEvent> wanted =
        selected.and(event -> event.envelope().changedAtMs() >= sinceMs);
    EventOutline outline = new EventOutline(reader, landmark -> true, ChangeLog::essentials);
    outline.begin(record -> true);
    boolean more = true;
    while (more && !isEnough(outline.events(), sinceMs, wanted, limit)) {
      more = outline.extendEarlier();
    }
    List<LoggedEvent> events = outline.events();
    if (events.isEmpty()) {
      throw Refusals.emptyLog(reader.table());
    }
    ChangeLog log = new ChangeLog();
    events.forEach(log::add);
    log.settle();
    return IntStream.iterate(events.size() - 1, i -> i >= 0, i -> i - 1)
        .mapToObj(events::get)
        .filter(wanted)
        .limit(limit)
        .map(event -> new LogEntry(event, log.fates.get(event.lastSequence())))
        .toList();
  }

  private static boolean isEnough(
      List<LoggedEvent> events, long sinceMs, Predicate<LoggedEvent> wanted, int limit) {
    return !events.isEmpty()
        && events.get(0).is(EventType.TABLE_BASELINE)
        && (events.get(0).envelope().changedAtMs() < sinceMs
            || events.stream().filter(wanted).count() >= limit);
  }

  private static Details essentials(Details details) {
    SnapshotInfo snapshot = details.snapshot();
    boolean restatement = details.metadata() != null;
    return details
        .withSnapshot(snapshot == null ? null : snapshot.with(snapshot.summary(), List.of(), null))
        .withSnapshotIds(restatement ? List.of() : details.snapshotIds());
  }

  private void add(LoggedEvent event) {
    Envelope envelope = event.envelope();
    if (event.event().aborted()) {
      return;
    } else if (event.is(EventType.TABLE_DROPPED)) {
      settle();
    } else if (event.is(EventType.HISTORY_GAP)) {
      lastBreak = event.firstSequence();
    } else if (event.is(EventType.SNAPSHOT_COMMITTED)) {
      commit(event);
    } else if (envelope.change() == Change.ROLLBACK) {
      SnapshotNode target = byId.get(envelope.snapshotId());
      for (SnapshotNode left = byId.get(envelope.baseSnapshotId());
          left != null && !left.equals(target);
          left = left.parent) {
        left.rolledBack = true;
      }
    }
    SnapshotNode target = envelope.ref() == null ? null : byId.get(envelope.snapshotId());
    if (target != null) {
      target.hadRef = true;
      target.rolledBack = false;
    }
    RefFold.apply(
        event.event(), snapshotIdByRef, ref -> ref.snapshot().snapshotId(), (ref, id) -> id);
  }

  private void commit(LoggedEvent event) {
    SnapshotInfo snapshot = event.details().snapshot();
    if (snapshot != null) {
      SnapshotNode commit = new SnapshotNode(event, byId.get(snapshot.parentSnapshotId()));
      commits.add(commit);
      byId.put(snapshot.snapshotId(), commit);
      // Some writers erase a parent's id when it expires.
      boolean orphan =
          snapshot.parentSnapshotId() == null && event.envelope().change() != Change.TABLE_REPLACED;
      if (event.envelope().reset() || (orphan && event.envelope().baseSnapshotId() != null)) {
        lastBreak = event.firstSequence();
      }
    }
  }

  /** Decides the fates of one table's commits, at its end or the log's. */
  private void settle() {
    for (long id : snapshotIdByRef.values()) {
      for (SnapshotNode commit = byId.get(id);
          commit != null && !commit.kept;
          commit = commit.parent) {
        commit.kept = true;
      }
    }
    for (SnapshotNode commit : commits) {
      if (!commit.kept && (commit.rolledBack || commit.event.firstSequence() >= lastBreak)) {
        fates.put(
            commit.event.lastSequence(),
            commit.hadRef ? LogEntry.Fate.ABANDONED : LogEntry.Fate.STAGED);
      }
    }
    commits.clear();
    byId.clear();
  }
}
