package io.snapfeed.rows.diff;

import com.dynatrace.hash4j.hashing.HashValue128;

/** The sum of some rows' 128-bit hashes, which is the same in any order. For one thread. */
final class RowSum {
  private long rows;
  private long high;
  private long low;

  /** Adds the stream's next row. False at its end. */
  boolean addNext(RowStream stream) {
    byte[] row = stream.next();
    if (row != null) {
      HashValue128 hash = RowHash.of(row, row.length);
      rows++;
      high += hash.getMostSignificantBits();
      low += hash.getLeastSignificantBits();
    }
    return row != null;
  }

  boolean sameAs(RowSum other) {
    return rows == other.rows && high == other.high && low == other.low;
  }
}
