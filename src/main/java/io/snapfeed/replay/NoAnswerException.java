package io.snapfeed.replay;

import io.snapfeed.error.ActionRequiredException;

/**
 * The log is sound, but cannot tell for certain what was asked. The message names the nearest
 * points that work.
 */
public final class NoAnswerException extends ActionRequiredException {
  private final boolean conclusive;

  public NoAnswerException(String message, boolean conclusive) {
    super(message);
    this.conclusive = conclusive;
  }

  /** Whether reading more of the log would change nothing. */
  boolean isConclusive() {
    return conclusive;
  }
}
