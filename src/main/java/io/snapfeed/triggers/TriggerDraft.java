package io.snapfeed.triggers;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.Change;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Totals;
import io.snapfeed.event.Trigger;
import io.snapfeed.replay.Committer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A trigger that grows: by the events of its commit, or by the triggers that are merged into it.
 */
public final class TriggerDraft {
  /** A writer may put anything into a summary. */
  private static final int MAX_CLAIM_LENGTH = 256;

  private final List<Change> changes = new ArrayList<>();
  private final PartitionSums partitions = new PartitionSums();
  private boolean dataChanged;
  private boolean schemaChanged;
  private boolean gap;
  private boolean reset;
  private long changeCount;
  private Counts counts = Counts.NONE;
  private long changedAtMs;
  private Committer writer = Committer.UNKNOWN;

  /**
   * What a trigger says besides the sum of its changes.
   *
   * @param isIncremental whether main has only had appends and compactions, each on top of the last
   */
  record Frame(
      String table,
      @Nullable String tableUuid,
      long sequence,
      long firstSequence,
      @Nullable Long previousSequence,
      String metadataLocation,
      boolean dropped,
      boolean isIncremental,
      @Nullable Long baseSnapshotId,
      @Nullable Long snapshotId,
      @Nullable Totals totals,
      long changedAtMs,
      long observedAtMs) {}

  TriggerDraft() {}

  TriggerDraft(Trigger soFar) {
    add(soFar);
  }

  /** Whether one trigger can stand for both. Nothing is merged with a drop, or across one. */
  public static boolean canMerge(Trigger first, Trigger next) {
    return !first.dropped()
        && !next.dropped()
        && Objects.equals(first.tableUuid(), next.tableUuid());
  }

  /** One trigger for a table's two successive ones. */
  public static Trigger merge(Trigger first, Trigger next) {
    TriggerDraft draft = new TriggerDraft(first);
    draft.add(next);
    boolean isIncremental =
        Stream.of(first, next).allMatch(one -> one.appendOnly() || !one.dataChanged());
    return draft.toTrigger(frame(first, next, isIncremental));
  }

  /** The same trigger, for a reader that has lost some before it. */
  public static Trigger afterLoss(Trigger trigger) {
    TriggerDraft draft = new TriggerDraft(trigger);
    draft.addGap();
    if (!trigger.dropped()) {
      draft.addUnknownChange(trigger.changedAtMs());
    }
    return draft.toTrigger(frame(trigger, trigger, /* isIncremental= */ false));
  }

  boolean isEmpty() {
    return !dataChanged && !schemaChanged && !gap;
  }

  /** Takes a data-changing event on main. */
  void addChange(Event event) {
    Envelope envelope = event.envelope();
    dataChanged = true;
    reset |= envelope.reset();
    changedAtMs = envelope.changedAtMs();
    writer = Committer.of(event);
    sum(List.of(requireNonNullElse(envelope.change(), Change.UNKNOWN)), 1, event.tally().counts());
    partitions.add(event.tally().partitions());
  }

  /** Notes that the rows may be others, and that no event says how. */
  void addUnknownChange(long atMs) {
    dataChanged = true;
    reset = true;
    changedAtMs = atMs;
  }

  void addSchemaChange() {
    schemaChanged = true;
  }

  void addGap() {
    gap = true;
  }

  /** A drop ends whatever the commit before it had begun to change. */
  TriggerDraft forDrop() {
    TriggerDraft drop = new TriggerDraft();
    drop.gap = gap;
    drop.reset = true;
    return drop;
  }

  Trigger toTrigger(Frame frame) {
    return new Trigger(
        FeedRecord.FORMAT_VERSION,
        frame.table(),
        frame.tableUuid(),
        frame.sequence(),
        frame.firstSequence(),
        frame.previousSequence(),
        frame.metadataLocation(),
        dataChanged,
        schemaChanged,
        frame.dropped(),
        gap,
        reset,
        dataChanged && !reset && !gap && frame.isIncremental(),
        frame.baseSnapshotId(),
        frame.snapshotId(),
        List.copyOf(changes),
        changeCount,
        counts,
        partitions.toPartitions(),
        frame.totals(),
        dataChanged ? changedAtMs : frame.changedAtMs(),
        frame.observedAtMs(),
        shortened(writer.engine()),
        shortened(writer.job()),
        shortened(writer.user()));
  }

  private void add(Trigger trigger) {
    schemaChanged |= trigger.schemaChanged();
    gap |= trigger.gap();
    reset |= trigger.reset();
    if (trigger.dataChanged()) {
      dataChanged = true;
      changedAtMs = trigger.changedAtMs();
      writer = new Committer(trigger.engine(), null, trigger.job(), trigger.user());
      sum(trigger.changes(), trigger.changeCount(), trigger.counts());
      partitions.add(trigger.partitions());
    }
  }

  private void sum(List<Change> more, long moreCount, Counts moreCounts) {
    more.stream().limit(Trigger.MAX_CHANGES - changes.size()).forEach(changes::add);
    changeCount += moreCount;
    counts =
        new Counts(
            counts.added().plus(moreCounts.added()),
            counts.removed().plus(moreCounts.removed()),
            counts.updatedFiles() + moreCounts.updatedFiles());
  }

  private static Frame frame(Trigger first, Trigger last, boolean isIncremental) {
    return new Frame(
        last.table(),
        last.tableUuid(),
        last.sequence(),
        first.firstSequence(),
        first.previousSequence(),
        last.metadataLocation(),
        last.dropped(),
        isIncremental,
        first.baseSnapshotId(),
        last.snapshotId(),
        last.totals(),
        last.changedAtMs(),
        last.observedAtMs());
  }

  private static @Nullable String shortened(@Nullable String claim) {
    return claim == null || claim.codePointCount(0, claim.length()) <= MAX_CLAIM_LENGTH
        ? claim
        : claim.substring(0, claim.offsetByCodePoints(0, MAX_CLAIM_LENGTH));
  }
}
