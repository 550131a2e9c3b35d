package io.snapfeed.rows.diff;

import io.snapfeed.memory.Spool;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The entries that only the base or only the target has, read in the order of their groups. Within
 * a group the two sides' entries are paired for as long as both have one. For one thread.
 */
final class Residue implements AutoCloseable {
  private static final int MEMORY_BYTES = 256 << 10;

  private final Spool removed;
  private final Spool added;
  private @Nullable Pairing pairing;

  /** One side may be missing. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  record Pair(byte @Nullable [] base, byte @Nullable [] target) {}

  Residue(Path scratch) {
    this.removed = new Spool(scratch, MEMORY_BYTES);
    this.added = new Spool(scratch, MEMORY_BYTES);
  }

  /** Entries must come in order, and before the first is read. */
  void add(byte[] entry, long count) {
    for (long left = Math.abs(count); left > 0; left--) {
      (count < 0 ? removed : added).addRecord(entry);
    }
  }

  /** Null at the end. */
  @Nullable Pair next() {
    if (pairing == null) {
      pairing = new Pairing();
    }
    return pairing.next();
  }

  @Override
  public void close() {
    removed.close();
    added.close();
  }

  private final class Pairing {
    private final Spool.Reader bases = removed.reader();
    private final Spool.Reader targets = added.reader();
    private byte @Nullable [] base = bases.nextRecord();
    private byte @Nullable [] target = targets.nextRecord();

    @Nullable Pair next() {
      if (base == null && target == null) {
        return null;
      }
      int order = base == null ? 1 : target == null ? -1 : Grouped.compareGroups(base, target);
      Pair pair = new Pair(order <= 0 ? base : null, order >= 0 ? target : null);
      base = order <= 0 ? bases.nextRecord() : base;
      target = order >= 0 ? targets.nextRecord() : target;
      return pair;
    }
  }
}
