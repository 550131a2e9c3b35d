package io.snapfeed.cli.operations;

import io.snapfeed.cli.output.Field;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.service.Units;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table's status as {@code snapfeed status} shows it.
 *
 * @param stale whether its owner has stopped reporting, so that the status may no longer be true
 */
record StatusLine(TableStatus status, boolean stale, RowStatusLine rows, long nowMs) {
  /** What scripts get: the status record's fields, and what is derived from them. */
  static final List<Field<StatusLine>> FIELDS =
      withRows(
          RowStatusLine.FIELDS,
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
          Field.detail("reported_at_ms", line -> line.status.reportedAtMs()));

  static final List<Field<StatusLine>> COLUMNS =
      withRows(
          RowStatusLine.COLUMNS,
          Field.shown("table", line -> line.status.table()),
          Field.shown("state", StatusLine::state),
          Field.shown("sequence", line -> line.status.sequence()),
          Field.shown("lag", line -> length(line.lagMs())),
          Field.shown("last_change", line -> line.ago(line.status.lastChangeMs())),
          Field.shown("reported", line -> line.ago(line.status.reportedAtMs())),
          Field.shown("owner", line -> line.status.owner()),
          Field.shown("error", line -> line.status.error()));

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
        nowMs);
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
  private static List<Field<StatusLine>> withRows(
      List<Field<RowStatusLine>> rows, Field<StatusLine>... own) {
    List<Field<StatusLine>> all = new ArrayList<>();
    for (Field<StatusLine> field : own) {
      all.add(field);
    }
    rows.forEach(field -> all.add(field.of(StatusLine::rows)));
    return all;
  }

  private @Nullable String ago(@Nullable Long atMs) {
    return atMs == null ? null : length(Math.max(0, nowMs - atMs)) + " ago";
  }

  static @Nullable String length(@Nullable Long millis) {
    return millis == null ? null : Units.duration(Duration.ofMillis(millis));
  }
}
