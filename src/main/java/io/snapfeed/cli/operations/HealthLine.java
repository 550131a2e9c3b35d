package io.snapfeed.cli.operations;

import io.snapfeed.cli.output.Field;
import io.snapfeed.event.Change;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.service.Units;
import io.snapfeed.triggers.ChangeText;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What {@code snapfeed status} shows of a table's data.
 *
 * @param health null if none is published
 * @param behind whether the feed has published commits that it does not account for
 */
record HealthLine(@Nullable TableHealth health, boolean behind, long nowMs) {
  static final List<Field<HealthLine>> FIELDS =
      List.of(
          Field.detail("data_changed_at_ms", line -> line.read(TableHealth::dataChangedAtMs)),
          Field.detail(
              "last_data_changes",
              line ->
                  line.ofChange(
                      change -> change.changes().stream().map(Change::toString).toList())),
          Field.detail(
              "added_records", line -> line.ofChange(change -> change.counts().added().records())),
          Field.detail(
              "removed_records",
              line -> line.ofChange(change -> change.counts().removed().records())),
          Field.detail(
              "added_delete_records",
              line -> line.ofChange(change -> change.counts().added().deleteRecords())),
          Field.detail(
              "added_files", line -> line.ofChange(change -> change.counts().added().files())),
          Field.detail(
              "removed_files", line -> line.ofChange(change -> change.counts().removed().files())),
          Field.detail(
              "removed_share", line -> line.ofChange(TableHealth.DataChange::removedShare)),
          Field.detail("shrink_share", line -> line.ofChange(TableHealth.DataChange::shrinkShare)),
          Field.detail("small_files", line -> line.read(TableHealth::smallFiles)),
          Field.detail(
              "delete_files_per_data_file", line -> line.read(TableHealth::deleteFilesPerDataFile)),
          Field.detail("alerts", line -> line.read(HealthLine::alerts)),
          Field.detail("health_behind", line -> line.read(known -> line.behind)));

  static final List<Field<HealthLine>> COLUMNS =
      List.of(
          Field.shown("new_data", HealthLine::age),
          Field.shown("last_commit", line -> line.ofChange(HealthLine::describe)),
          Field.shown("small_files", line -> line.read(TableHealth::smallFiles)),
          Field.shown("deletes/file", line -> line.read(HealthLine::deleteRatio)),
          Field.shown("alerts", line -> line.read(HealthLine::alerts)));

  static HealthLine of(@Nullable TableHealth health, TableStatus status, long nowMs) {
    return new HealthLine(health, health != null && health.isBehind(status), nowMs);
  }

  Stream<String> alertStates() {
    return Stream.ofNullable(health)
        .flatMap(known -> known.alerts().stream())
        .map(active -> active.state().toString());
  }

  private @Nullable String age() {
    Long atMs = read(TableHealth::dataChangedAtMs);
    return atMs == null
        ? null
        : StatusLine.length(Math.max(0, nowMs - atMs)) + " ago" + (behind ? ", or since" : "");
  }

  private static String describe(TableHealth.DataChange change) {
    Double share = change.removedShare();
    return change.reset()
        ? "all rows anew"
        : ChangeText.of(change.changes(), change.counts())
            + (share == null || share == 0 ? "" : " (" + Units.percent(share) + ")");
  }

  private static @Nullable String deleteRatio(TableHealth health) {
    Double ratio = health.deleteFilesPerDataFile();
    return ratio == null || ratio == 0 ? null : String.format(Locale.ROOT, "%.2f", ratio);
  }

  private static List<String> alerts(TableHealth health) {
    return health.alerts().stream()
        .map(active -> active.alert() + ":" + active.state())
        .distinct()
        .toList();
  }

  private <T> @Nullable T ofChange(Function<TableHealth.DataChange, @Nullable T> field) {
    TableHealth.DataChange change = read(TableHealth::lastDataChange);
    return change == null ? null : field.apply(change);
  }

  private <T> @Nullable T read(Function<TableHealth, @Nullable T> field) {
    return health == null ? null : field.apply(health);
  }
}
