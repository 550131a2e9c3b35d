package io.snapfeed.triggers;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.Totals;
import io.snapfeed.event.Trigger;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a table's events have said so far, as {@link TriggerFold} stores it.
 *
 * @param sequence of the last event
 * @param isWatched false after a drop, and while the feed's settings leave the table out
 * @param columns a fingerprint of the schema's columns
 * @param main where it stands now
 * @param settled where it stood when the last commit ended
 * @param settledSequence of that commit's end
 * @param arrival what the table's discovery means for the next move of main
 * @param isIncremental whether main has only had appends and compactions, each on top of the last,
 *     since its rows last changed
 * @param open the trigger of the unfinished commit, if it will have one
 * @param lastTrigger the sequence of the last one that was published
 * @param quietSinceMs the rows have not changed since this time
 */
@StoredFormat
public record TableFacts(
    long sequence,
    @Nullable String uuid,
    boolean isWatched,
    @Nullable String columns,
    MainState main,
    MainState settled,
    long settledSequence,
    Arrival arrival,
    boolean isIncremental,
    @Nullable Trigger open,
    @Nullable Long lastTrigger,
    long quietSinceMs,
    @Nullable Long dataChangedAtMs,
    TableHealth.@Nullable DataChange lastDataChange) {

  public static final TableFacts UNSEEN =
      new TableFacts(
          0,
          null,
          false,
          null,
          MainState.UNKNOWN,
          MainState.UNKNOWN,
          0,
          Arrival.OVER,
          true,
          null,
          null,
          0,
          null,
          null);

  @StoredFormat
  enum Arrival {
    /** The next baseline only shows what was there before the feed. */
    FOUND,
    /** Its first rows take the place of another table's, which no event lists as removed. */
    REPLACES_ANOTHER,
    /** The same, and that table had other columns. */
    REPLACES_OTHER_COLUMNS,
    OVER
  }

  /** Empty for a table that is gone, or of which no commit has ended yet. */
  public Optional<TableHealth> health(String table, List<TableHealth.ActiveAlert> alerts) {
    if (!isWatched || settledSequence == 0) {
      return Optional.empty();
    }
    Totals totals = settled.totals();
    return Optional.of(
        new TableHealth(
            table,
            settledSequence,
            dataChangedAtMs,
            lastDataChange,
            totals,
            settled.smallFiles(),
            totals == null || totals.dataFiles() == 0
                ? null
                : (double) totals.deleteFiles() / totals.dataFiles(),
            alerts));
  }
}
