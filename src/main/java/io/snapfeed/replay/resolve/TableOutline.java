package io.snapfeed.replay.resolve;

import io.snapfeed.event.Details;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FormerName;
import io.snapfeed.replay.files.LazyList;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The events of one name, and before each discovery of a renamed table those that the table had
 * under its earlier names. Like an {@link EventOutline}, it grows backwards on demand.
 */
public final class TableOutline {
  /**
   * A place where earlier events may be read.
   *
   * @param earliest the event that they would precede; null if there is none yet
   * @param later how many events follow that place
   */
  private record Frontier(@Nullable LoggedEvent earliest, int later, Runnable extend) {}

  private final LogReader reader;
  private final UnaryOperator<Details> kept;
  private final EventOutline own;
  private final Map<String, EventOutline> formers = new HashMap<>();
  private final List<Frontier> frontiers = new ArrayList<>();
  private final Set<String> gone = new LinkedHashSet<>();
  private List<LoggedEvent> events = List.of();

  /**
   * Reads from the last landmark that is early enough.
   *
   * @param kept chooses what to keep in memory of each event's details
   * @param proceed sees every record of this first read, and may end it at an event's first part
   */
  public TableOutline(
      LogReader reader,
      Predicate<Landmark> earlyEnough,
      UnaryOperator<Details> kept,
      Predicate<FeedRecord> proceed) {
    this.reader = reader;
    this.kept = kept;
    this.own = new EventOutline(reader, LogReader.END, earlyEnough, kept);
    own.begin(proceed);
    splice();
  }

  /** Reads further back at the newest place that can be. Returns false if there is none. */
  public boolean extendEarlier() {
    return extendBefore(event -> true);
  }

  /** The same, but only before an event that meets the condition. */
  public boolean extendBefore(Predicate<LoggedEvent> condition) {
    for (Frontier frontier : frontiers) {
      if (frontier.earliest() == null || condition.test(frontier.earliest())) {
        frontier.extend().run();
        splice();
        return true;
      }
    }
    return false;
  }

  /** Reads on to the end of the log. Returns false if it was there already. */
  public boolean extendLater() {
    boolean extended = own.extendLater();
    splice();
    return extended;
  }

  /** All that was read, oldest first. */
  public List<LoggedEvent> events() {
    return events;
  }

  /** The newest events, back to the first place where others are still to be read. */
  public List<LoggedEvent> newestEvents() {
    return frontiers.isEmpty()
        ? events
        : events.subList(events.size() - frontiers.get(0).later(), events.size());
  }

  /**
   * In sentences, which logs of earlier names turned out to be gone, or to have lost their start.
   */
  public List<String> goneNotes() {
    return List.copyOf(gone);
  }

  /** Says that these events are partly from the logs of earlier names, if they are. */
  public Optional<String> renameNote(Stream<LoggedEvent> shown) {
    String names =
        shown
            .map(LoggedEvent::table)
            .filter(name -> !name.equals(reader.table()))
            .distinct()
            .collect(Collectors.joining(" and "));
    return names.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "The table was renamed to %s, so this also comes from the log of %s. Each name has sequences of its own."
                .formatted(reader.table(), names));
  }

  LogReader reader() {
    return reader;
  }

  boolean reachesEnd() {
    return own.reachesEnd();
  }

  private void splice() {
    frontiers.clear();
    gone.clear();
    List<LoggedEvent> found = new ArrayList<>();
    List<LoggedEvent> mine = ownEvents();
    for (int i = mine.size() - 1; i >= 0; i--) {
      found.add(mine.get(i));
      followRenames(mine.get(i), found);
    }
    if (own.hasEarlier()) {
      frontiers.add(
          new Frontier(mine.isEmpty() ? null : mine.get(0), found.size(), own::extendEarlier));
    }
    Collections.reverse(found);
    events = found;
  }

  /** Whoever tolerates damage gets the log as far as it goes. */
  private List<LoggedEvent> ownEvents() {
    List<LoggedEvent> mine = own.events();
    int last = mine.size() - 1;
    if (last > 0 && mine.get(last).isLost() && own.reachesEnd() && reader.damage().isTolerated()) {
      reader.damage().found(mine.get(last).asLost());
      return mine.subList(0, last);
    }
    return mine;
  }

  /** A table that comes back to its name is followed no further: those events are here already. */
  private void followRenames(LoggedEvent event, List<LoggedEvent> newestFirst) {
    FormerName from = event.details().renamedFrom();
    List<FormerName> visited = new ArrayList<>(0);
    while (from != null && !from.table().equals(reader.table()) && !visited.contains(from)) {
      visited.add(from);
      from = addFormer(from, event.envelope().tableUuid(), newestFirst);
    }
  }

  /** Adds the table's events under one name, and returns the name that it had before that. */
  private @Nullable FormerName addFormer(
      FormerName name, @Nullable String uuid, List<LoggedEvent> newestFirst) {
    EventOutline outline = formers.get(name.table());
    if (outline == null || outline.until() <= name.sequence()) {
      addFrontier(newestFirst, () -> open(name));
      return null;
    }
    List<LoggedEvent> stored = outline.events();
    long missingThrough = name.sequence();
    boolean mayHaveReturned = false;
    for (int i = indexOf(name.sequence(), stored); i >= 0; i--) {
      LoggedEvent event = stored.get(i);
      if (i == 0 && event.isLost()) {
        break;
      }
      missingThrough = event.firstSequence() - 1;
      if (isOfAnotherTable(event, uuid)) {
        // Other tables may have had the name while this one was away from it.
        if (mayHaveReturned) {
          continue;
        }
        return null;
      }
      newestFirst.add(event);
      mayHaveReturned = event.mayContinueTable();
      FormerName earlier = event.details().renamedFrom();
      if (earlier != null || (event.is(EventType.TABLE_DISCOVERED) && !event.mayContinueTable())) {
        return earlier;
      }
    }
    if (missingThrough > 0 && outline.hasEarlier()) {
      addFrontier(newestFirst, outline::extendEarlier);
    } else if (missingThrough > 0) {
      gone.add(
          "The table was renamed from %s, whose log is gone up to record %d. Pass --archive for older history."
              .formatted(name.table(), missingThrough));
    }
    return null;
  }

  private void addFrontier(List<LoggedEvent> newestFirst, Runnable extend) {
    frontiers.add(
        new Frontier(newestFirst.get(newestFirst.size() - 1), newestFirst.size(), extend));
  }

  private void open(FormerName name) {
    EventOutline outline =
        new EventOutline(
            reader.of(name.table()),
            name.sequence() + 1,
            landmark -> landmark.sequence() <= name.sequence(),
            kept);
    outline.begin(record -> true);
    formers.put(name.table(), outline);
  }

  /** A format v1 table may get its UUID late. */
  private static boolean isOfAnotherTable(LoggedEvent event, @Nullable String uuid) {
    String found = event.envelope().tableUuid();
    return found == null ? event.is(EventType.TABLE_DROPPED) : !found.equals(uuid);
  }

  /** Of the last event that starts at or before the sequence; -1 if there is none. */
  private static int indexOf(long sequence, List<LoggedEvent> events) {
    List<Long> starts = new LazyList<>(events.size(), index -> events.get(index).firstSequence());
    int found = Collections.binarySearch(starts, sequence);
    return found >= 0 ? found : -found - 2;
  }
}
