package io.snapfeed.iceberg.data;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of one open file, as values of the type that was asked for. For one thread at a time.
 */
public final class DataRows implements AutoCloseable {
  private final FileRows whole;
  private final Supplier<SpooledRows> inPasses;
  private @Nullable SpooledRows spooled;

  /** The passes take over if the file's columns turn out not to fit the heap together. */
  DataRows(FileRows whole, Supplier<SpooledRows> inPasses) {
    this.whole = whole;
    this.inPasses = inPasses;
  }

  /** Adds a position that a delete names. One that no readable file has is left out. */
  public static void addPosition(RoaringBitmap positions, long position) {
    if (position >= 0 && position < FileRows.MAX_ROWS) {
      positions.add((int) position);
    }
  }

  /** The row at a later position than the last, counted from 0. Null if the file ends before it. */
  public byte @Nullable [] rowAt(int position) {
    if (spooled == null) {
      try {
        return whole.rowAt(position);
      } catch (DecoderMemory.TooWideException e) {
        whole.close();
        spooled = inPasses.get();
      }
    }
    return spooled.rowAt(position);
  }

  /** Hands over every row. */
  public void forEach(Consumer<byte[]> sink) {
    int position = 0;
    for (byte[] row = rowAt(position); row != null; row = rowAt(++position)) {
      sink.accept(row);
    }
  }

  /**
   * Where the values of each field come from. A file gives the same rows for two types of one shape
   * if these are equal.
   */
  public List<String> sources() {
    return whole.sources();
  }

  /** Refuses a delete file that lacks a column, which would otherwise be read as null. */
  public DataRows requireAllColumns() {
    whole.requireAllColumns();
    return this;
  }

  @Override
  public void close() {
    whole.close();
    if (spooled != null) {
      spooled.close();
    }
  }
}
