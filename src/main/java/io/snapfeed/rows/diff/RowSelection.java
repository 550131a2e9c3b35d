package io.snapfeed.rows.diff;

import org.roaringbitmap.RoaringBitmap;

/** Some positions of a data file: only those of a bitmap, or all the others. */
record RowSelection(RoaringBitmap positions, boolean isInverted) {
  static final RowSelection ALL = allBut(new RoaringBitmap());

  static RowSelection only(RoaringBitmap positions) {
    return new RowSelection(positions, false);
  }

  static RowSelection allBut(RoaringBitmap positions) {
    return new RowSelection(positions, true);
  }

  /** The first that is selected from this one on, or -1. It may lie past the end of the file. */
  int next(int from) {
    if (!isInverted) {
      return (int) positions.nextValue(from);
    }
    int position = from;
    while (positions.contains(position)) {
      position++;
    }
    return position;
  }
}
