package io.snapfeed.replay;

import io.snapfeed.error.ActionRequiredException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The log is sound, but cannot tell for certain what was asked. The message names the nearest
 * points that work.
 */
public final class NoAnswerException extends ActionRequiredException {
  /**
   * A point that the log can answer for.
   *
   * @param table the name whose log holds the sequence
   * @param snapshotId null for a table without data
   */
  public record Alternative(
      String table, String ref, long sequence, @Nullable Long snapshotId, long changedAtMs) {}

  private final transient @Nullable Point point;
  private final transient List<Alternative> nearest;
  private final boolean conclusive;

  public NoAnswerException(
      String message, @Nullable Point point, List<Alternative> nearest, boolean conclusive) {
    super(message);
    this.point = point;
    this.nearest = nearest;
    this.conclusive = conclusive;
  }

  /** What was asked for; null if the log can answer for no point at all. */
  public @Nullable Point point() {
    return point;
  }

  /** The nearest points that work, oldest first. */
  public List<Alternative> nearest() {
    return nearest;
  }

  /** Whether reading more of the log would change nothing. */
  boolean isConclusive() {
    return conclusive;
  }
}
