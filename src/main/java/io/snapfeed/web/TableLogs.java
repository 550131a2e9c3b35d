package io.snapfeed.web;

import io.snapfeed.replay.source.TableLog;
import java.util.function.Function;

/** Opens tables' logs, wherever they are kept. */
public interface TableLogs {
  /** Runs the reader on the table's log as it is now, and closes the log. */
  <T> T read(String table, Function<TableLog, T> reader);
}
