package io.snapfeed.iceberg.diff;

import java.util.Arrays;

/** A multiset of file keys in flat arrays, chained by identity. */
final class KeyTable {
  static final int NONE = 0;

  private final int[] heads;
  private long[] keys;
  private int[] numbers;
  private int[] next;
  private int lastSlot = NONE;

  KeyTable(int expected) {
    int slots = expected + expected / 16 + 16;
    heads = new int[Integer.highestOneBit(slots) * 2];
    keys = new long[slots * FileKeys.KEY_LONGS];
    numbers = new int[slots];
    next = new int[slots];
  }

  void add(long[] key, int number) {
    int slot = ++lastSlot;
    if (slot == next.length) {
      keys = Arrays.copyOf(keys, 2 * keys.length);
      numbers = Arrays.copyOf(numbers, 2 * slot);
      next = Arrays.copyOf(next, 2 * slot);
    }
    System.arraycopy(key, 0, keys, slot * FileKeys.KEY_LONGS, FileKeys.KEY_LONGS);
    numbers[slot] = number;
    next[slot] = heads[bucket(key)];
    heads[bucket(key)] = slot;
  }

  /**
   * Removes the latest entry whose first {@code longs} equal the key's, and returns its slot, or
   * {@link #NONE}.
   */
  int take(long[] key, int longs) {
    int previous = NONE;
    for (int slot = heads[bucket(key)]; slot != NONE; slot = next[slot]) {
      if (Arrays.equals(
          keys, slot * FileKeys.KEY_LONGS, slot * FileKeys.KEY_LONGS + longs, key, 0, longs)) {
        if (previous == NONE) {
          heads[bucket(key)] = next[slot];
        } else {
          next[previous] = next[slot];
        }
        return slot;
      }
      previous = slot;
    }
    return NONE;
  }

  int number(int slot) {
    return numbers[slot];
  }

  long key(int slot, int index) {
    return keys[slot * FileKeys.KEY_LONGS + index];
  }

  private int bucket(long[] key) {
    return (int) (key[FileKeys.ID_HIGH] >>> 32) & (heads.length - 1);
  }
}
