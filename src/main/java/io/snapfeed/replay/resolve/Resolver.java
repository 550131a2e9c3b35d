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
import io.snapfeed.replay.resolve.Timeline.Certainty;
import io.snapfeed.replay.resolve.Timeline.GapInterval;
import io.snapfeed.replay.resolve.Timeline.Moment;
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
  public record Resolution(
      ResolvedPoint position, List<LoggedEvent> recipe, Set<Long> holders, boolean lacksSchema) {}

  private final String table;
  private final Point point;
  private final EventOutline outline;
  private final boolean needsFiles;
  private final Timeline timeline;
  private final List<Moment> moments;
  private final Refusals refusals;
  private final List<String> notes = new ArrayList<>();

  public Resolver(String table, Point point, EventOutline outline, boolean needsFiles) {
    this.table = table;
    this.point = point;
    this.outline = outline;
    this.needsFiles = needsFiles;
    this.timeline =
        new Timeline(outline.events(), point instanceof Point.OfRef of ? of.ref() : Ref.MAIN);
    this.moments = timeline.moments();
    this.refusals = new Refusals(table, point, timeline);
  }

  public Resolution resolve() {
    if (moments.isEmpty()) {
      throw Refusals.emptyLog(table);
    } else if (point instanceof Point.Snapshot snapshot) {
      return snapshot(snapshot.id());
    } else if (point instanceof Point.Sequence sequence) {
      return onRef(sequence.ref(), atSequence(sequence.sequence()));
    } else if (point instanceof Point.Time time) {
      return onRef(time.ref(), atTime(time.instant().toEpochMilli(), time.clock()));
    }
    return onRef(((Point.Latest) point).ref(), moments.get(moments.size() - 1));
  }

  private Resolution snapshot(long id) {
    List<Moment> mentions =
        moments.stream()
            .filter(moment -> moment.subject() != null && moment.subject().id() == id)
            .toList();
    if (mentions.isEmpty()) {
      throw refusals.unknownSnapshot(id);
    }
    FoldPlanner.Node node = requireNonNull(mentions.get(mentions.size() - 1).subject());
    Moment first =
        mentions.stream().filter(moment -> node.equals(moment.subject())).findFirst().orElseThrow();
    if (!node.equals(mentions.get(0).subject())) {
      notes.add(
          "An earlier snapshot had the same id; it is at sequence "
              + mentions.get(0).event().lastSequence()
              + ".");
    }
    return found(first, first.event(), node, null, /* ownSchema= */ true);
  }

  private Moment atSequence(long sequence) {
    if (sequence < moments.get(0).event().firstSequence()) {
      throw refusals.beforeStart();
    }
    Moment moment =
        moments.stream()
            .filter(candidate -> candidate.event().lastSequence() >= sequence)
            .findFirst()
            .orElseThrow(refusals::afterEnd);
    if (moment.event().lastSequence() != sequence) {
      notes.add(
          "Record %d is part of an event that ends at %d; this is the state after the whole event."
              .formatted(sequence, moment.event().lastSequence()));
    }
    return moment;
  }

  /** The last move in the log's order that is early enough wins, even if clocks ran backwards. */
  private Moment atTime(long time, TimeSource clock) {
    for (GapInterval interval : timeline.gapIntervals(clock)) {
      if (interval.afterMs() < time
          && time < interval.untilMs()
          && !isBeforeDiscovery(interval, time, clock)) {
        throw refusals.insideGap(interval.gap());
      }
    }
    Moment placed =
        Timeline.last(moments, moment -> timeline.placesRef(moment) && moment.time(clock) <= time)
            .orElseThrow(refusals::beforeStart);
    if (moments.stream()
        .limit(placed.index())
        .anyMatch(
            moment ->
                moment.event().envelope().ref() != null
                    && timeline.placesRef(moment)
                    && moment.time(clock) > time)) {
      notes.add(
          "The "
              + clock
              + "'s clock ran backwards around this time: an earlier move has a later time.");
    }
    int index = placed.index();
    while (index + 1 < moments.size() && moments.get(index + 1).time(clock) <= time) {
      index++;
    }
    // At the last certain instant, the first records of the gap may carry that same time.
    while (index > 0
        && moments.get(index).certainty() == Certainty.IN_GAP
        && moments.get(index).time(clock) == time) {
      index--;
    }
    Moment moment = moments.get(index);
    if (moment.certainty() == Certainty.UNWATCHED
        && index == moments.size() - 1
        && time > moment.time(clock)) {
      throw refusals.unwatched(moment);
    } else if (index + 1 < moments.size()
        && moments.get(index + 1).event().is(EventType.TABLE_DROPPED)) {
      notes.add(
          "This is the last version that the feed saw before the table was dropped. A drop may hide"
              + " later ones.");
    } else if (index == moments.size() - 1
        && outline.reachesEnd()
        && time > moment.time(TimeSource.FEED)) {
      notes.add(
          "The log ends at "
              + moment.describe(TimeSource.FEED)
              + ". A change that is not published yet would be missing.");
    }
    return moment;
  }

  /** A gap at a table's beginning does not reach back past the first thing known of the table. */
  private boolean isBeforeDiscovery(GapInterval interval, long time, TimeSource clock) {
    return interval.afterMs() == Long.MIN_VALUE
        && moments.stream().allMatch(moment -> moment.time(clock) > time);
  }

  private Resolution onRef(String ref, Moment moment) {
    switch (moment.certainty()) {
      case UNKNOWN, AWAITING_BASELINE -> throw refusals.beforeBaseline(moment);
      case IN_GAP -> throw refusals.insideGap(moment);
      case DROPPED -> throw refusals.dropped(moment);
      case UNWATCHED ->
          notes.add(
              "The feed stopped watching the table at " + moment.describe(TimeSource.FEED) + ".");
      case KNOWN -> {}
    }
    List<RefState> refs = refsAt(moment);
    if (moment.head() == null && !ref.equals(Ref.MAIN)) {
      throw refusals.noSuchRef(ref, moment, refs);
    }
    boolean tag =
        refs.stream().anyMatch(state -> state.name().equals(ref) && state.type() == RefType.TAG);
    // A version that brings many snapshots at once describes the table only as it was after the
    // last.
    boolean midVersion =
        moment.event().is(EventType.SNAPSHOT_COMMITTED) && !moment.event().event().endOfCommit();
    return found(moment, moment.arrival(), moment.head(), ref, tag || midVersion);
  }

  private Resolution found(
      Moment moment,
      LoggedEvent arrival,
      FoldPlanner.@Nullable Node node,
      @Nullable String ref,
      boolean ownSchema) {
    if (needsFiles && node != null && !node.isReplayable()) {
      throw refusals.noBase(node.id(), moment);
    }
    TableSchema schema = moment.metadata() == null ? null : moment.metadata().schema();
    boolean lacksSchema = ownSchema && node != null && moment.planner().lacksSchemaOf(node);
    if (lacksSchema) {
      notes.add(
          "The log does not hold the snapshot's own schema; the schema given is the table's.");
    } else if (ownSchema && node != null && moment.planner().schemaOf(node) != null) {
      schema = moment.planner().schemaOf(node);
    }
    Envelope envelope = moment.event().envelope();
    ResolvedPoint position =
        new ResolvedPoint(
            table,
            envelope.tableUuid(),
            ref,
            node == null ? null : node.id(),
            moment.event().lastSequence(),
            arrival.envelope().changedAtMs(),
            arrival.envelope().observedAtMs(),
            envelope.metadataLocation(),
            schema,
            moment.metadata(),
            refsAt(moment),
            List.copyOf(notes));
    Set<Long> holders =
        moments.stream()
            .filter(other -> node != null && node.equals(other.subject()))
            .map(other -> other.event().lastSequence())
            .collect(Collectors.toSet());
    return new Resolution(position, node == null ? List.of() : node.recipe(), holders, lacksSchema);
  }

  /** By name. */
  private List<RefState> refsAt(Moment moment) {
    Map<String, RefState> refs = new TreeMap<>();
    for (LoggedEvent logged : outline.events().subList(0, moment.index() + 1)) {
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
