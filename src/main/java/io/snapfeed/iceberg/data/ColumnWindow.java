package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The next few cells of one column, end to end, so that they can be compared as bytes. Where a page
 * has them so, it points into the page. Otherwise it encodes them. For one thread at a time.
 */
final class ColumnWindow {
  /** So few stay in the processor's cache. */
  private static final int MAX_CELLS = 256;

  private final Cells cells;
  private final int end;
  private final int maxBytes;
  private final RowWriter encoded = new RowWriter();
  private final RowWriter compared = new RowWriter();

  /** Null if the bytes are encoded as rows have them. */
  private final @Nullable PlainType storedAs;

  /** Where each cell starts, and then where the last one ends. */
  private final int[] offsets;

  private byte[] bytes = encoded.array();
  private int first;
  private int count;

  /** It reads no row from the end on. It encodes about so many bytes at once, or else one cell. */
  ColumnWindow(Cells cells, int end, int maxBytes) {
    this.cells = cells;
    this.end = end;
    this.maxBytes = maxBytes;
    this.storedAs = cells instanceof PlainCells plain ? plain.type() : null;
    int maxCells = Math.min(MAX_CELLS, 1 + maxBytes / Integer.BYTES);
    this.offsets = new int[maxCells + 1];
  }

  /** Takes in a row that is no earlier than the last, and returns how many it holds from there. */
  int moveTo(int position) throws IOException {
    if (position - first >= count) {
      first = position;
      count = Math.min(offsets.length - 1, end - position);
      if (cells instanceof PlainCells plain) {
        bytes = plain.locate(position, count, offsets);
      } else {
        encoded.clear();
        count = cells.writeAll(position, count, maxBytes, encoded, offsets);
        bytes = encoded.array();
      }
    }
    return first + count - position;
  }

  /** Writes a cell that it holds. */
  void write(int position, RowWriter out) {
    int from = offsets[position - first];
    int to = offsets[position - first + 1];
    if (storedAs == null) {
      out.append(bytes, from, to);
    } else if (from == to) {
      out.writeNull();
    } else {
      new PlainValues(storedAs, bytes, from, to).writeNext(out);
    }
  }

  /**
   * How many of so many cells, which both windows hold, are equal. It may stop early, at a value
   * that is stored in two ways.
   */
  int countEqual(int position, ColumnWindow other, int otherPosition, int limit) {
    if (Objects.equals(storedAs, other.storedAs)) {
      return countSameBytes(position - first, other, otherPosition - other.first, limit);
    }
    int equal = 0;
    while (equal < limit && isEqual(position + equal, other, otherPosition + equal)) {
      equal++;
    }
    return equal;
  }

  private int countSameBytes(int from, ColumnWindow other, int otherFrom, int limit) {
    int[] theirs = other.offsets;
    int start = offsets[from];
    int shift = theirs[otherFrom] - start;
    int mismatch =
        Arrays.mismatch(
            bytes,
            start,
            offsets[from + limit],
            other.bytes,
            start + shift,
            theirs[otherFrom + limit]);
    int sameUntil = mismatch < 0 ? Integer.MAX_VALUE : start + mismatch;
    for (int i = 1; i <= limit; i++) {
      // A null in a page takes no bytes, so only the cells' ends tell where it is.
      if (offsets[from + i] > sameUntil || offsets[from + i] + shift != theirs[otherFrom + i]) {
        return i - 1;
      }
    }
    return limit;
  }

  private boolean isEqual(int position, ColumnWindow other, int otherPosition) {
    compared.clear();
    write(position, compared);
    int middle = compared.size();
    other.write(otherPosition, compared);
    return Arrays.equals(compared.array(), 0, middle, compared.array(), middle, compared.size());
  }
}
