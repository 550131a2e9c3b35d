package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;
import java.io.IOException;

/**
 * Rows that are read a column at a time, and only put together when they are asked for. Most rows
 * of a rewritten file never are, since their columns equal those of the file before.
 */
final class ColumnRows implements BatchRows {
  private final RowRange range;
  private final int[] positions;
  private final int maxBytes;
  private final RowWriter row = new RowWriter();

  /** Empty until a row is asked for, so that a batch which waits holds only its pages. */
  private ColumnWindow[] columns = {};

  /** The column that last ended a run of equal rows. It is likely to end the next one too. */
  private int suspect;

  /** The windows take about so many bytes together. */
  ColumnRows(RowRange range, int[] positions, int maxBytes) {
    this.range = range;
    this.positions = positions;
    this.maxBytes = maxBytes;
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
    for (int step = 0, first = suspect; step < columns.length && equal > 0; step++) {
      int i = (first + step) % columns.length;
      int limit = equal;
      equal =
          columns[i].countEqual(
              positions[index], theirs.columns[i], theirs.positions[otherIndex], limit);
      suspect = equal < limit ? i : suspect;
    }
    return equal;
  }

  /** Returns how many positions from this row's on all windows hold. */
  private int moveTo(int index) {
    int held = size() - index;
    try {
      if (columns.length == 0) {
        columns = openWindows();
      }
      for (ColumnWindow column : columns) {
        held = Math.min(held, column.moveTo(positions[index]));
      }
      return held;
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      throw range.failures().explain(e);
    }
  }

  private ColumnWindow[] openWindows() {
    int end = positions[positions.length - 1] + 1;
    return range.fields().stream()
        .map(field -> new ColumnWindow(field.open(), end, maxBytes / range.fields().size()))
        .toArray(ColumnWindow[]::new);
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
