package io.snapfeed.rows.format;

import io.snapfeed.rows.RowChange;

/** Encodes the records of one commit. For one thread. */
public interface ChangeEncoder {
  /** Takes a key in the encoding of {@link io.snapfeed.value.RowWriter}. */
  byte[] key(byte[] key);

  byte[] value(RowChange change, long position, long nowMs);
}
