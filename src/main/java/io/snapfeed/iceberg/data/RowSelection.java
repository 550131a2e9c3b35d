package io.snapfeed.iceberg.data;

import org.roaringbitmap.RoaringBitmap;

/** Some positions of a data file, from a first on: only those of a bitmap, or all the others. */
public record RowSelection(RoaringBitmap positions, boolean isInverted, int first) {
  public static final RowSelection ALL = allBut(new RoaringBitmap());

  public static RowSelection only(RoaringBitmap positions) {
    return new RowSelection(positions, false, 0);
  }

  public static RowSelection allBut(RoaringBitmap positions) {
    return new RowSelection(positions, true, 0);
  }

  public RowSelection from(int position) {
    return new RowSelection(positions, isInverted, position);
  }

  /** The first that is selected from this one on, or -1. It may lie past the end of the file. */
  public int next(int from) {
    int position = Math.max(from, first);
    if (!isInverted) {
      return (int) positions.nextValue(position);
    }
    while (positions.contains(position)) {
      position++;
    }
    return position;
  }

  /** Whether it may take a position from the one up to the other. Hidden stretches count too. */
  boolean touches(long from, long to) {
    long start = Math.max(from, first);
    return start < to && (isInverted || positions.intersects(start, to));
  }
}
