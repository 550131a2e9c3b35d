package io.snapfeed.replay.resolve;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RefType;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableSchema;
import io.snapfeed.log.RefFold;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.replay.resolve.Timeline.Blind;
import io.snapfeed.replay.resolve.Timeline.Standing;
import io.snapfeed.replay.resolve.Timeline.Step;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds a point in an {@link EventOutline}, or says why it cannot be found there. */
public final class Resolver {
  /**
   * A point that was found.
   *
   * @param recipe the events to fold; empty for a table without data
   * @param holders the last sequences of the events that lead to this same snapshot
   * @param lacksSchema whether the snapshot's own schema might be in earlier events
   */
  public record Found(
      ResolvedPoint position, List<LoggedEvent> recipe, Set<Long> holders, boolean lacksSchema) {}

  private final String table;
  private final Point point;
  private final EventOutline outline;
  private final boolean needsFiles;
  private final Timeline timeline;
  private final List<Step> steps;
  private final Refusals refusals;
  private final List<String> notes = new ArrayList<>();

  public Resolver(String table, Point point, EventOutline outline, boolean needsFiles) {
    this.table = table;
    this.point = point;
    this.outline = outline;
    this.needsFiles = needsFiles;
    this.timeline =
        new Timeline(outline.events(), point instanceof Point.OfRef of ? of.ref() : Ref.MAIN);
    this.steps = timeline.steps();
    this.refusals = new Refusals(table, point, timeline);
  }

  public Found resolve() {
    if (steps.isEmpty()) {
      throw Refusals.emptyLog(table);
    } else if (point instanceof Point.Snapshot snapshot) {
      return snapshot(snapshot.id());
    } else if (point instanceof Point.Sequence sequence) {
      return onRef(sequence.ref(), atSequence(sequence.sequence()));
    } else if (point instanceof Point.Time time) {
      return onRef(time.ref(), atTime(time.instant().toEpochMilli(), time.clock()));
    }
    return onRef(((Point.Latest) point).ref(), steps.get(steps.size() - 1));
  }

  private Found snapshot(long id) {
    List<Step> mentions =
        steps.stream().filter(step -> step.subject() != null && step.subject().id() == id).toList();
    if (mentions.isEmpty()) {
      throw refusals.unknownSnapshot(id);
    }
    FoldPlanner.Node node = requireNonNull(mentions.get(mentions.size() - 1).subject());
    Step first =
        mentions.stream().filter(step -> node.equals(step.subject())).findFirst().orElseThrow();
    if (!node.equals(mentions.get(0).subject())) {
      notes.add(
          "An earlier snapshot had the same id; it is at sequence "
              + mentions.get(0).event().lastSequence()
              + ".");
    }
    return found(first, first.event(), node, null, /* ownSchema= */ true);
  }

  private Step atSequence(long sequence) {
    if (sequence < steps.get(0).event().firstSequence()) {
      throw refusals.beforeStart();
    }
    Step step =
        steps.stream()
            .filter(candidate -> candidate.event().lastSequence() >= sequence)
            .findFirst()
            .orElseThrow(refusals::afterEnd);
    if (step.event().lastSequence() != sequence) {
      notes.add(
          "Record %d is part of an event that ends at %d; this is the state after the whole event."
              .formatted(sequence, step.event().lastSequence()));
    }
    return step;
  }

  /** The last move in the log's order that is early enough wins, even if clocks ran backwards. */
  private Step atTime(long time, TimeSource clock) {
    for (Blind spot : timeline.blindSpots(clock)) {
      if (spot.afterMs() < time && time < spot.untilMs() && !isBeforeDiscovery(spot, time, clock)) {
        throw refusals.insideGap(spot);
      }
    }
    Step placed =
        Timeline.last(steps, step -> timeline.placesRef(step) && step.time(clock) <= time)
            .orElseThrow(refusals::beforeStart);
    if (steps.stream()
        .limit(placed.index())
        .anyMatch(
            step ->
                step.event().envelope().ref() != null
                    && timeline.placesRef(step)
                    && step.time(clock) > time)) {
      notes.add(
          "The "
              + clock
              + "'s clock ran backwards around this time: an earlier move has a later time.");
    }
    int index = placed.index();
    while (index + 1 < steps.size() && steps.get(index + 1).time(clock) <= time) {
      index++;
    }
    // At the last certain instant, the first records of the gap may carry that same time.
    while (index > 0
        && steps.get(index).standing() == Standing.IN_GAP
        && steps.get(index).time(clock) == time) {
      index--;
    }
    Step step = steps.get(index);
    if (step.standing() == Standing.UNWATCHED
        && index == steps.size() - 1
        && time > step.time(clock)) {
      throw refusals.unwatched(step);
    } else if (index + 1 < steps.size()
        && steps.get(index + 1).event().is(EventType.TABLE_DROPPED)) {
      notes.add(
          "This is the last version that the feed saw before the table was dropped. A drop may hide"
              + " later ones.");
    } else if (index == steps.size() - 1
        && outline.reachesEnd()
        && time > step.time(TimeSource.FEED)) {
      notes.add(
          "The log ends at "
              + step.describe(TimeSource.FEED)
              + ". A change that is not published yet would be missing.");
    }
    return step;
  }

