package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowWriter;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads values in Parquet's plain encoding. For one thread. */
final class PlainValues {
  private final PlainType.Conversion conversion;
  private final int bits;
  private final byte[] bytes;
  private final int end;
  private int offset;

  /** Of the byte at the offset, for booleans. */
  private int bitsRead;

  /** The array must go on for eight bytes after the end. */
  PlainValues(PlainType type, byte[] bytes, int start, int end) {
    this.conversion = type.conversion();
    this.bits = type.bits();
    this.bytes = bytes;
    this.offset = start;
    this.end = end;
  }

  void writeNext(RowWriter out) {
    switch (conversion) {
      case BOOLEAN -> out.writeBoolean(nextBit());
      case INT -> out.writeInt(nextInt());
      case INT_TO_LONG -> out.writeLong(nextInt());
      case INT_TO_DECIMAL -> out.writeUnscaled(nextInt());
      case LONG -> out.writeLong(nextLong());
      case LONG_TO_DECIMAL -> out.writeUnscaled(nextLong());
      case FLOAT -> out.writeFloat(Float.intBitsToFloat(nextInt()));
      case FLOAT_TO_DOUBLE -> out.writeDouble(Float.intBitsToFloat(nextInt()));
      case DOUBLE -> out.writeDouble(Double.longBitsToDouble(nextLong()));
      case BYTES -> {
        int length = bits == 0 ? nextInt() : bits / 8;
        out.writeBytes(bytes, pass(length), length);
      }
      case BYTES_TO_DECIMAL -> out.writeUnscaled(bytes, pass(bits / 8), bits / 8);
      case TEXT -> {
        int length = nextInt();
        out.writeUtf8(bytes, pass(length), length);
      }
    }
  }

  void skipBytes(int count) {
    pass(count);
  }

  /** Returns how many bytes it has passed. */
  int skip(int count) {
    int start = offset;
    if (bits == 0) {
      for (int i = 0; i < count; i++) {
        pass(nextInt());
      }
    } else {
      long passed = bitsRead + (long) count * bits;
      pass(Math.toIntExact(passed / 8));
      bitsRead = (int) (passed % 8);
    }
    return offset - start;
  }

  /** As {@link PlainCells#locate}. A row has a value if its presence is 1, or there is none. */
  byte[] locate(@Nullable RunLengths presence, int count, int[] offsets) {
    // Each row's place first holds its presence, which spares a second array.
    if (presence == null) {
      Arrays.fill(offsets, 1, count + 1, 1);
    } else {
      presence.read(offsets, 1, count + 1);
    }
    int at = offset;
    offsets[0] = at;
    for (int row = 1; row <= count; row++) {
      // Without a branch on the presence, which no processor can foresee.
      long length =
          bits == 0
              ? Integer.BYTES + Integer.toUnsignedLong(StoredPage.intAt(bytes, at))
              : bits >> 3;
      length &= -offsets[row];
      if (length > end - at) {
        throw new BufferUnderflowException();
      }
      at += (int) length;
      offsets[row] = at;
    }
    offset = at;
    return bytes;
  }

  private boolean nextBit() {
    boolean isSet = (bytes[Objects.checkIndex(offset, end)] >> bitsRead & 1) == 1;
    offset += ++bitsRead >> 3;
    bitsRead &= 7;
    return isSet;
  }

  private int nextInt() {
    return StoredPage.intAt(bytes, pass(Integer.BYTES));
  }

  private long nextLong() {
    return StoredPage.longAt(bytes, pass(Long.BYTES));
  }

  /** Returns where the bytes start. */
  private int pass(int length) {
    int start = offset;
    if (length < 0 || length > end - start) {
      throw new BufferUnderflowException();
    }
    offset = start + length;
    return start;
  }
}
