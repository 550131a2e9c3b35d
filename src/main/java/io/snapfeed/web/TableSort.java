package io.snapfeed.web;

import io.snapfeed.event.Counts;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.Totals;
import io.snapfeed.views.LastCommit;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** The orders of the list of tables. Tables that lack the figure come last. */
enum TableSort {
  NAME(row -> 0),
  @SuppressWarnings("EnumOrdinal") // Health is declared in this order.
  HEALTH(row -> row.health().ordinal()),
  LAG(row -> descending(Optional.ofNullable(row.lagMs()))),
  LAST_COMMIT(
      row -> descending(Optional.ofNullable(row.lastCommit()).map(LastCommit::changedAtMs))),
  SIZE(row -> descending(Optional.ofNullable(row.totals()).map(Totals::bytes))),
  DATA_CHANGED(row -> descending(figures(row).map(TableHealth::dataChangedAtMs))),
  ADDED_RECORDS(row -> descending(counts(row).map(counts -> counts.added().records()))),
  REMOVED_RECORDS(row -> descending(counts(row).map(counts -> counts.removed().records()))),
  REMOVED_SHARE(row -> descendingRatio(change(row).map(TableHealth.DataChange::removedShare))),
  SMALL_FILES(row -> descending(figures(row).map(TableHealth::smallFiles))),
  DELETE_FILES_PER_DATA_FILE(
      row -> descendingRatio(figures(row).map(TableHealth::deleteFilesPerDataFile))),
  ALERTS(row -> descending(figures(row).map(TableSort::firingAlerts)));

  @SuppressWarnings("ImmutableEnumChecker")
  private final ToLongFunction<TableRow> rank;

  TableSort(ToLongFunction<TableRow> rank) {
    this.rank = rank;
  }

  /** The lowest comes first. */
  long rankOf(TableRow row) {
    return rank.applyAsLong(row);
  }

  private static Optional<TableHealth> figures(TableRow row) {
    return Optional.ofNullable(row.dataHealth()).map(DataHealth::figures);
  }

  private static Optional<TableHealth.DataChange> change(TableRow row) {
    return figures(row).map(TableHealth::lastDataChange);
  }

  /** After a reset the difference is not known. */
  private static Optional<Counts> counts(TableRow row) {
    return change(row).filter(change -> !change.reset()).map(TableHealth.DataChange::counts);
  }

  private static long firingAlerts(TableHealth figures) {
    return figures.alerts().stream()
        .filter(alert -> alert.state() == TableAlert.State.FIRING)
        .count();
  }

  private static long descending(Optional<Long> value) {
    return value.map(number -> -number).orElse(Long.MAX_VALUE);
  }

  /** The bits of doubles that are not negative have the same order as the doubles. */
  private static long descendingRatio(Optional<Double> value) {
    return descending(value.map(Double::doubleToLongBits));
  }
}