  /** A gap at a table's beginning does not reach back past the first thing known of the table. */
  private boolean isBeforeDiscovery(Blind spot, long time, TimeSource clock) {
    return spot.afterMs() == Long.MIN_VALUE
        && steps.stream().allMatch(step -> step.time(clock) > time);
  }

  private Found onRef(String ref, Step step) {
    switch (step.standing()) {
      case UNKNOWN, OPENING -> throw refusals.beforeBaseline(step);
      case IN_GAP -> throw refusals.insideGap(step);
      case DROPPED -> throw refusals.dropped(step);
      case UNWATCHED ->
          notes.add(
              "The feed stopped watching the table at " + step.describe(TimeSource.FEED) + ".");
      case KNOWN -> {}
    }
    List<RefState> refs = refsAt(step);
    if (step.head() == null && !ref.equals(Ref.MAIN)) {
      throw refusals.noSuchRef(ref, step, refs);
    }
    boolean tag =
        refs.stream().anyMatch(state -> state.name().equals(ref) && state.type() == RefType.TAG);
    // A version that brings many snapshots at once describes the table only as it was after the
    // last.
    boolean midVersion =
        step.event().is(EventType.SNAPSHOT_COMMITTED) && !step.event().event().endOfCommit();
    return found(step, step.arrival(), step.head(), ref, tag || midVersion);
  }

  private Found found(
      Step step,
      LoggedEvent arrival,
      FoldPlanner.@Nullable Node node,
      @Nullable String ref,
      boolean ownSchema) {
    if (needsFiles && node != null && !node.isReplayable()) {
      throw refusals.noBase(node.id(), step);
    }
    TableSchema schema = step.metadata() == null ? null : step.metadata().schema();
    boolean lacksSchema = ownSchema && node != null && step.lineage().lacksSchemaOf(node);
    if (lacksSchema) {
      notes.add(
          "The log does not hold the snapshot's own schema; the schema given is the table's.");
    } else if (ownSchema && node != null && step.lineage().schemaOf(node) != null) {
      schema = step.lineage().schemaOf(node);
    }
    Envelope envelope = step.event().envelope();
    ResolvedPoint position =
        new ResolvedPoint(
            table,
            envelope.tableUuid(),
            ref,
            node == null ? null : node.id(),
            step.event().lastSequence(),
            arrival.envelope().changedAtMs(),
            arrival.envelope().observedAtMs(),
            envelope.metadataLocation(),
            schema,
            step.metadata(),
            refsAt(step),
            List.copyOf(notes));
    Set<Long> holders =
        steps.stream()
            .filter(other -> node != null && node.equals(other.subject()))
            .map(other -> other.event().lastSequence())
            .collect(Collectors.toSet());
    return new Found(position, node == null ? List.of() : node.recipe(), holders, lacksSchema);
  }

  /** By name. */
  private List<RefState> refsAt(Step step) {
    Map<String, RefState> refs = new TreeMap<>();
    for (LoggedEvent logged : outline.events().subList(0, step.index() + 1)) {
      Event event = logged.event();
      RefFold.apply(event, refs, ref -> ref, (ref, id) -> moved(ref, id, event));
    }
    return List.copyOf(refs.values());
  }

  private static RefState moved(Ref ref, long snapshotId, Event event) {
    SnapshotInfo snapshot = event.details().snapshot();
    SnapshotPointer pointer =
        snapshot == null
            ? new SnapshotPointer(snapshotId, null, null, List.of())
            : snapshot.pointer();
    return RefState.of(ref, pointer, event.envelope().followed(), event.tally().totals());
  }
}
