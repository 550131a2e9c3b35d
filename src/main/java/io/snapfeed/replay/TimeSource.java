package io.snapfeed.replay;

import io.snapfeed.event.Envelope;
import io.snapfeed.replay.source.Landmark;
import java.util.Locale;

/** Whose clock a time is read on. */
public enum TimeSource {
  /** When the ref moved, as the table's writer recorded it. */
  WRITER,
  /** When the feed saw the move. */
  FEED;

  public long of(Envelope envelope) {
    return this == WRITER ? envelope.changedAtMs() : envelope.observedAtMs();
  }

  long of(Landmark landmark) {
    return this == WRITER ? landmark.changedAtMs() : landmark.observedAtMs();
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
