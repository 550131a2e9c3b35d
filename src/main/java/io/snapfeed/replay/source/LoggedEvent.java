package io.snapfeed.replay.source;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Tally;

/** A whole event and the records that hold it. */
public record LoggedEvent(long firstSequence, long lastSequence, Event event) {
  public Envelope envelope() {
    return event.envelope();
  }

  public Details details() {
    return event.details();
  }

  public boolean is(EventType type) {
    return envelope().type() == type;
  }

  /** The same event with only these details, and without its partitions, to be kept in memory. */
  public LoggedEvent keeping(Details details) {
    Tally tally = new Tally(event.tally().counts(), event.tally().totals(), Partitions.NONE);
    return new LoggedEvent(
        firstSequence,
        lastSequence,
        new Event(envelope(), details, tally, event.aborted(), event.endOfCommit()));
  }
}
