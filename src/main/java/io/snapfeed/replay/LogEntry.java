package io.snapfeed.replay;

import io.snapfeed.replay.source.LoggedEvent;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An event, and for a commit what became of its snapshot. */
public record LogEntry(LoggedEvent event, @Nullable Fate fate) {
  /** Why no branch or tag descends from a snapshot. */
  public enum Fate {
    /** It was committed to no branch, and none has stood at it since. */
    STAGED,
    /** Its branch was rolled back, moved elsewhere, replaced or removed. */
    ABANDONED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
