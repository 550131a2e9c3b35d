package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.rows.stage.RowCommit;
import java.util.ArrayList;
import java.util.List;

/** Measures the step from a table's version 2 to its version 3, beside reading both once. */
final class BothSides {
  private BothSides() {}

  /** The commit must change no row. Prints both costs, and returns the feed's. */
  static Cost compareUnchanged(RowBed rows, String table) throws Exception {
    rows.add(table, 2);
    List<RowCommit> commits = new ArrayList<>();
    Cost ours = Cost.of(() -> commits.add(rows.commit(table, table, 3)));
    ours.print("snapfeed");
    assertThat(commits.get(0).position()).as("changes").isZero();
    scan(table, RowDigest.EMPTY, ours);
    return ours;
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
