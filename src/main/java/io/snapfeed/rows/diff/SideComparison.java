package io.snapfeed.rows.diff;

import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.value.RowField;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.DoubleConsumer;

/** Compares the rows of two sides that both have some. For one thread. */
final class SideComparison {

  private final RowDiffer differ;
  private final SideReader base;
  private final SideReader target;
  private final WorkBudget budget;
  private final DoubleConsumer progress;

  /** One reading of both sides. */
  private interface Pass<T> {
    T run(RowStream removed, RowStream added, Runnable report);
  }

  private record Reading(boolean isByColumn, boolean withRowId) {
    static final Reading WHOLE_ROWS = new Reading(false, false);
  }

  /** The listener hears how much of each pass is done, from 0 to 1. */
  SideComparison(
      RowDiffer differ,
      SideReader base,
      SideReader target,
      WorkBudget budget,
      DoubleConsumer progress) {
    this.differ = differ;
    this.base = base;
    this.target = target;
    this.budget = budget;
    this.progress = progress;
  }

  /** By a sum of their hashes, which takes no memory or disk in whatever order they are. */
  boolean areEqual(FileReads removed, FileReads added) {
    return pass(removed, added, Reading.WHOLE_ROWS, SideComparison::haveEqualSums);
  }

  /**
   * Rows in one order are compared in one pass. In any other, sorting them all would cost ten times
   * as much as reading them, so a pass over their hashes first finds those that differ.
   */
  Residue match(FileReads removed, FileReads added, RowMatching matching) {
    return match(removed, added, matching, /* isSieved= */ false)
        .orElseGet(
            () -> {
              RowSieve sieve = pass(removed, added, Reading.WHOLE_ROWS, this::sift);
              try (FileReads onlyRemoved = sieve.narrowed(Side.BASE, removed, differ.scratch());
                  FileReads onlyAdded = sieve.narrowed(Side.TARGET, added, differ.scratch())) {
                return match(onlyRemoved, onlyAdded, matching, /* isSieved= */ true).orElseThrow();
              }
            });
  }

  /** Empty if a sieve would pay. What has passed one has no runs of equal rows to skip. */
  private Optional<Residue> match(
      FileReads removed, FileReads added, RowMatching matching, boolean isSieved) {
    boolean onlyInOrder = !isSieved && RowSieve.fits(removed, added, budget);
    return pass(
        removed,
        added,
        new Reading(/* isByColumn= */ !isSieved, matching.needsRowIds()),
        (before, after, report) -> matching.match(before, after, onlyInOrder, report));
  }

  private RowSieve sift(RowStream removed, RowStream added, Runnable report) {
    try (HashTally tally = new HashTally(differ.scratch(), budget.nettingBytes())) {
      return new RowSieve(removed, added, tally, report);
    }
  }

  /** The sides take turns, so that both are decoded at once. */
  private static boolean haveEqualSums(RowStream removed, RowStream added, Runnable report) {
    RowSum before = new RowSum();
    RowSum after = new RowSum();
    for (long count = 1; before.addNext(removed) && after.addNext(added); count++) {
      if (count % RowStream.ROWS_PER_REPORT == 0) {
        report.run();
      }
    }
    return added.next() == null && before.sameAs(after);
  }

  private <T> T pass(FileReads removed, FileReads added, Reading reading, Pass<T> pass) {
    double bytes = Math.max(1, removed.bytes() + added.bytes());
    try (RowStream before = stream(base, removed, reading);
        RowStream after = stream(target, added, reading)) {
      return pass.run(
          before, after, () -> progress.accept((before.bytesDone() + after.bytesDone()) / bytes));
    }
  }

  private RowStream stream(SideReader side, FileReads reads, Reading reading) {
    List<RowField> fields = new ArrayList<>(side.row().children());
    if (reading.withRowId()) {
      fields.add(DataReader.ROW_ID);
    }
    return new RowStream(
        side,
        RowField.row(fields),
        reading.isByColumn(),
        reads,
        Bookmark.START,
        budget.dividedBy(2),
        differ.helpers());
  }
}
