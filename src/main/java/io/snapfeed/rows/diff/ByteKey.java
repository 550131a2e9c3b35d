package io.snapfeed.rows.diff;

import java.util.Arrays;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Bytes as the key of a hash table. */
class ByteKey implements Comparable<ByteKey> {
  /** What a hash table spends on an entry besides its bytes. */
  static final int OVERHEAD_BYTES = 96;

  final byte[] bytes;
  private final int hash;

  ByteKey(byte[] bytes) {
    this.bytes = bytes;
    // The processor computes this one many bytes at a time.
    CRC32C crc = new CRC32C();
    crc.update(bytes);
    this.hash = (int) crc.getValue();
  }

  final int heapBytes() {
    return OVERHEAD_BYTES + bytes.length;
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof ByteKey key && Arrays.equals(bytes, key.bytes);
  }

  @Override
  public final int hashCode() {
    return hash;
  }

  @Override
  public final int compareTo(ByteKey other) {
    return Arrays.compareUnsigned(bytes, other.bytes);
  }
}
