package io.snapfeed.history;

import io.snapfeed.event.Change;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Reason;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.Tally;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event as planned, before its files are read.
 *
 * @param pair the files to read, or null if it has none
 * @param endsVersion whether the folded state is the version's once it is applied
 */
public record Step(
    Envelope envelope, Details details, @Nullable SnapshotPair pair, boolean endsVersion) {

  static Step withoutFiles(Envelope envelope, Details details) {
    return new Step(envelope, details, null, false);
  }

  Step endingVersion() {
    return new Step(envelope, details, pair, true);
  }

  /** The same discovery, saying that a gap will follow if there is a hole. */
  public Step foretelling(Hole hole) {
    return hole.isEmpty()
        ? this
        : new Step(envelope, details.withGap(hole.toDetails(null).gap()), pair, endsVersion);
  }

  /** The event of a step that has no files. */
  public Event toEvent() {
    return new Event(envelope, details, Tally.NONE, false, endsVersion);
  }

  /**
   * The event, now that its files are known.
   *
   * @param newManifests the target's manifests that its parent does not have
   */
  public Event toEvent(TableState before, Tally tally, List<String> newManifests) {
    Counts counts = tally.counts();
    Change named = named(tally);
    Change change = named != null || standsStill() ? named : derive(counts);
    Envelope completed =
        envelope.toBuilder().change(change).dataChanged(dataChanged(change, counts)).build();
    Event event = new Event(completed, details, tally, false, endsVersion);
    SnapshotInfo snapshot = details.snapshot();
    if (envelope.type() == EventType.TABLE_BASELINE) {
      TableState after = before.apply(event);
      return withDetails(
          event,
          details
              .withMetadata(after.description())
              .withRefs(List.copyOf(after.refs().values()))
              .withSnapshotIds(after.known().ids()));
    } else if (envelope.type() == EventType.SNAPSHOT_COMMITTED && snapshot != null) {
      return withDetails(
          event,
          details.withSnapshot(snapshot.with(snapshot.summary(), newManifests, snapshot.schema())));
    }
    return event;
  }

  private static Event withDetails(Event event, Details details) {
    return new Event(event.envelope(), details, event.tally(), false, event.endOfCommit());
  }

  /**
   * A commit without a parent replaces the table only if it ends all the files that were there, and
   * is not a delete or a compaction of them. Null leaves it to the files.
   */
  private @Nullable Change named(Tally tally) {
    SnapshotInfo snapshot = details.snapshot();
    if (envelope.change() != Change.TABLE_REPLACED || envelope.reset() || snapshot == null) {
      return envelope.change();
    }
    Counts counts = tally.counts();
    boolean endsFiles = counts.removed().files() + counts.updatedFiles() > 0;
    boolean keepsFiles =
        tally.totals() != null
            && tally.totals().files() > counts.added().files() + counts.updatedFiles();
    Change claimed = Operations.changeOf(snapshot);
    if (endsFiles && !keepsFiles && claimed != Change.DELETE && claimed != Change.COMPACTION) {
      return Change.TABLE_REPLACED;
    }
    return endsFiles && claimed == Change.APPEND ? null : claimed;
  }

  private boolean standsStill() {
    return pair == null || (pair.target() != null && pair.target().sameAs(pair.base()));
  }

  private Change derive(Counts counts) {
    boolean addsRows = counts.added().dataFiles() > 0;
    boolean dropsRows = counts.removed().dataFiles() > 0 || counts.added().deleteFiles() > 0;
    if (envelope.reset() || (addsRows && dropsRows) || counts.updatedFiles() > 0) {
      return Change.OVERWRITE;
    } else if (dropsRows) {
      return Change.DELETE;
    }
    return counts.removed().deleteFiles() > 0 ? Change.OVERWRITE : Change.APPEND;
  }

  private boolean dataChanged(@Nullable Change change, Counts counts) {
    if (envelope.reset()) {
      // An inventory does not show what changed, so the plan's judgement stands.
      return envelope.dataChanged() && (envelope.reason() != Reason.START || counts.files() > 0);
    } else if (change == Change.COMPACTION) {
      // Some writers call an import a replace. No compaction makes data files out of none.
      return counts.added().dataFiles() > 0
          && counts.removed().dataFiles() == 0
          && counts.updatedFiles() == 0;
    }
    return counts.files() > 0;
  }
}
