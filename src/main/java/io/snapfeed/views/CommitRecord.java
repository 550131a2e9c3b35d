package io.snapfeed.views;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Change;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Part;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefType;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import org.jspecify.annotations.Nullable;

/**
 * The stored format of the commits topic: one whole event, without its file lists. The fields mean
 * what they mean on the events topic.
 *
 * @param sequence that of the event's last part
 * @param firstSequence that of its first part
 */
@StoredFormat
public record CommitRecord(
    int formatVersion,
    String table,
    @Nullable String tableUuid,
    long sequence,
    long firstSequence,
    EventType type,
    @Nullable Reason reason,
    String metadataLocation,
    long changedAtMs,
    long observedAtMs,
    @Nullable String ref,
    @Nullable RefType refType,
    @Nullable Long snapshotId,
    @Nullable Long baseSnapshotId,
    @Nullable Change change,
    boolean dataChanged,
    boolean reset,
    boolean aborted,
    boolean endOfCommit,
    Counts counts,
    @Nullable Totals totals,
    Partitions partitions) {

  static CommitRecord of(FeedRecord lastPart, @Nullable Totals totals, Partitions partitions) {
    Envelope envelope = lastPart.envelope();
    Ref ref = envelope.ref();
    Part part = lastPart.part();
    return new CommitRecord(
        FeedRecord.FORMAT_VERSION,
        lastPart.table(),
        envelope.tableUuid(),
        lastPart.sequence(),
        lastPart.sequence() - part.number(),
        envelope.type(),
        envelope.reason(),
        envelope.metadataLocation(),
        envelope.changedAtMs(),
        envelope.observedAtMs(),
        envelope.refName(),
        ref == null ? null : ref.type(),
        envelope.snapshotId(),
        envelope.baseSnapshotId(),
        envelope.change(),
        envelope.dataChanged(),
        envelope.reset(),
        part.aborted(),
        part.endOfCommit(),
        requireNonNullElse(lastPart.tally(), Tally.NONE).counts(),
        totals,
        partitions);
  }

  CommitRecord withTotals(Totals counted) {
    return new CommitRecord(
        formatVersion,
        table,
        tableUuid,
        sequence,
        firstSequence,
        type,
        reason,
        metadataLocation,
        changedAtMs,
        observedAtMs,
        ref,
        refType,
        snapshotId,
        baseSnapshotId,
        change,
        dataChanged,
        reset,
        aborted,
        endOfCommit,
        counts,
        counted,
        partitions);
  }
}
