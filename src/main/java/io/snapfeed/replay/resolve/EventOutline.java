package io.snapfeed.replay.resolve;

import io.snapfeed.event.Details;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * A stretch of a table's events without their files. It starts at a landmark and grows on demand,
 * so that a question about one point reads no more history than its answer needs.
 */
public final class EventOutline {
  private final LogReader reader;
  private final UnaryOperator<Details> kept;
  private final Deque<Long> earlierStarts = new ArrayDeque<>();
  private final List<LoggedEvent> events = new ArrayList<>();
  private int stride = 1;
  private boolean reachesEnd;

  /**
   * Prepares to read from the last landmark that is early enough.
   *
   * @param kept chooses what to keep in memory of each event's details
   */
  public EventOutline(
      LogReader reader, Predicate<Landmark> earlyEnough, UnaryOperator<Details> kept) {
    this.reader = reader;
    this.kept = kept;
    List<Landmark> landmarks = reader.landmarks();
    long nearest =
        landmarks.stream().filter(earlyEnough).mapToLong(Landmark::sequence).max().orElse(1);
    LongStream.concat(LongStream.of(1), landmarks.stream().mapToLong(Landmark::sequence))
        .filter(sequence -> sequence >= 1 && sequence <= Math.max(1, nearest))
        .distinct()
        .sorted()
        .forEach(earlierStarts::push);
  }

  /**
   * Makes the first read. {@code proceed} sees every record, and may end the read at an event's
   * first part.
   */
  public void begin(Predicate<FeedRecord> proceed) {
    reachesEnd = true;
    events.addAll(read(earlierStarts.pop(), record -> reachesEnd = proceed.test(record)));
  }

  /** Reads further back, twice as far each time. Returns false if there is nothing earlier. */
  public boolean extendEarlier() {
    if (earlierStarts.isEmpty()) {
      return false;
    }
    long from = earlierStarts.pop();
    for (int skipped = 1; skipped < stride && !earlierStarts.isEmpty(); skipped++) {
      from = earlierStarts.pop();
    }
    stride *= 2;
    reachesEnd |= events.isEmpty();
    long until = events.isEmpty() ? Long.MAX_VALUE : events.get(0).firstSequence();
    events.addAll(0, read(from, record -> record.sequence() < until));
    return true;
  }

  /** Reads on to the end of the log. Returns false if it was there already. */
  public boolean extendLater() {
    if (reachesEnd) {
      return false;
    }
    reachesEnd = true;
    events.addAll(
        read(
            events.isEmpty() ? 1 : events.get(events.size() - 1).lastSequence() + 1,
            record -> true));
    return true;
  }

  public List<LoggedEvent> events() {
    return events;
  }

  boolean reachesEnd() {
    return reachesEnd;
  }

  private List<LoggedEvent> read(long from, Predicate<FeedRecord> proceed) {
    List<LoggedEvent> read = new ArrayList<>();
    reader.events(from, proceed, event -> read.add(event.keeping(kept.apply(event.details()))));
    return read;
  }
}
