package io.snapfeed.rows.stage;

import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * Notices a key that one commit changes twice, in bounded memory. It always does where the two are
 * neighbours, as they are in sorted changes, and otherwise unless a later key has taken the first's
 * slot.
 */
final class SeenKeys {
  private static final int MAX_SLOTS = 1 << 17;
  private static final int SLOTS_PER_KEY = 16;

  private long[] slots = new long[256];
  private long count;

  /** False if the key was seen before. */
  boolean add(byte[] key) {
    if (++count * SLOTS_PER_KEY > slots.length && slots.length < MAX_SLOTS) {
      long[] old = slots;
      slots = new long[2 * old.length];
      LongStream.of(old).filter(hash -> hash != 0).forEach(this::put);
    }
    return put(MurmurHash3.hash128x64(key)[0] | Long.MIN_VALUE);
  }

  private boolean put(long hash) {
    int slot = (int) hash & (slots.length - 1);
    boolean isNew = slots[slot] != hash;
    slots[slot] = hash;
    return isNew;
  }
}
