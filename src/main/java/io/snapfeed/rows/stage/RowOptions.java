package io.snapfeed.rows.stage;

import io.snapfeed.event.Glob;
import io.snapfeed.rows.format.RowFormat;
import io.snapfeed.rows.layout.ColumnRules;
import java.time.Duration;
import java.util.List;

/** What the {@code rows.*} settings decide. */
public record RowOptions(
    List<Glob> tables,
    RowStart start,
    OnLoss onLoss,
    OnSchema onSchema,
    Compactions compactions,
    ColumnRules columns,
    int partitions,
    RowFormat format,
    Duration maxBackoff) {

  /** Where a table begins that is older than the stage. */
  public enum RowStart {
    SNAPSHOT,
    EARLIEST,
    NOW
  }

  /** What happens where no changes can take a copy to the next commit. */
  public enum OnLoss {
    STOP,
    RESTATE
  }

  /** What happens at a change of schema that a copy by name cannot follow. */
  public enum OnSchema {
    FOLLOW,
    STOP,
    RESTATE
  }

  public enum Compactions {
    VERIFY,
    TRUST
  }

  public boolean selects(String table) {
    return tables.stream().anyMatch(glob -> glob.matches(table));
  }
}
