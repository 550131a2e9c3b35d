package io.snapfeed.replay.resolve;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Gap;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.TableDescription;
import io.snapfeed.log.RefFold;
import io.snapfeed.replay.TimeSource;
import io.snapfeed.replay.source.LoggedEvent;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What the log knows of one ref after each event of a {@link TableOutline}. */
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
   * @param former whether the event is from the log of an earlier name
   * @param grounded whether an event has said where all refs stand, and no record was lost since
   * @param subject the snapshot that the event leads to, on whichever ref
   * @param head where the ref stands; null if it does not exist
   * @param arrival the event that brought the ref there
   * @param hints with the dropped columns that go with {@code metadata}
   */
  record Moment(
      int index,
      LoggedEvent event,
      boolean former,
      boolean grounded,
      Certainty certainty,
      FoldPlanner planner,
      FoldPlanner.@Nullable Node subject,
      FoldPlanner.@Nullable Node head,
      LoggedEvent arrival,
      @Nullable TableDescription metadata,
      @Nullable RestoreHints hints) {

    long time(TimeSource clock) {
      return clock.of(event.envelope());
    }

    /**
     * Whether its {@code changed_at_ms} is only when the feed noticed, as for a drop or for the
     * records that take a table up again.
     */
    boolean hasFeedTime() {
      Envelope envelope = event.envelope();
      return event.is(EventType.TABLE_DROPPED)
          || event.is(EventType.TABLE_UNWATCHED)
          || (envelope.changedAtMs() == envelope.observedAtMs()
              && !event.is(EventType.SNAPSHOT_COMMITTED));
    }

    /** Such as {@code sequence 12 (2026-03-31T10:00:00Z)}. */
    String describe(TimeSource clock) {
      return "sequence %d%s (%s)"
          .formatted(
              event.lastSequence(),
              former ? " of " + event.table() : "",
              Instant.ofEpochMilli(time(clock)));
    }
  }

  /** The time that a gap leaves open, between {@code afterMs} and {@code untilMs} exclusive. */
  record GapInterval(Moment gap, long afterMs, long untilMs) {}

  private final String ref;
  private final List<Moment> moments = new ArrayList<>();
  private final Map<String, FoldPlanner> plannersByUuid = new HashMap<>();

  Timeline(String table, List<LoggedEvent> events, String ref) {
    this.ref = ref;
    Moment last = null;
    for (LoggedEvent event : events) {
      boolean follows =
          last != null
              && last.event().table().equals(event.table())
              && !last.event().isLost()
              && !event.isLost()
              && !event.is(EventType.TABLE_DISCOVERED);
      last = next(follows ? last : null, event, !event.table().equals(table));
      moments.add(last);
    }
  }

  /** {@code before} is null where nothing is known of what directly preceded the event. */
  private Moment next(@Nullable Moment before, LoggedEvent event, boolean former) {
    FoldPlanner planner = before == null ? plannerAt(event) : before.planner();
    if (event.envelope().tableUuid() != null) {
      plannersByUuid.put(event.envelope().tableUuid(), planner);
    }
    FoldPlanner.Node subject = planner.add(event);
    FoldPlanner.Node head = planner.at(ref);
    LoggedEvent arrival =
        before == null || !Objects.equals(before.head(), head) ? event : before.arrival();
    TableDescription metadata =
        event.details().metadata() != null || before == null
            ? event.details().metadata()
            : before.metadata();
    boolean grounded =
        (before != null && before.grounded())
            || (!event.event().aborted() && RefFold.restatesAll(event.envelope().type()));
    Certainty certainty =
        event.isLost()
            ? Certainty.UNKNOWN
            : after(event, before == null ? Certainty.UNKNOWN : before.certainty(), grounded);
    return new Moment(
        moments.size(),
        event,
        former,
        grounded,
        certainty,
        planner,
        subject,
        head,
        arrival,
        metadata,
        hintsAfter(event.details(), before == null ? null : before.hints()));
  }

  /** An event that could have hints and has none outdates the earlier ones. */
  private static @Nullable RestoreHints hintsAfter(Details details, @Nullable RestoreHints before) {
    RestoreHints own = details.restoreHints();
    if (details.metadata() != null) {
      return own;
    } else if (details.snapshot() == null) {
      return before;
    }
    return own == null || before == null ? own : own.withDroppedColumns(before.droppedColumns());
  }

  /** A table keeps its snapshots through a rename, an absence and a hole in its log. */
  private FoldPlanner plannerAt(LoggedEvent event) {
    FoldPlanner known = plannersByUuid.get(event.envelope().tableUuid());
    if (known == null || (event.is(EventType.TABLE_DISCOVERED) && !event.mayContinueTable())) {
      return new FoldPlanner();
    }
    known.forgetRefs();
    return known;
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
    return moments.stream().limit(index).filter(this::works).reduce((earlier, later) -> later);
  }

  Optional<Moment> firstThatWorksFrom(int index) {
    return moments.stream().skip(index).filter(this::works).findFirst();
  }

  /** The stretches of time that the gaps leave open, by one clock. */
  List<GapInterval> gapIntervals(List<Moment> among, TimeSource clock) {
    return among.stream()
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
    Long stated = clock == TimeSource.WRITER && details != null ? details.afterMs() : null;
    for (int i = gap.index() - 1; i >= 0; i--) {
      Moment before = moments.get(i);
      if (!Objects.equals(
          before.event().envelope().tableUuid(), gap.event().envelope().tableUuid())) {
        break;
      } else if (clock == TimeSource.WRITER && before.hasFeedTime()) {
        // What a table did while it was away may be older than the records that took it up again.
        stated = stated != null && stated == before.time(clock) ? null : stated;
      } else if (before.event().event().endOfCommit()) {
        return requireNonNullElse(stated, before.time(clock));
      }
    }
    return requireNonNullElse(stated, Long.MIN_VALUE);
  }

  private static Certainty after(LoggedEvent logged, Certainty before, boolean grounded) {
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
                !event.endOfCommit() ? before : grounded ? Certainty.KNOWN : Certainty.UNKNOWN;
            default -> before;
          };
    };
  }
}
