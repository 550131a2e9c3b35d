package io.snapfeed.benchmark;

import java.util.stream.LongStream;

/**
 * A signed count and an order-free sum of {@link Orders}. That of a commit's changes equals that of
 * the table after it, minus that of the table before.
 */
record RowDigest(long rows, long sum) {
  static final RowDigest EMPTY = new RowDigest(0, 0);

  static RowDigest of(long id, int revision) {
    return new RowDigest(1, Orders.fingerprint(id, revision));
  }

  /** That of {@link OrderTables#ordered}, without reading them. */
  static RowDigest ofOrdered(long rows) {
    return LongStream.range(0, rows).mapToObj(id -> of(id, 0)).reduce(EMPTY, RowDigest::plus);
  }

  RowDigest plus(RowDigest other) {
    return new RowDigest(rows + other.rows, sum + other.sum);
  }

  RowDigest minus(RowDigest other) {
    return new RowDigest(rows - other.rows, sum - other.sum);
  }
}
