package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;
import java.io.IOException;

/**
 * Rows that are read a column at a time, and only put together when they are asked for. Most rows
 * of a rewritten file never are, since their columns equal those of the file before.
 */
final class ColumnRows implements BatchRows {
  private final ColumnWindow[] columns;
  private final int[] positions;
  private final DecodeFailures failures;
  private final RowWriter row = new RowWriter();

  ColumnRows(ColumnWindow[] columns, int[] positions, DecodeFailures failures) {
    this.columns = columns;
    this.positions = positions;
    this.failures = failures;
  }

  @Override
  public int size() {
    return positions.length;
  }

  @Override
  public byte[] get(int index) {
    moveTo(index);
    row.beginStruct();
    for (ColumnWindow column : columns) {
      column.write(positions[index], row);
    }
    return row.take();
  }

  @Override
  public int countEqual(int index, BatchRows other, int otherIndex) {
    if (!(other instanceof ColumnRows theirs) || index == size() || otherIndex == other.size()) {
      return 0;
    }
    int equal = theirs.neighbours(otherIndex, theirs.moveTo(otherIndex));
    equal = neighbours(index, Math.min(equal, moveTo(index)));
    for (int i = 0; i < columns.length && equal > 0; i++) {
      equal =
          columns[i].countEqual(
              positions[index], theirs.columns[i], theirs.positions[otherIndex], equal);
    }
    return equal;
  }

  /** Returns how many positions from this row's on all windows hold. */
  private int moveTo(int index) {
    int held = size() - index;
    try {
      for (ColumnWindow column : columns) {
        held = Math.min(held, column.moveTo(positions[index]));
      }
      return held;
    } catch (IOException | RuntimeException e) {
      throw failures.explain(e);
    }
  }

  /** How many of so many rows from an index on have no other row of the file between them. */
  private int neighbours(int index, int limit) {
    if (positions[index + limit - 1] - positions[index] == limit - 1) {
      return limit;
    }
    int count = 1;
    while (positions[index + count] - positions[index] == count) {
      count++;
    }
    return count;
  }
}
