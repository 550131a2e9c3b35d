package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.value.RowWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * The selected rows of one open file, as values of the type that was asked for. For one thread at a
 * time.
 */
public final class DataRows implements AutoCloseable {
  private static final int FIRST_BATCH_ROWS = 1024;
  private static final int MAX_BATCH_ROWS = 8192;

  private final RowSelection selection;
  private final FileRows whole;
  private final Supplier<SpooledRows> inPasses;
  private @Nullable SpooledRows spooled;

  /** Of the next batch; negative at the end. */
  private int nextPosition;

  private long pageBytes;
  private boolean isByColumn;

  /** Of the rows that were decoded last; 0 before any. */
  private volatile long bytesPerRow;

  /** Takes a row that lies at the start of a writer, and is gone afterwards. */
  public interface RowSink {
    void accept(int position, RowWriter row);
  }

  /** The passes take over if the file's columns turn out not to fit the heap together. */
  DataRows(RowSelection selection, FileRows whole, Supplier<SpooledRows> inPasses) {
    this.selection = selection;
    this.nextPosition = selection.next(0);
    this.whole = whole;
    this.inPasses = inPasses;
  }

  /** Adds a position that a delete names. One that no readable file has is left out. */
  public static void addPosition(RoaringBitmap positions, long position) {
    if (position >= 0 && position < FileRows.MAX_ROWS) {
      positions.add((int) position);
    }
  }

  /** Hands over every row. */
  public void forEach(Consumer<byte[]> sink) {
    scan((position, row) -> sink.accept(row.take()));
  }

  /** The same without an array for each. */
  public void scan(RowSink sink) {
    RowWriter row = new RowWriter();
    for (int at = nextPosition; at >= 0 && writeRow(at, row); at = selection.next(at + 1)) {
      sink.accept(at, row);
      row.clear();
    }
  }

  /**
   * The next rows, of about so many bytes. Where it can, it leaves their decoding to the supplier,
   * which any thread may call, even once this is closed. It closes itself after the last.
   *
   * @param maxPageBytes the most that the supplier may hold of pages, which the decoders' memory no
   *     longer counts
   */
  public Supplier<RowBatch> nextBatch(int maxBytes, long maxPageBytes) {
    RowRange range = nextRange();
    pageBytes = whole.heldBytes();
    if (range == null || pageBytes > maxPageBytes) {
      RowBatch batch = decodeInTurn(maxBytes);
      return () -> batch;
    }
    int[] positions = new int[isByColumn ? MAX_BATCH_ROWS : rowsFitting(maxBytes)];
    int count = 0;
    while (count < positions.length && nextPosition >= 0 && nextPosition < range.end()) {
      positions[count++] = nextPosition;
      nextPosition = selection.next(nextPosition + 1);
    }
    boolean isLast = nextPosition < 0 || !whole.has(nextPosition);
    if (isLast) {
      close();
    }
    int[] chosen = Arrays.copyOf(positions, count);
    return isByColumn
        ? () ->
            new RowBatch(new ColumnRows(range.prepare(), chosen, maxBytes), chosen, null, isLast)
        : () -> decode(range, chosen, maxBytes, isLast);
  }

  /** Has batches keep their columns apart where they can, for {@link BatchRows#countEqual}. */
  public DataRows keepColumnsApart() {
    isByColumn = true;
    return this;
  }

  /** What the pages of the last batch take on the heap, until its rows are decoded. */
  public long pageBytes() {
    return pageBytes;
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
    nextPosition = -1;
    whole.close();
    if (spooled != null) {
      spooled.close();
    }
  }

  private int rowsFitting(int maxBytes) {
    long fitting = bytesPerRow == 0 ? FIRST_BATCH_ROWS : maxBytes / bytesPerRow * 7 / 8;
    return (int) Math.max(1, Math.min(MAX_BATCH_ROWS, fitting));
  }

  private @Nullable RowRange nextRange() {
    try {
      return spooled != null || nextPosition < 0 ? null : whole.rangeAt(nextPosition);
    } catch (DecoderMemory.TooWideException e) {
      goOnInPasses();
      return null;
    }
  }

  private RowBatch decode(RowRange range, int[] positions, int maxBytes, boolean isLast) {
    List<byte[]> rows = range.decode(positions, maxBytes);
    long bytes = 0;
    for (byte[] row : rows) {
      bytes += row.length;
    }
    bytesPerRow = bytes / rows.size();
    int[] rest = Arrays.copyOfRange(positions, rows.size(), positions.length);
    return new RowBatch(
        BatchRows.of(rows),
        positions,
        rest.length == 0 ? null : () -> decode(range, rest, maxBytes, isLast),
        isLast);
  }

  private RowBatch decodeInTurn(int maxBytes) {
    List<byte[]> rows = new ArrayList<>();
    int[] positions = new int[MAX_BATCH_ROWS];
    RowWriter row = new RowWriter();
    for (long bytes = 0; rows.size() < positions.length && bytes < maxBytes; ) {
      if (nextPosition < 0 || !writeRow(nextPosition, row)) {
        close();
        break;
      }
      positions[rows.size()] = nextPosition;
      bytes += row.size();
      rows.add(row.take());
      nextPosition = selection.next(nextPosition + 1);
    }
    return new RowBatch(BatchRows.of(rows), positions, null, nextPosition < 0);
  }

  /** False if the file ends before it. The writer must be empty. */
  private boolean writeRow(int position, RowWriter row) {
    if (spooled == null) {
      try {
        return whole.writeRow(position, row);
      } catch (DecoderMemory.TooWideException e) {
        row.clear();
        goOnInPasses();
      }
    }
    return requireNonNull(spooled).writeRow(position, row);
  }

  private void goOnInPasses() {
    whole.close();
    spooled = inPasses.get();
  }
}
