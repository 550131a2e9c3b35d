package io.snapfeed.event;

import java.util.Locale;

/**
 * A record of the control topic: something asked of whichever instance owns a table.
 *
 * @param target a table's name; for a wake-up also the location of any file under a table
 */
public record ControlRequest(Action action, String target) {

  /** What is asked. */
  public enum Action {
    /** Poll now. It is only a hint. */
    WAKE,
    PAUSE,
    RESUME,
    BASELINE,
    UNKNOWN,
    /** The feed has found the table under another name, so its drop needs no grace. */
    RENAMED,
    /** Publish a truncation and all rows again, as row changes. */
    RESTATE,
    /** Give up on a webhook's calls for a table. The target names the webhook and the calls too. */
    SKIP;

    /** The name in records. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
