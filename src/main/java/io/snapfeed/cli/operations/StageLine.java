package io.snapfeed.cli.operations;

import io.snapfeed.cli.output.Field;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.service.StageReport;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@code snapfeed status} shows of a table that the triggers, a webhook or a route are behind
 * on. The fields are those of its JSON.
 */
record StageLine(String stage, String table, String state, long lagMs, @Nullable String error) {
  static final List<Field<StageLine>> COLUMNS =
      List.of(
          Field.shown("stage", StageLine::stage),
          Field.shown("table", StageLine::table),
          Field.shown("state", StageLine::state),
          Field.shown("lag", line -> StatusLine.length(line.lagMs)),
          Field.shown("error", StageLine::error));

  static StageLine of(StageReport report, Duration staleAfter, long nowMs) {
    StageStatus status = report.status();
    boolean isSilent = nowMs - status.reportedAtMs() > staleAfter.toMillis();
    return new StageLine(
        report.stage(),
        status.table(),
        isSilent ? "stale" : report.isHeld() ? "held" : status.state().toString(),
        status.lagMs(nowMs),
        status.error());
  }

  /** As a cell of CSV. */
  @Override
  public String toString() {
    return stage + ":" + state;
  }
}
