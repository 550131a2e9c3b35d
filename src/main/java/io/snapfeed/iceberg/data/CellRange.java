package io.snapfeed.iceberg.data;

/** One field of some neighbouring rows, which needs no more of its file. Safe for many threads. */
interface CellRange {
  /** The position after its last row. */
  long end();

  /** Does the work that all readers share, unless another thread has begun it. */
  default void prepare() {}

  Cells open();

  /** A field of all rows, whose cells keep no state. */
  static CellRange endless(Cells cells) {
    return new CellRange() {
      @Override
      public long end() {
        return Long.MAX_VALUE;
      }

      @Override
      public Cells open() {
        return cells;
      }
    };
  }
}
