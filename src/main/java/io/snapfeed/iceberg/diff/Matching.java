package io.snapfeed.iceberg.diff;

import java.util.BitSet;

/**
 * Pairs the files of two sides by identity. Only a bounded share of the base's keys is in memory at
 * a time, chosen by hash, so a larger change takes more passes rather than more heap. What remains
 * is a few bits for each file.
 */
final class Matching {
  static final int KEYS_IN_MEMORY = 1 << 18;
  private static final int KEY_BYTES = 60;

  private final BitSet pairedInBase = new BitSet();
  private final BitSet pairedInTarget = new BitSet();
  private final BitSet updated = new BitSet();
  private long[] previousSequences = new long[0];
  private boolean rowIdsDiffer;

  Matching(DiffSide base, DiffSide target, int keysInMemory) {
    int passes = target.size() == 0 ? 0 : (base.size() + keysInMemory - 1) / keysInMemory;
    for (int pass = 0; pass < passes; pass++) {
      matchShare(base, target, pass, passes);
    }
  }

  /** What the keys take for a base of this many files. */
  static long heapBytes(long baseFiles) {
    return KEY_BYTES * Math.min(baseFiles, KEYS_IN_MEMORY);
  }

  boolean isRemoved(int baseNumber) {
    return !pairedInBase.get(baseNumber);
  }

  boolean isAdded(int targetNumber) {
    return !pairedInTarget.get(targetNumber);
  }

  boolean isUpdated(int targetNumber) {
    return updated.get(targetNumber);
  }

  boolean hasUpdates() {
    return !updated.isEmpty();
  }

  long previousSequence(int targetNumber) {
    return previousSequences[targetNumber];
  }

  /** Whether a file that is otherwise the same on both sides has another first row id. */
  boolean rowIdsDiffer() {
    return rowIdsDiffer;
  }

  private void matchShare(DiffSide base, DiffSide target, int share, int shares) {
    KeyTable table = new KeyTable(base.size() / shares);
    base.forEachKey(share, shares, table::add);
    // Unchanged copies pair first, so that of a file that is live twice the right copy counts as
    // changed.
    target.forEachKey(
        share,
        shares,
        (key, number) -> {
          int slot = table.take(key, DiffSide.ATTRIBUTES + 1);
          if (slot != KeyTable.NONE) {
            pair(table.number(slot), number);
            rowIdsDiffer |= table.key(slot, DiffSide.ROW_ID) != key[DiffSide.ROW_ID];
          }
        });
    target.forEachKey(
        share,
        shares,
        (key, number) -> {
          int slot = isAdded(number) ? table.take(key, DiffSide.ID_LOW + 1) : KeyTable.NONE;
          if (slot != KeyTable.NONE) {
            pair(table.number(slot), number);
            if (updated.isEmpty()) {
              previousSequences = new long[target.size()];
            }
            updated.set(number);
            previousSequences[number] = table.key(slot, DiffSide.SEQUENCE);
          }
        });
  }

  private void pair(int baseNumber, int targetNumber) {
    pairedInBase.set(baseNumber);
    pairedInTarget.set(targetNumber);
  }
}
