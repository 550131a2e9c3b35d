package io.snapfeed.replay.source;

import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import org.jspecify.annotations.Nullable;

/**
 * The first record of a discovery or of a baseline of main: a place from which a reader needs
 * nothing earlier.
 */
public record Landmark(long sequence, long changedAtMs, long observedAtMs) {
  public static boolean marks(EventType type, @Nullable String ref) {
    return type == EventType.TABLE_DISCOVERED
        || (type == EventType.TABLE_BASELINE && Ref.MAIN.equals(ref));
  }
}
