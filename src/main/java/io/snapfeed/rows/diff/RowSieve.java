package io.snapfeed.rows.diff;

import static java.util.Objects.requireNonNull;

import com.dynatrace.hash4j.hashing.HashValue128;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds, by their hashes, the rows that the other side does not have equally often. Only those can
 * be changes, so comparing only them gives the same changes in the same order. For one thread.
 */
final class RowSieve {
  /** What the positions of one file take on the heap, besides a bit for each row. */
  private static final int FILE_BYTES = 256;

  /** For each side, by the place of their file among its reads. */
  private final Map<Side, Map<Integer, RoaringBitmap>> unmatched =
      Map.of(Side.BASE, new HashMap<>(), Side.TARGET, new HashMap<>());

  /** Reads both sides to their ends, in turns, so that both are decoded at once. */
  RowSieve(RowStream base, RowStream target, HashTally tally, Runnable progress) {
    for (int steps = 0; ; steps++) {
      boolean hasMore = addNext(base, Side.BASE, tally);
      if (!addNext(target, Side.TARGET, tally) && !hasMore) {
        break;
      } else if (steps % RowStream.ROWS_PER_REPORT == 0) {
        progress.run();
      }
    }
    tally.forEachUnmatched(this::keep);
  }

  /** Whether the positions fit the budget, even if every row differs. */
  static boolean fits(FileReads base, FileReads target, WorkBudget budget) {
    return (base.rows() + target.rows()) / Byte.SIZE + (base.count() + target.count()) * FILE_BYTES
        <= budget.nettingBytes();
  }

  /** The reads that the side's stream was made of, narrowed to those rows. It can be asked once. */
  FileReads narrowed(Side side, FileReads all, Path scratch) {
    FileReads narrowed = new FileReads(scratch);
    try {
      Supplier<FileReads.@Nullable Read> reads = all.reader();
      for (int file = 0; file < all.count(); file++) {
        FileReads.Read read = requireNonNull(reads.get());
        RoaringBitmap positions = requireNonNull(unmatched.get(side)).remove(file);
        if (positions != null) {
          positions.runOptimize();
          narrowed.add(read.file(), positions, read.isKept());
        }
      }
      return narrowed;
    } catch (RuntimeException e) {
      narrowed.close();
      throw e;
    }
  }

  /** A place is its file and position, with all bits flipped on the base. */
  private static boolean addNext(RowStream rows, Side side, HashTally tally) {
    byte[] row = rows.next();
    if (row != null) {
      HashValue128 hash = RowHash.of(row, row.length);
      Bookmark after = rows.bookmark();
      long place = after.file() << Integer.SIZE | (after.row() - 1);
      tally.add(
          hash.getMostSignificantBits(),
          hash.getLeastSignificantBits(),
          side == Side.BASE ? ~place : place);
    }
    return row != null;
  }

  private void keep(long signedPlace) {
    long place = signedPlace < 0 ? ~signedPlace : signedPlace;
    requireNonNull(unmatched.get(signedPlace < 0 ? Side.BASE : Side.TARGET))
        .computeIfAbsent((int) (place >>> Integer.SIZE), file -> new RoaringBitmap())
        .add((int) place);
  }
}
