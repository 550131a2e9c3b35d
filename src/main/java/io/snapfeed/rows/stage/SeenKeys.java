package io.snapfeed.rows.stage;

import java.util.stream.LongStream;
import org.apache.commons.codec.digest.MurmurHash3;

/**
 * Counts the keys that one commit changes twice, in bounded memory. It always does where the two
 * are neighbours, as they are in sorted changes, and otherwise unless a later key has taken the
 * first's slot.
 */
final class SeenKeys {
  private static final int MAX_SLOTS = 1 << 17;
  private static final int SLOTS_PER_KEY = 16;

  private long[] slots = new long[256];
  private long count;
  private long repeats;

  /** The processor fetches their slots side by side if they are looked up together. */
  private final long[] waiting = new long[64];

  private int waitingCount;

  void add(byte[] key) {
    waiting[waitingCount++] = MurmurHash3.hash128x64(key)[0] | Long.MIN_VALUE;
    if (waitingCount == waiting.length) {
      lookUp();
    }
  }

  /** How many keys had been seen before they were added. */
  long repeats() {
    lookUp();
    return repeats;
  }

  private void lookUp() {
    count += waitingCount;
    while (count * SLOTS_PER_KEY > slots.length && slots.length < MAX_SLOTS) {
      long[] old = slots;
      slots = new long[2 * old.length];
      LongStream.of(old).filter(hash -> hash != 0).forEach(this::put);
    }
    for (int i = 0; i < waitingCount; i++) {
      repeats += put(waiting[i]) ? 0 : 1;
    }
    waitingCount = 0;
  }

  private boolean put(long hash) {
    int slot = (int) hash & (slots.length - 1);
    boolean isNew = slots[slot] != hash;
    slots[slot] = hash;
    return isNew;
  }
}
