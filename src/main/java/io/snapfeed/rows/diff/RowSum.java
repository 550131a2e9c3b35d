package io.snapfeed.rows.diff;

import org.apache.commons.codec.digest.MurmurHash3;

/** The sum of some rows' 128-bit hashes, which is the same in any order. For one thread. */
final class RowSum {
  private long rows;
  private long high;
  private long low;

  /** Adds the stream's next row. False at its end. */
  boolean addNext(RowStream stream) {
    byte[] row = stream.next();
    if (row != null) {
      long[] hash = MurmurHash3.hash128x64(row);
      rows++;
      high += hash[0];
      low += hash[1];
    }
    return row != null;
  }

  boolean sameAs(RowSum other) {
    return rows == other.rows && high == other.high && low == other.low;
  }
}
