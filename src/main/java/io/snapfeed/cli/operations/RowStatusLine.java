package io.snapfeed.cli.operations;

import io.snapfeed.cli.output.Field;
import io.snapfeed.kafka.follow.StageStatus;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What {@code snapfeed status} shows of a table's row changes.
 *
 * @param status null if none are published
 * @param stale whether its owner has stopped reporting
 */
record RowStatusLine(@Nullable StageStatus status, boolean stale, long nowMs) {
  static final List<Field<RowStatusLine>> FIELDS =
      List.of(
          Field.detail("rows_state", RowStatusLine::state),
          Field.detail("rows_sequence", line -> line.read(StageStatus::sequence)),
          Field.detail("rows_position", line -> line.read(StageStatus::position)),
          Field.detail("rows_lag_ms", RowStatusLine::lagMs),
          Field.detail("rows_progress", line -> line.read(StageStatus::progress)),
          Field.detail("rows_owner", line -> line.read(StageStatus::owner)),
          Field.detail("rows_error", line -> line.read(StageStatus::error)),
          Field.detail("rows_files_expire_at_ms", line -> line.read(StageStatus::expiresAtMs)));

  static final List<Field<RowStatusLine>> COLUMNS =
      List.of(
          Field.shown("rows", RowStatusLine::stateWithProgress),
          Field.shown("position", line -> line.read(StageStatus::position)),
          Field.shown("rows_lag", line -> StatusLine.length(line.lagMs())),
          Field.shown("files_expire", RowStatusLine::expiry),
          Field.shown("rows_error", line -> line.read(StageStatus::error)));

  static RowStatusLine of(@Nullable StageStatus status, Duration staleAfter, long nowMs) {
    boolean silent = status != null && nowMs - status.reportedAtMs() > staleAfter.toMillis();
    return new RowStatusLine(status, silent, nowMs);
  }

  @Nullable String state() {
    return stale ? "stale" : read(known -> known.state().toString());
  }

  /** A silent owner may have been behind since its last report. */
  private @Nullable Long lagMs() {
    return read(
        known ->
            stale
                ? Math.max(known.lagMs(nowMs), nowMs - known.reportedAtMs())
                : known.lagMs(known.reportedAtMs()));
  }

  private @Nullable String stateWithProgress() {
    Double progress = stale ? null : read(StageStatus::progress);
    return progress == null ? state() : state() + " " + (int) (100 * progress) + "%";
  }

  private @Nullable String expiry() {
    Long atMs = read(StageStatus::expiresAtMs);
    return atMs == null
        ? null
        : atMs <= nowMs ? "any time" : "in " + StatusLine.length(atMs - nowMs);
  }

  private <T> @Nullable T read(Function<StageStatus, @Nullable T> field) {
    return status == null ? null : field.apply(status);
  }
}
