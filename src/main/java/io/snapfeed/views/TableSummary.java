package io.snapfeed.views;

import io.snapfeed.event.Totals;
import org.jspecify.annotations.Nullable;

/** The part of a {@link TableRecord} that the list of all tables shows. It is kept in memory. */
public record TableSummary(
    String table,
    TableRecord.Lifecycle lifecycle,
    long sequence,
    @Nullable Totals totals,
    @Nullable LastCommit lastCommit) {
  public static TableSummary of(TableRecord state) {
    return new TableSummary(
        state.table(), state.lifecycle(), state.sequence(), state.totals(), state.lastCommit());
  }
}
