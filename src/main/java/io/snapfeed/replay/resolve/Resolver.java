package io.snapfeed.replay.resolve;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RefType;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import io.snapfeed.log.RefFold;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.replay.resolve.Timeline.Moment;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds a point in a {@link TableOutline}, or says why it cannot be found there. */
public final class Resolver {
  /**
   * A point that was found.
   *
   * @param recipe the events to fold; empty for a table without data
   * @param holders the last sequences of the events that lead to this same snapshot, in the log of
   *     the name that was asked for
   * @param lacksSchema whether the snapshot's own schema might be in earlier events
   */
  public record Resolution(
      ResolvedPoint position,
      List<LoggedEvent> recipe,
      Set<Long> holders,
      boolean lacksSchema,
      @Nullable SnapshotInfo snapshot,
      @Nullable RestoreHints hints,
      PromotedFloats promoted,
      Set<Integer> retypedColumns) {}

  private final Point point;
  private final TableOutline outline;
  private final boolean needsFiles;
  private final Timeline timeline;
  private final List<Moment> moments;
  private final Refusals refusals;
  private final List<String> notes = new ArrayList<>();

  public Resolver(Point point, TableOutline outline, boolean needsFiles) {
    this.point = point;
    this.outline = outline;
    this.needsFiles = needsFiles;
    // An id means the newest snapshot that had it, so no newer event may be left unread.
    List<LoggedEvent> events =
        point instanceof Point.Snapshot ? outline.newestEvents() : outline.events();
    this.timeline =
        new Timeline(
            outline.reader().table(),
            events,
            point instanceof Point.OfRef of ? of.ref() : Ref.MAIN);
    this.moments = timeline.moments();
    this.refusals = new Refusals(outline, point, timeline);
  }

  /** The outline must hold an event. */
  public Resolution resolve() {
    if (point instanceof Point.Snapshot snapshot) {
      return snapshot(snapshot.id());
    } else if (point instanceof Point.Sequence sequence) {
      return onRef(sequence.ref(), atSequence(sequence.sequence()));
    } else if (point instanceof Point.Time time) {
      return onRef(time.ref(), atTime(time));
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
    Moment oldest = mentions.get(0);
    if (!node.equals(oldest.subject())) {
      notes.add(
          "An earlier snapshot had the same id; it is at sequence "
              + oldest.event().lastSequence()
              + (oldest.former() ? " of " + oldest.event().table() : "")
              + ".");
    }
    return found(first, first.event(), node, null, /* ownSchema= */ true);
  }

  private Moment atSequence(long sequence) {
    List<Moment> own = moments.stream().filter(moment -> !moment.former()).toList();
    if (sequence < own.get(0).event().firstSequence()) {
      throw refusals.beforeStart(own.get(0));
    }
    Moment moment =
        own.stream()
            .filter(candidate -> candidate.event().lastSequence() >= sequence)
            .findFirst()
            .orElseThrow(refusals::afterEnd);
    if (moment.event().firstSequence() > sequence && !moment.event().isLost()) {
      // The record is what remains of an event whose first parts are lost.
      return own.get(own.indexOf(moment) - 1);
    } else if (moment.event().lastSequence() != sequence) {
      notes.add(
          "Record %d is part of an event that ends at %d; this is the state after the whole event."
              .formatted(sequence, moment.event().lastSequence()));
    }
    return moment;
  }

  private Moment atTime(Point.Time time) {
    Moment moment = new TimeSearch(timeline, refusals, time, notes::add).find();
    if (moment.index() == moments.size() - 1
        && outline.reachesEnd()
        && time.instant().toEpochMilli() > moment.time(TimeSource.FEED)) {
      notes.add(
          "The log ends at "
              + moment.describe(TimeSource.FEED)
              + ". A change that is not published yet would be missing.");
    }
    return moment;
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
    List<LoggedEvent> recipe = node == null || !needsFiles ? List.of() : node.recipe();
    outline
        .renameNote(Stream.concat(Stream.of(moment.event()), recipe.stream()))
        .ifPresent(notes::add);
    refusals.holes().forEach(lost -> notes.add(lost.sentence()));
    Envelope envelope = moment.event().envelope();
    ResolvedPoint position =
        new ResolvedPoint(
            moment.event().table(),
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
            .filter(other -> !other.former() && node != null && node.equals(other.subject()))
            .map(other -> other.event().lastSequence())
            .collect(Collectors.toSet());
    RestoreHints hints = moment.hints();
    return new Resolution(
        position,
        recipe,
        holders,
        lacksSchema,
        node == null ? null : node.snapshot(),
        hints == null ? null : hints.withRepeatedFiles(node == null ? null : node.repeatedFiles()),
        new PromotedFloats(position, moments),
        RetypedColumns.of(position.schema(), descriptionsAt(recipe)));
  }

  private Stream<TableDescription> descriptionsAt(List<LoggedEvent> events) {
    Set<LoggedEvent> wanted = Collections.newSetFromMap(new IdentityHashMap<>());
    wanted.addAll(events);
    return moments.stream()
        .filter(moment -> wanted.contains(moment.event()))
        .flatMap(moment -> Stream.ofNullable(moment.metadata()));
  }

  /** By name. */
  private List<RefState> refsAt(Moment moment) {
    Map<String, RefState> refs = new TreeMap<>();
    for (Moment earlier : moments.subList(0, moment.index() + 1)) {
      Event event = earlier.event().event();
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
