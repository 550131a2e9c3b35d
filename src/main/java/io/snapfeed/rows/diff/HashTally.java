package io.snapfeed.rows.diff;

import io.snapfeed.memory.Spool;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Finds the places whose hashes are not as frequent on one side as on the other. The hashes are
 * dealt to spools by their first bits, and each spool is counted in memory or dealt again. For one
 * thread.
 */
final class HashTally implements AutoCloseable {
  private static final int DEAL_BITS = 7;
  private static final int ENTRY_BYTES = 3 * Long.BYTES;
  private static final int MIN_SLOTS = 1 << 8;

  private final Path scratch;
  private final long budgetBytes;
  private final int bitsDealt;
  private final Spool[] parts = new Spool[1 << DEAL_BITS];
  private final long[] sizes = new long[parts.length];

  /** The halves of each slot's hash, of which the second is never 0, and its net count. */
  private long[] table = {};

  private interface EntrySink {
    /** False to stop. */
    boolean accept(long high, long low, long place);
  }

  HashTally(Path scratch, long budgetBytes) {
    this(scratch, budgetBytes, 0);
  }

  private HashTally(Path scratch, long budgetBytes, int bitsDealt) {
    this.scratch = scratch;
    this.budgetBytes = budgetBytes;
    this.bitsDealt = bitsDealt;
    int partBytes = (int) Math.max(1 << 10, Math.min(128 << 10, budgetBytes / 3 / parts.length));
    Arrays.setAll(parts, part -> new Spool(scratch, partBytes));
  }

  /** A negative place is on the one side, and any other on the other. */
  void add(long high, long low, long place) {
    int part = (int) (high << bitsDealt >>> (Long.SIZE - DEAL_BITS));
    parts[part].reserve(ENTRY_BYTES).putLong(high).putLong(low | 1).putLong(place);
    sizes[part]++;
  }

  /** Hands over every place of those hashes, in no order. Nothing may be added afterwards. */
  void forEachUnmatched(LongConsumer sink) {
    for (int part = 0; part < parts.length; part++) {
      if (!count(part)) {
        dealAgain(part, sink);
      } else if (IntStream.range(0, table.length / 3).anyMatch(slot -> table[3 * slot + 2] != 0)) {
        read(
            part,
            (high, low, place) -> {
              if (table[slotOf(high, low) + 2] != 0) {
                sink.accept(place);
              }
              return true;
            });
      }
      parts[part].close();
    }
  }

  @Override
  public void close() {
    Stream.of(parts).forEach(Spool::close);
  }

  /** False if the part has more hashes than the table can hold. */
  private boolean count(int part) {
    long wanted = Math.min(2 * sizes[part], Math.min(1 << 26, budgetBytes * 2 / 3 / ENTRY_BYTES));
    int slots = (int) Math.max(MIN_SLOTS, wanted);
    if (table.length < 3 * slots) {
      table = new long[3 * slots];
    } else {
      Arrays.fill(table, 0);
    }
    int[] free = {table.length / 4};
    return read(
        part,
        (high, low, place) -> {
          int slot = slotOf(high, low);
          free[0] -= table[slot + 1] == 0 ? 1 : 0;
          table[slot] = high;
          table[slot + 1] = low;
          table[slot + 2] += place < 0 ? -1 : 1;
          return free[0] > 0;
        });
  }

  private void dealAgain(int part, LongConsumer sink) {
    table = new long[0];
    try (HashTally finer = new HashTally(scratch, budgetBytes, bitsDealt + DEAL_BITS)) {
      read(
          part,
          (high, low, place) -> {
            finer.add(high, low, place);
            return true;
          });
      finer.forEachUnmatched(sink);
    }
  }

  /** Where the hash is in the table, or would be. */
  private int slotOf(long high, long low) {
    int slot = 3 * (int) (((low >>> Integer.SIZE) * (table.length / 3)) >>> Integer.SIZE);
    while (table[slot + 1] != 0 && (table[slot + 1] != low || table[slot] != high)) {
      slot = slot + 3 == table.length ? 0 : slot + 3;
    }
    return slot;
  }

  /** False if the sink stopped. */
  private boolean read(int part, EntrySink sink) {
    if (Thread.currentThread().isInterrupted()) {
      throw new CancellationException("Interrupted");
    }
    Spool.Reader reader = parts[part].reader();
    for (long left = sizes[part]; left > 0; left--) {
      ByteBuffer entry = reader.next(ENTRY_BYTES);
      if (!sink.accept(entry.getLong(), entry.getLong(), entry.getLong())) {
        return false;
      }
    }
    return true;
  }
}
