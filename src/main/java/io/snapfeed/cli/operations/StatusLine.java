package io.snapfeed.cli.operations;

import io.snapfeed.cli.output.Field;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.service.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A table's status as {@code snapfeed status} shows it.
 *
 * @param stale whether its owner has stopped reporting, so that the status may no longer be true
 */
record StatusLine(
    TableStatus status,
    boolean stale,
    RowStatusLine rows,
    HealthLine health,
    List<StageLine> stages,
    long nowMs) {
  /** What scripts get: the status record's fields, and what is derived from them. */
  static final List<Field<StatusLine>> FIELDS =
      joined(
          List.of(
              Field.detail("table", line -> line.status.table()),
              Field.detail("state", StatusLine::state),
              Field.detail("reported_state", line -> line.status.state().toString()),
              Field.detail("sequence", line -> line.status.sequence()),
              Field.detail("metadata_location", line -> line.status.metadataLocation()),
              Field.detail("lag_ms", StatusLine::lagMs),
              Field.detail("checked_through_ms", line -> line.status.checkedThroughMs()),
              Field.detail("last_change_ms", line -> line.status.lastChangeMs()),
              Field.detail("owner", line -> line.status.owner()),
              Field.detail("shard", line -> line.status.shard()),
              Field.detail("error", line -> line.status.error()),
              Field.detail("failing_since_ms", line -> line.status.failingSinceMs()),
              Field.detail("history_expires_at_ms", line -> line.status.historyExpiresAtMs()),
              Field.detail("reported_at_ms", line -> line.status.reportedAtMs())),
          of(RowStatusLine.FIELDS, StatusLine::rows),
          of(HealthLine.FIELDS, StatusLine::health),
          List.of(Field.detail("stages", StatusLine::stages)));

  static final List<Field<StatusLine>> COLUMNS =
      joined(
          List.of(
              Field.shown("table", line -> line.status.table()),
              Field.shown("state", StatusLine::state),
              Field.shown("sequence", line -> line.status.sequence()),
              Field.shown("lag", line -> length(line.lagMs())),
              Field.shown("last_change", line -> line.ago(line.status.lastChangeMs())),
              Field.shown("reported", line -> line.ago(line.status.reportedAtMs())),
              Field.shown("owner", line -> line.status.owner())),
          of(HealthLine.COLUMNS, StatusLine::health),
          List.of(Field.shown("error", line -> line.status.error())),
          of(RowStatusLine.COLUMNS, StatusLine::rows));

  /**
   * Nobody reports on a table that is dropped or no longer watched, so its status never goes stale.
   */
  static StatusLine of(
      TableStatus status, @Nullable StageStatus rows, Duration staleAfter, long nowMs) {
    boolean silent = nowMs - status.reportedAtMs() > staleAfter.toMillis();
    return new StatusLine(
        status,
        silent && !status.needsNoRefresh(),
        RowStatusLine.of(rows, staleAfter, nowMs),
        HealthLine.of(null, status, nowMs),
        List.of(),
        nowMs);
  }

  StatusLine with(@Nullable TableHealth data, List<StageLine> behind) {
    return new StatusLine(status, stale, rows, HealthLine.of(data, status, nowMs), behind, nowMs);
  }

  String state() {
    return stale ? "stale" : status.state().toString();
  }

  /** How far behind the table was when its owner reported, or is by now if the owner is silent. */
  @Nullable Long lagMs() {
    Long checked = status.checkedThroughMs();
    if (checked == null || status.state() == TableStatus.State.ABSENT) {
      return null;
    }
    return Math.max(0, (stale ? nowMs : status.reportedAtMs()) - checked);
  }

  @SafeVarargs
  private static List<Field<StatusLine>> joined(List<Field<StatusLine>>... groups) {
    List<Field<StatusLine>> all = new ArrayList<>();
    for (List<Field<StatusLine>> group : groups) {
      all.addAll(group);
    }
    return all;
  }

  private static <T> List<Field<StatusLine>> of(
      List<Field<T>> fields, Function<StatusLine, T> part) {
    return fields.stream().map(field -> field.of(part)).toList();
  }

  private @Nullable String ago(@Nullable Long atMs) {
    return atMs == null ? null : length(Math.max(0, nowMs - atMs)) + " ago";
  }

  static @Nullable String length(@Nullable Long millis) {
    return millis == null ? null : Units.duration(Duration.ofMillis(millis));
  }
}
