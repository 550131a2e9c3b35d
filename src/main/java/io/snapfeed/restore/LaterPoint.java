package io.snapfeed.restore;

import org.jspecify.annotations.Nullable;

/**
 * What the search for a whole point came to.
 *
 * @param table the name whose log holds {@code sequence}
 * @param sequence the record at which the ref is whole, or else the last that was looked at
 * @param snapshotId null unless the outcome is {@link Outcome#WHOLE}
 */
public record LaterPoint(
    Outcome outcome,
    String table,
    String ref,
    long sequence,
    @Nullable Long snapshotId,
    long changedAtMs) {

  /** Whether there is a later point that has files, and all of them. */
  public enum Outcome {
    WHOLE,
    NONE,
    /** The search ended at its limit. */
    UNKNOWN
  }
}
