package io.snapfeed.event;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record of the health topic: the state of a table's data, as of one commit.
 *
 * @param sequence the last record of the events topic that it accounts for
 * @param dataChangedAtMs when main's rows last changed. Until the log has shown a change, it is
 *     when main's snapshot was made. Null if that is not known either, or there is no snapshot
 * @param lastDataChange null until the log has shown one
 * @param totals what main holds; null if the feed has not counted it
 * @param smallFiles main's data files under {@link #SMALL_FILE_BYTES}; null until the log has shown
 *     all of main's files
 * @param deleteFilesPerDataFile null without totals or without data files
 * @param alerts those that fire, or cannot be judged
 */
public record TableHealth(
    String table,
    long sequence,
    @Nullable Long dataChangedAtMs,
    @Nullable DataChange lastDataChange,
    @Nullable Totals totals,
    @Nullable Long smallFiles,
    @Nullable Double deleteFilesPerDataFile,
    List<ActiveAlert> alerts) {

  /** It is fixed, because the count is kept up from each commit's files. */
  public static final long SMALL_FILE_BYTES = 32L << 20;

  /**
   * A whole commit that changed main's rows. The first six fields are its {@link Trigger}'s.
   *
   * @param removedShare from 0 to 1: the rows that it removed, of those that the table had. It
   *     counts files where rows are not known, and is null where neither is
   * @param shrinkShare the same, less the rows that it added
   */
  public record DataChange(
      long sequence,
      @Nullable Long baseSnapshotId,
      @Nullable Long snapshotId,
      List<Change> changes,
      Counts counts,
      boolean reset,
      @Nullable Double removedShare,
      @Nullable Double shrinkShare) {}

  /** A condition of an alert that is not known to be in order, and since when. */
  public record ActiveAlert(
      String alert, TableAlert.Condition condition, TableAlert.State state, long sinceMs) {}

  /** Whether the feed has published records of the table that this does not account for. */
  public boolean isBehind(TableStatus status) {
    return status.sequence() > sequence;
  }
}
