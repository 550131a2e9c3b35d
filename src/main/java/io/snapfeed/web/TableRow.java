package io.snapfeed.web;

import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.event.Totals;
import io.snapfeed.views.LastCommit;
import io.snapfeed.views.TableRecord;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One table in the list of all: what its status, the views and the health topic say together.
 *
 * @param lagMs how old a change that is not published yet can be
 * @param sequence the last record that the views account for
 * @param incomplete whether records were missing or broken since the last baseline
 */
record TableRow(
    String table,
    Health health,
    @Nullable Long lagMs,
    @Nullable String error,
    TableRecord.@Nullable Lifecycle lifecycle,
    long sequence,
    @Nullable Totals totals,
    @Nullable LastCommit lastCommit,
    boolean incomplete,
    @Nullable DataHealth dataHealth) {

  static TableRow of(
      String table,
      @Nullable TableStatus status,
      @Nullable TableRecord summary,
      @Nullable TableHealth figures,
      long nowMs,
      Duration staleAfter) {
    Health reported =
        status == null
            ? Health.UNKNOWN
            : health(status, nowMs - status.reportedAtMs() > staleAfter.toMillis());
    Health health =
        summary == null || (status != null && status.sequence() > summary.sequence())
            ? reported
            : explained(reported, summary.lifecycle());
    Long lag = status == null ? null : lag(status, health, nowMs);
    String error = status == null ? null : status.error();
    DataHealth data = figures == null ? null : DataHealth.of(figures, status);
    return summary == null
        ? new TableRow(table, health, lag, error, null, 0, null, null, false, data)
        : new TableRow(
            table,
            health,
            lag,
            error,
            summary.lifecycle(),
            summary.sequence(),
            summary.totals(),
            summary.lastCommit(),
            summary.incomplete(),
            data);
  }

  private static Health health(TableStatus status, boolean overdue) {
    return switch (status.state()) {
      case OK -> overdue ? Health.STALE : Health.OK;
      case CATCHING_UP -> overdue ? Health.STALE : Health.CATCHING_UP;
      case FAILING -> Health.FAILING;
      case PAUSED -> Health.PAUSED;
      case ABSENT -> Health.ABSENT;
      case UNWATCHED -> Health.UNWATCHED;
      case UNKNOWN -> Health.UNKNOWN;
    };
  }

  /** Nobody reports for ever on a table that is gone, so silence about it is no fault. */
  private static Health explained(Health reported, TableRecord.Lifecycle lifecycle) {
    if (reported != Health.UNKNOWN && reported != Health.STALE) {
      return reported;
    }
    return switch (lifecycle) {
      case DROPPED -> Health.ABSENT;
      case UNWATCHED -> Health.UNWATCHED;
      case LIVE, UNKNOWN -> reported;
    };
  }

  /** A healthy table is polled between its reports, so the report's age is no lag. */
  private static @Nullable Long lag(TableStatus status, Health health, long nowMs) {
    Long checked = status.checkedThroughMs();
    if (checked == null || health == Health.ABSENT || health == Health.UNWATCHED) {
      return null;
    }
    return Math.max(0, (health == Health.OK ? status.reportedAtMs() : nowMs) - checked);
  }
}
