package io.snapfeed.event;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A record of the alerts topic: a condition of an alert has begun or ended for a table.
 *
 * @param alert its name in the settings
 * @param sequence the last record of the events topic that it accounts for
 * @param atMs when the feed decided it. It rises with each alert record of a table
 * @param message what happened, in a sentence or two
 * @param snapshotId where main stands
 * @param rollbackSnapshotId where main stood before the commit that removed too much
 * @param share what that commit removed, from 0 to 1
 * @param dataChangedAtMs as in {@link TableHealth}
 * @param checkedThroughMs when {@code max_age} fires: the feed has read all commits before this
 *     time
 */
public record TableAlert(
    int formatVersion,
    String table,
    @Nullable String tableUuid,
    String alert,
    Condition condition,
    State state,
    long sequence,
    long atMs,
    String message,
    @Nullable Long snapshotId,
    @Nullable Long rollbackSnapshotId,
    @Nullable Double share,
    @Nullable Long dataChangedAtMs,
    @Nullable Long checkedThroughMs) {

  /** What an alert watches. */
  public enum Condition {
    /** The rows have not changed for too long. */
    MAX_AGE,
    /** One commit removed too large a share of the rows. */
    MAX_REMOVED,
    /** The same, after subtracting the rows that it added. */
    MAX_SHRINK,
    UNKNOWN;

    /** The name in records. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Where a condition stands. */
  public enum State {
    FIRING,
    RESOLVED,
    /**
     * Only in {@link TableHealth}: the log shows no recent change, but the feed has not read the
     * table lately, so the table may not be quiet at all.
     */
    FEED_BEHIND,
    UNKNOWN;

    /** The name in records. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
