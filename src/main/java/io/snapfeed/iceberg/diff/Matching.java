package io.snapfeed.iceberg.diff;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Pairs the files of two sides by identity. Only a bounded share of the base's keys is in memory at
 * a time, chosen by hash, so a larger change takes more disk rather than more heap. What remains is
 * a few bits for each file.
 */
final class Matching {
  static final int KEYS_IN_MEMORY = 1 << 18;
  private static final int KEY_BYTES = 60;
  private static final int PAGE_FILES = 1024;

  /** Each is an open file on both sides. */
  private static final int SHARES_AT_ONCE = 64;

  private final BitSet pairedInBase = new BitSet();
  private final BitSet pairedInTarget = new BitSet();
  private final BitSet updated = new BitSet();

  /** Of the updated files, in pages by their numbers, since most changes update few or none. */
  private final Map<Integer, long[]> previousSequences = new HashMap<>();

  private boolean rowIdsDiffer;

  Matching(DiffSide base, DiffSide target, int keysInMemory) {
    int shares = target.size() == 0 ? 0 : (base.size() + keysInMemory - 1) / keysInMemory;
    if (shares == 1) {
      match(base.keys(), target.keys());
      return;
    }
    for (int first = 0; first < shares; first += SHARES_AT_ONCE) {
      int count = Math.min(SHARES_AT_ONCE, shares - first);
      List<FileKeys> dealt = new ArrayList<>(base.keys().deal(shares, first, count));
      try {
        dealt.addAll(target.keys().deal(shares, first, count));
        IntStream.range(0, count)
            .forEach(share -> match(dealt.get(share), dealt.get(count + share)));
      } finally {
        dealt.forEach(FileKeys::close);
      }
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
    return requireNonNull(previousSequences.get(targetNumber / PAGE_FILES))[
        targetNumber % PAGE_FILES];
  }

  /** Whether a file that is otherwise the same on both sides has another first row id. */
  boolean rowIdsDiffer() {
    return rowIdsDiffer;
  }

  private void match(FileKeys base, FileKeys target) {
    KeyTable table = new KeyTable(base.size());
    base.forEach(table::add);
    // Unchanged copies pair first, so that of a file that is live twice the right copy counts as
    // changed.
    target.forEach(
        (key, number) -> {
          int slot = table.take(key, FileKeys.ATTRIBUTES + 1);
          if (slot != KeyTable.NONE) {
            pair(table.number(slot), number);
            rowIdsDiffer |= table.key(slot, FileKeys.ROW_ID) != key[FileKeys.ROW_ID];
          }
        });
    target.forEach(
        (key, number) -> {
          int slot = isAdded(number) ? table.take(key, FileKeys.ID_LOW + 1) : KeyTable.NONE;
          if (slot != KeyTable.NONE) {
            pair(table.number(slot), number);
            updated.set(number);
            previousSequences
                    .computeIfAbsent(number / PAGE_FILES, page -> new long[PAGE_FILES])[
                    number % PAGE_FILES] =
                table.key(slot, FileKeys.SEQUENCE);
          }
        });
  }

  private void pair(int baseNumber, int targetNumber) {
    pairedInBase.set(baseNumber);
    pairedInTarget.set(targetNumber);
  }
}
