package io.snapfeed.replay.resolve;

import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Gap;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.TableDescription;
import io.snapfeed.log.RefFold;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.replay.source.LoggedEvent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the log knows of one ref after each event of an {@link EventOutline}. */
final class Timeline {
  /** How far the log can vouch for the table after an event. */
  enum Standing {
    /** The events so far do not say where the refs are. */
    UNKNOWN,
    /** The table is discovered, and its first baseline is still to come. */
    OPENING,
    KNOWN,
    /** Between a gap and the end of its repair. */
    IN_GAP,
    DROPPED,
    UNWATCHED
  }

  /**
   * The state after one event.
   *
   * @param subject the snapshot that the event leads to, on whichever ref
   * @param head where the ref stands; null if it does not exist
   * @param arrival the event that brought the ref there
   */
  record Step(
      int index,
      LoggedEvent event,
      Standing standing,
      FoldPlanner lineage,
      FoldPlanner.@Nullable Node subject,
      FoldPlanner.@Nullable Node head,
      LoggedEvent arrival,
      @Nullable TableDescription metadata) {

    long time(TimeSource clock) {
      return clock.of(event.envelope());
    }

    /** Such as {@code sequence 12 (2026-03-31T10:00:00Z)}. */
    String describe(TimeSource clock) {
      return "sequence " + event.lastSequence() + " (" + Instant.ofEpochMilli(time(clock)) + ")";
    }
  }

  /**
   * The time that a gap leaves open: later than {@code afterMs} and earlier than {@code untilMs}.
   *
   * @param repair null if the outline ends before it
   */
  record Blind(Step gap, @Nullable Step repair, long afterMs, long untilMs) {}

  private final String ref;
  private final List<Step> steps = new ArrayList<>();

  Timeline(List<LoggedEvent> events, String ref) {
    this.ref = ref;
    FoldPlanner lineage = new FoldPlanner();
    Step last = null;
    for (LoggedEvent event : events) {
      boolean anotherTable = event.is(EventType.TABLE_DISCOVERED);
      if (anotherTable) {
        lineage = new FoldPlanner();
      }
      FoldPlanner.Node subject = lineage.add(event);
      FoldPlanner.Node head = lineage.at(ref);
      LoggedEvent arrival =
          last == null || anotherTable || !Objects.equals(last.head(), head)
              ? event
              : last.arrival();
      TableDescription metadata =
          event.details().metadata() != null || last == null
              ? event.details().metadata()
              : last.metadata();
      Standing standing =
          after(event, last == null ? Standing.UNKNOWN : last.standing(), metadata != null);
      last = new Step(steps.size(), event, standing, lineage, subject, head, arrival, metadata);
      steps.add(last);
    }
  }

  String ref() {
    return ref;
  }

  List<Step> steps() {
    return steps;
  }

  /** Whether the event says where the ref stands. */
  boolean placesRef(Step step) {
    Envelope envelope = step.event().envelope();
    return !step.event().event().aborted()
        && (ref.equals(envelope.refName()) || RefFold.restatesAll(envelope.type()));
  }

  /** Whether the ref's files can be told for certain after this step. */
  boolean works(Step step) {
    return step.standing() == Standing.KNOWN
        && (step.head() == null ? ref.equals(Ref.MAIN) : step.head().isReplayable());
  }

  Optional<Step> lastThatWorksBefore(int index) {
    return last(steps.subList(0, index), this::works);
  }

  Optional<Step> firstThatWorksFrom(int index) {
    return steps.stream().skip(index).filter(this::works).findFirst();
  }

  static Optional<Step> last(List<Step> steps, Predicate<Step> condition) {
    return steps.stream().filter(condition).reduce((earlier, later) -> later);
  }

  /** The stretches of time that the gaps leave open, by one clock. */
  List<Blind> blindSpots(TimeSource clock) {
    List<Blind> spots = new ArrayList<>();
    for (Step gap : steps) {
      if (gap.event().is(EventType.HISTORY_GAP)) {
        Step repair = null;
        long until = Long.MIN_VALUE;
        for (int i = gap.index(); i < steps.size() && repair == null; i++) {
          Step step = steps.get(i);
          until = Math.max(until, step.time(clock));
          repair = step.standing() == Standing.IN_GAP ? null : step;
        }
        spots.add(
            new Blind(
                gap, repair, lastCertainTime(gap, clock), repair == null ? Long.MAX_VALUE : until));
      }
    }
    return spots;
  }

  private long lastCertainTime(Step gap, TimeSource clock) {
    Gap details = gap.event().details().gap();
    if (clock == TimeSource.WRITER && details != null && details.afterMs() != null) {
      return details.afterMs();
    }
    for (int i = gap.index() - 1; i >= 0; i--) {
      if (steps.get(i).event().event().endOfCommit()) {
        return steps.get(i).time(clock);
      }
    }
    return Long.MIN_VALUE;
  }

  private static Standing after(LoggedEvent logged, Standing before, boolean described) {
    Event event = logged.event();
    if (event.aborted()) {
      return Standing.IN_GAP;
    }
    return switch (event.envelope().type()) {
      case TABLE_DISCOVERED ->
          event.envelope().reason() == Reason.START && !event.endOfCommit()
              ? Standing.OPENING
              : Standing.KNOWN;
      case HISTORY_GAP -> Standing.IN_GAP;
      case TABLE_DROPPED -> Standing.DROPPED;
      case TABLE_UNWATCHED -> before == Standing.KNOWN ? Standing.UNWATCHED : before;
      case TABLE_BASELINE ->
          before == Standing.IN_GAP && !event.endOfCommit() ? before : Standing.KNOWN;
      default ->
          switch (before) {
            case UNWATCHED -> Standing.KNOWN;
            case IN_GAP, OPENING ->
                !event.endOfCommit() ? before : described ? Standing.KNOWN : Standing.UNKNOWN;
            default -> before;
          };
    };
  }
}
