package io.snapfeed.replay;

import io.snapfeed.event.ContentFile;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.Locale;

/** What one event did to one file. */
public record FileChange(LoggedEvent event, Action action, ContentFile file) {
  /** The first three are an event's own lists; the others are read from whole inventories. */
  public enum Action {
    ADDED,
    REMOVED,
    UPDATED,
    /** An inventory holds it, and the log does not show the commit that added it. */
    PRESENT,
    /** An inventory or a drop no longer holds it, and the log shows no commit that removed it. */
    GONE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
