package io.snapfeed.rows.diff;

import java.util.Collection;

/** A bit for each of some keys, which tells most others from them without an allocation. */
final class KeyFilter {
  private final long[] words;

  KeyFilter(Collection<ByteKey> keys) {
    this.words = new long[Integer.highestOneBit(Math.max(1, 2 * keys.size()))];
    for (ByteKey key : keys) {
      long hash = RowHash.brief(key.bytes, key.bytes.length);
      words[wordOf(hash)] |= 1L << hash;
    }
  }

  /** Takes the start of an array. */
  boolean mayHold(byte[] key, int length) {
    long hash = RowHash.brief(key, length);
    return (words[wordOf(hash)] & (1L << hash)) != 0;
  }

  private int wordOf(long hash) {
    return (int) (hash >>> Integer.SIZE) & (words.length - 1);
  }
}
