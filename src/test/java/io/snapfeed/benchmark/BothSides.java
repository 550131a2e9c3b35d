package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

/** Measures the step from a table's version 2 to its version 3, beside reading both once. */
final class BothSides {
  private BothSides() {}

  /** The commit must have so many changes. Prints the costs, and returns the feed's. */
  static Cost compare(RowBed rows, String table, long changes) throws Exception {
    Cost ours = publish(rows, table, table, changes, 0);
    RowDigest difference = changes == 0 ? RowDigest.EMPTY : rows.digestOf(table, changes);
    Decompression.printShare(Decompression.ofVersions(table, 2, 3), ours);
    scan(table, difference, ours);
    publish(rows, table + "-remote", table, changes, RowBed.REMOTE_MS);
    return ours;
  }

  /** Has the feed publish the step under a name that is new to it, and prints the cost. */
  static Cost publish(RowBed rows, String name, String table, long changes, long delayMs)
      throws Exception {
    rows.add(name, table, 2);
    RowBed.Measured measured = rows.measure(name, table, 3, delayMs);
    assertThat(measured.commit().position()).as("changes").isEqualTo(changes);
    measured.print(RowBed.title(delayMs));
    return measured.cost();
  }

  /** Prints the cost of Iceberg's reader, and fails unless it finds this difference. */
  static void scan(String table, RowDigest difference, Cost ours) throws Exception {
    Cost.of(
            () ->
                assertThat(RowPeer.scan(table, 3).minus(RowPeer.scan(table, 2)))
                    .isEqualTo(difference))
        .printBeside("Iceberg's generic reader, both sides once", ours);
  }
}
