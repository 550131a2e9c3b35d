package io.snapfeed.views;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Totals;
import io.snapfeed.log.RefFold;
import io.snapfeed.views.TableRecord.Lifecycle;
import java.util.List;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What one event makes of a table: its next state, and its entry in the table's history. */
final class TableUpdate {
  private static final int PARTITIONS_SHOWN = 3;
  private static final int SNAPSHOT_IDS_SHOWN = 100;

  private final TableRecord before;
  private final Event event;
  private final Envelope envelope;
  private final CommitRecord commit;
  private final SnapshotFates fates;

  /** The fates must have taken the event already. */
  TableUpdate(TableRecord before, PendingParts.Joined joined, SnapshotFates fates) {
    this.before = before;
    this.event = joined.event();
    this.envelope = event.envelope();
    this.fates = fates;
    Totals totals =
        event.aborted() ? null : totalsOf(envelope.snapshotId(), event.tally().totals());
    this.commit = CommitRecord.of(joined.lastPart(), totals, firstOf(event.tally().partitions()));
  }

  TableRecord state() {
    boolean discovery = envelope.type() == EventType.TABLE_DISCOVERED;
    boolean restated =
        !event.aborted() && (discovery || envelope.type() == EventType.TABLE_BASELINE);
    TableDescription described = event.aborted() ? null : event.details().metadata();
    SortedMap<String, RefPosition> refs = refs();
    RefPosition main = refs.get(Ref.MAIN);
    return new TableRecord(
        FeedRecord.FORMAT_VERSION,
        commit.table(),
        envelope.tableUuid(),
        lifecycle(),
        commit.sequence(),
        discovery ? commit.firstSequence() : before.discoveredSequence(),
        envelope.metadataLocation(),
        envelope.changedAtMs(),
        List.copyOf(refs.values()),
        main == null ? Totals.ZERO : main.totals(),
        lastCommit(discovery),
        described == null ? before.metadata() : described,
        !restated && (before.incomplete() || missingRecords() > 0),
        !restated && before.truncated());
  }

  HistoryEntry entry(boolean firstSight, HistoryEntry.LogPosition position) {
    Details details = event.details();
    SnapshotInfo snapshot = details.snapshot();
    Long previous =
        before
            .ref(envelope.refName())
            .map(RefPosition::snapshotId)
            .orElse(envelope.baseSnapshotId());
    boolean listsLosses =
        envelope.type() == EventType.SNAPSHOTS_EXPIRED || envelope.type() == EventType.HISTORY_GAP;
    List<Long> lost = listsLosses ? details.snapshotIds() : List.of();
    return new HistoryEntry(
        commit,
        event.tally().partitions().entries().size(),
        envelope.ref() == null ? null : envelope.ref().retention(),
        moved(),
        firstSight,
        snapshot == null ? null : snapshot.with(snapshot.summary(), List.of(), null),
        snapshot == null ? null : fates.schemaChange(previous, snapshot).orElse(null),
        details.changes(),
        details.gap(),
        lost.stream().limit(SNAPSHOT_IDS_SHOWN).map(String::valueOf).toList(),
        lost.size(),
        missingRecords(),
        false,
        position);
  }

  private long missingRecords() {
    return Math.max(0, commit.firstSequence() - before.sequence() - 1);
  }

  private boolean moved() {
    Long stood = before.ref(envelope.refName()).map(RefPosition::snapshotId).orElse(null);
    boolean news =
        envelope.type() == EventType.SNAPSHOT_COMMITTED
            || !Objects.equals(stood, envelope.snapshotId());
    return !event.aborted() && envelope.ref() != null && news;
  }

  private Lifecycle lifecycle() {
    return switch (envelope.type()) {
      case TABLE_DROPPED -> Lifecycle.DROPPED;
      case TABLE_UNWATCHED ->
          before.lifecycle() == Lifecycle.DROPPED ? Lifecycle.DROPPED : Lifecycle.UNWATCHED;
      case UNKNOWN -> before.lifecycle();
      default -> Lifecycle.LIVE;
    };
  }

  private SortedMap<String, RefPosition> refs() {
    SortedMap<String, RefPosition> refs = new TreeMap<>();
    before.refs().forEach(ref -> refs.put(ref.name(), ref));
    RefFold.apply(
        event,
        refs,
        listed -> position(listed.ref(), listed.snapshot().snapshotId(), listed.totals()),
        (ref, id) -> position(ref, id, commit.totals()));
    return refs;
  }

  private RefPosition position(Ref ref, long snapshotId, @Nullable Totals totals) {
    return new RefPosition(
        ref.name(), ref.type(), ref.retention(), snapshotId, totalsOf(snapshotId, totals));
  }

  private @Nullable LastCommit lastCommit(boolean discovery) {
    if (discovery) {
      return null;
    }
    SnapshotInfo snapshot = event.details().snapshot();
    boolean firstBaseline = before.lastCommit() == null && snapshot != null && !event.aborted();
    if (!envelope.movesMain()
        || envelope.type() == EventType.TABLE_DROPPED
        || !(moved() || firstBaseline)) {
      return before.lastCommit();
    }
    long at =
        envelope.type() == EventType.TABLE_BASELINE && snapshot != null
            ? snapshot.timestampMs()
            : envelope.changedAtMs();
    return new LastCommit(
        commit.sequence(),
        envelope.snapshotId(),
        envelope.change(),
        envelope.dataChanged(),
        at,
        commit.counts());
  }

  private @Nullable Totals totalsOf(@Nullable Long snapshotId, @Nullable Totals given) {
    return given != null ? given : fates.totals(snapshotId).orElse(null);
  }

  private static Partitions firstOf(Partitions all) {
    List<PartitionChange> entries = all.entries();
    return entries.size() <= PARTITIONS_SHOWN
        ? all
        : new Partitions(entries.subList(0, PARTITIONS_SHOWN), true);
  }
}
