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
  enum Certainty {
    /** The events so far do not say where the refs are. */
    UNKNOWN,
    /** The table is discovered, and its first baseline is still to come. */
    AWAITING_BASELINE,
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
  record Moment(
      int index,
      LoggedEvent event,
      Certainty certainty,
      FoldPlanner planner,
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

  /** The time that a gap leaves open, between {@code afterMs} and {@code untilMs} exclusive. */
  record GapInterval(Moment gap, long afterMs, long untilMs) {}

  private final String ref;
  private final List<Moment> moments = new ArrayList<>();

  Timeline(List<LoggedEvent> events, String ref) {
    this.ref = ref;
    FoldPlanner planner = new FoldPlanner();
    Moment last = null;
    for (LoggedEvent event : events) {
      boolean anotherTable = event.is(EventType.TABLE_DISCOVERED);
      if (anotherTable) {
        planner = new FoldPlanner();
      }
      FoldPlanner.Node subject = planner.add(event);
      FoldPlanner.Node head = planner.at(ref);
      LoggedEvent arrival =
          last == null || anotherTable || !Objects.equals(last.head(), head)
              ? event
              : last.arrival();
      TableDescription metadata =
          event.details().metadata() != null || last == null
              ? event.details().metadata()
              : last.metadata();
      Certainty certainty =
          after(event, last == null ? Certainty.UNKNOWN : last.certainty(), metadata != null);
      last =
          new Moment(moments.size(), event, certainty, planner, subject, head, arrival, metadata);
      moments.add(last);
    }
  }

  String ref() {
    return ref;
  }

  List<Moment> moments() {
    return moments;
  }

  /** Whether the event says where the ref stands. */
  boolean placesRef(Moment moment) {
    Envelope envelope = moment.event().envelope();
    return !moment.event().event().aborted()
        && (ref.equals(envelope.refName()) || RefFold.restatesAll(envelope.type()));
  }

  /** Whether the ref's files can be told for certain after this moment. */
  boolean works(Moment moment) {
    return moment.certainty() == Certainty.KNOWN
        && (moment.head() == null ? ref.equals(Ref.MAIN) : moment.head().isReplayable());
  }

  Optional<Moment> lastThatWorksBefore(int index) {
    return last(moments.subList(0, index), this::works);
  }

  Optional<Moment> firstThatWorksFrom(int index) {
    return moments.stream().skip(index).filter(this::works).findFirst();
  }

  static Optional<Moment> last(List<Moment> moments, Predicate<Moment> condition) {
    return moments.stream().filter(condition).reduce((earlier, later) -> later);
  }

  /** The stretches of time that the gaps leave open, by one clock. */
  List<GapInterval> gapIntervals(TimeSource clock) {
    return moments.stream()
        .filter(moment -> moment.event().is(EventType.HISTORY_GAP))
        .map(gap -> new GapInterval(gap, lastCertainTime(gap, clock), repairTime(gap, clock)))
        .toList();
  }

  /** The latest time from the gap to its repair, which the outline may not reach. */
  private long repairTime(Moment gap, TimeSource clock) {
    long latest = Long.MIN_VALUE;
    for (Moment moment : moments.subList(gap.index(), moments.size())) {
      latest = Math.max(latest, moment.time(clock));
      if (moment.certainty() != Certainty.IN_GAP) {
        return latest;
      }
    }
    return Long.MAX_VALUE;
  }

  private long lastCertainTime(Moment gap, TimeSource clock) {
    Gap details = gap.event().details().gap();
    if (clock == TimeSource.WRITER && details != null && details.afterMs() != null) {
      return details.afterMs();
    }
    for (int i = gap.index() - 1; i >= 0; i--) {
      if (moments.get(i).event().event().endOfCommit()) {
        return moments.get(i).time(clock);
      }
    }
    return Long.MIN_VALUE;
  }

  private static Certainty after(LoggedEvent logged, Certainty before, boolean described) {
    Event event = logged.event();
    if (event.aborted()) {
      return Certainty.IN_GAP;
    }
    return switch (event.envelope().type()) {
      case TABLE_DISCOVERED ->
          event.envelope().reason() == Reason.START && !event.endOfCommit()
              ? Certainty.AWAITING_BASELINE
              : Certainty.KNOWN;
      case HISTORY_GAP -> Certainty.IN_GAP;
      case TABLE_DROPPED -> Certainty.DROPPED;
      case TABLE_UNWATCHED -> before == Certainty.KNOWN ? Certainty.UNWATCHED : before;
      case TABLE_BASELINE ->
          before == Certainty.IN_GAP && !event.endOfCommit() ? before : Certainty.KNOWN;
      default ->
          switch (before) {
            case UNWATCHED -> Certainty.KNOWN;
            case IN_GAP, AWAITING_BASELINE ->
                !event.endOfCommit() ? before : described ? Certainty.KNOWN : Certainty.UNKNOWN;
            default -> before;
          };
    };
  }
}
