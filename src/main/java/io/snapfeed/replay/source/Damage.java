package io.snapfeed.replay.source;

import io.snapfeed.error.CorruptLogException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a reader does on finding that the log is not as the feed wrote it. */
public final class Damage {
  public static final Damage REFUSED = new Damage(null);

  private final @Nullable Consumer<String> warnings;

  private Damage(@Nullable Consumer<String> warnings) {
    this.warnings = warnings;
  }

  /** Reads on, and tells of each finding once. */
  public static Damage tolerated(Consumer<String> warnings) {
    Set<String> told = new HashSet<>();
    return new Damage(
        finding -> {
          if (told.add(finding)) {
            warnings.accept(finding);
          }
        });
  }

  public boolean isTolerated() {
    return warnings != null;
  }

  /**
   * Returns only if damage is tolerated.
   *
   * @param finding whole sentences
   */
  public void found(String finding) {
    if (warnings == null) {
      throw new CorruptLogException(
          finding
              + " Run `snapfeed verify` for the details. To read the log in spite of the damage,"
              + " add --allow-broken.");
    }
    warnings.accept(finding);
  }

  /** The same for a hole in what was asked for. */
  public void found(LostRecords lost) {
    found(lost.sentence());
  }
}
