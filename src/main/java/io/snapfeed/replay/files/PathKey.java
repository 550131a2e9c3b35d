package io.snapfeed.replay.files;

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

  private final int[] ranks = new int[STRETCH_BYTES * VALUES];
  private final int[] radixes = new int[STRETCH_BYTES];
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
      for (long room = 1L << bits; key.length < STRETCH_BYTES; key.length++) {
        int radix = 0;
        for (int slot = key.length * VALUES; slot < (key.length + 1) * VALUES; slot++) {
          key.ranks[slot] = occurs[slot] ? radix++ : 0;
        }
        room /= radix;
        if (room == 0) {
          break;
        }
        key.radixes[key.length] = radix;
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
    for (int place = 0; place < length; place++) {
      key = key * radixes[place] + ranks[slot(place, stretch)];
    }
    return key;
  }

  private static int slot(int place, byte[] stretch) {
    return place * VALUES + Byte.toUnsignedInt(stretch[place]);
  }
}
