package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowReader;
import io.snapfeed.value.RowWriter;

/**
 * Gives rows their ids. One that was carried over has its id in the file; any other inherits one.
 */
record RowIds(CellRange stored, long firstRowId) implements CellRange {
  @Override
  public long end() {
    return stored.end();
  }

  @Override
  public void prepare() {
    stored.prepare();
  }

  @Override
  public Cells open() {
    return inheriting(stored.open(), firstRowId);
  }

  static Cells inheriting(Cells stored, long firstRowId) {
    RowWriter cell = new RowWriter();
    return (position, out) -> {
      stored.write(position, cell);
      RowReader in = new RowReader(cell.take());
      long id = in.readPresence() ? in.readLong() : -1;
      out.writeLong(id >= 0 ? id : firstRowId + position);
    };
  }
}
