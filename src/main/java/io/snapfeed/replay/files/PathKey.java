package io.snapfeed.replay.files;

import java.util.stream.IntStream;

/**
 * Turns a stretch of a path into a number with the same order. Each byte counts as its rank among
 * the bytes that occur in its place, so what all paths share costs nothing and a digit a few bits,
 * and one number covers far more than its own eight bytes.
 *
 * <p>With the path's own bytes as the key, a replay takes a quarter more CPU time.
 */
final class PathKey {
  static final int STRETCH_BYTES = 32;

  private static final int VALUES = 256;

  /** What each byte adds to a key, in each place. */
  private final long[] worth = new long[STRETCH_BYTES * VALUES];

  /** The places in which the stretches differ. */
  private int[] telling = new int[0];

  private int length;

  /** Notes which bytes occur in which place. Threads may add at once, since they only set flags. */
  static final class Survey {
    private final boolean[] occurs = new boolean[STRETCH_BYTES * VALUES];

    void add(byte[] stretch) {
      for (int place = 0; place < STRETCH_BYTES; place++) {
        int slot = slot(place, stretch);
        // Writing it every time would take the cache line from the other threads.
        if (!occurs[slot]) {
          occurs[slot] = true;
        }
      }
    }

    /** The longest key of these stretches that fits in so many bits. */
    PathKey key(int bits) {
      PathKey key = new PathKey();
      int[] radixes = new int[STRETCH_BYTES];
      for (long room = 1L << bits; key.length < STRETCH_BYTES; key.length++) {
        for (int slot = key.length * VALUES; slot < (key.length + 1) * VALUES; slot++) {
          key.worth[slot] = occurs[slot] ? radixes[key.length]++ : 0;
        }
        room /= radixes[key.length];
        if (room == 0) {
          break;
        }
      }
      key.telling = IntStream.range(0, key.length).filter(place -> radixes[place] > 1).toArray();
      long weight = 1;
      for (int place = key.length - 1; place >= 0; weight *= radixes[place--]) {
        for (int slot = place * VALUES; slot < (place + 1) * VALUES; slot++) {
          key.worth[slot] *= weight;
        }
      }
      return key;
    }
  }

  private PathKey() {}

  /** How many bytes two stretches with the same key have in common. */
  int length() {
    return length;
  }

  long of(byte[] stretch) {
    long key = 0;
    for (int place : telling) {
      key += worth[slot(place, stretch)];
    }
    return key;
  }

  private static int slot(int place, byte[] stretch) {
    return place * VALUES + Byte.toUnsignedInt(stretch[place]);
  }
}
