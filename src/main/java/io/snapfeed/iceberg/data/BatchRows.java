package io.snapfeed.iceberg.data;

import java.util.List;

/** The rows of a batch, which are asked for in their order. For one thread at a time. */
public interface BatchRows {
  int size();

  byte[] get(int index);

  /**
   * How many rows from an index on equal the other's from its index on, as far as that costs less
   * than getting them. Both must be of one type. It counts as asking for the first of them.
   */
  default int countEqual(int index, BatchRows other, int otherIndex) {
    return 0;
  }

  static BatchRows of(List<byte[]> rows) {
    return new BatchRows() {
      @Override
      public int size() {
        return rows.size();
      }

      @Override
      public byte[] get(int index) {
        return rows.get(index);
      }
    };
  }
}
