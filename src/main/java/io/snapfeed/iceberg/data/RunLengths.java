package io.snapfeed.iceberg.data;

import java.util.Arrays;
import java.util.Objects;

/**
 * Reads Parquet's hybrid of repeated and bit-packed numbers, in which it keeps levels and a
 * dictionary's indexes. For one thread.
 */
final class RunLengths {
  private final byte[] bytes;
  private final int end;
  private final int width;
  private final long mask;
  private int nextRun;
  private int left;
  private boolean isPacked;
  private int repeated;
  private long bit;

  /** The array must go on for eight bytes after the end. */
  RunLengths(byte[] bytes, int start, int end, int width) {
    Objects.checkIndex(width, Integer.SIZE + 1);
    this.bytes = bytes;
    this.nextRun = start;
    this.end = end;
    this.width = width;
    this.mask = (1L << width) - 1;
  }

  int next() {
    while (left == 0) {
      beginRun();
    }
    left--;
    if (!isPacked) {
      return repeated;
    }
    long word = wordAt(bit);
    bit += width;
    return (int) (word & mask);
  }

  /** Fills an array between two places with the next numbers. */
  void read(int[] into, int from, int to) {
    for (int at = from; at < to; ) {
      int runEnd = at + take(to - at);
      if (isPacked) {
        unpack(into, at, runEnd);
      } else {
        Arrays.fill(into, at, runEnd, repeated);
      }
      at = runEnd;
    }
  }

  /** Whether the next so many numbers are one run of this number. Nothing is read. */
  boolean repeats(int number, long count) {
    if (left == 0) {
      beginRun();
    }
    return !isPacked && repeated == number && left >= count;
  }

  void skip(int count) {
    for (int rest = count; rest > 0; ) {
      int passed = take(rest);
      bit += (long) passed * width;
      rest -= passed;
    }
  }

  /** Passes over numbers of one bit, and returns how many were 1. */
  int skipCountingOnes(int count) {
    int ones = 0;
    for (int rest = count; rest > 0; ) {
      int passed = take(Math.min(rest, isPacked || left == 0 ? Integer.SIZE : rest));
      if (isPacked) {
        ones += Long.bitCount(wordAt(bit) & ((1L << passed) - 1));
        bit += passed;
      } else {
        ones += repeated * passed;
      }
      rest -= passed;
    }
    return ones;
  }

  /** Counts up to so many numbers of one run as read, and returns how many. */
  private int take(int wanted) {
    while (left == 0) {
      beginRun();
    }
    int taken = Math.min(wanted, left);
    left -= taken;
    return taken;
  }

  private void unpack(int[] into, int from, int to) {
    long next = bit;
    for (int at = from; at < to; at++, next += width) {
      into[at] = (int) (wordAt(next) & mask);
    }
    bit = next;
  }

  /** At least 57 bits from this one on. */
  private long wordAt(long firstBit) {
    return StoredPage.longAt(bytes, (int) (firstBit >>> 3)) >>> (firstBit & 7);
  }

  private void beginRun() {
    long header = 0;
    for (int shift = 0, next = 0x80; next >= 0x80; shift += 7) {
      next = bytes[Objects.checkIndex(nextRun++, end)] & 0xFF;
      header |= (long) (next & 0x7F) << Objects.checkIndex(shift, Integer.SIZE);
    }
    long count = header >>> 1;
    isPacked = (header & 1) == 1;
    if (isPacked) {
      // Some writers leave out the padding of the last group of eight.
      int length = (int) Math.min(count * width, end - nextRun);
      left = (int) Math.min(Integer.MAX_VALUE, width == 0 ? 8 * count : 8L * length / width);
      bit = 8L * nextRun;
      nextRun += length;
    } else {
      int length = (width + 7) / 8;
      left = Math.toIntExact(count);
      repeated =
          (int) (StoredPage.longAt(bytes, Objects.checkFromIndexSize(nextRun, length, end)) & mask);
      nextRun += length;
    }
  }
}
