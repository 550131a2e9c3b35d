package io.snapfeed.iceberg.data;

/** Cells whose values lie end to end in a page, each in whole bytes. For one thread. */
interface PlainCells extends Cells {
  PlainType type();

  /**
   * Passes over so many rows, and notes where each starts in the page and where the last ends. A
   * null takes no bytes.
   *
   * @return the page
   */
  byte[] locate(int position, int count, int[] offsets);
}
