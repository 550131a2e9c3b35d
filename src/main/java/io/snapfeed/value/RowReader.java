package io.snapfeed.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;

/**
 * Reads what a {@link RowWriter} wrote. Every value starts with {@link #readPresence}. If it is
 * present, the method for its kind reads the rest; a struct's fields simply follow.
 */
public final class RowReader {
  private final byte[] bytes;
  private int position;

  public RowReader(byte[] bytes) {
    this.bytes = bytes;
  }

  /** False for null, of which there is nothing more to read. */
  public boolean readPresence() {
    return bytes[position++] != 0;
  }

  public boolean readBoolean() {
    return bytes[position++] != 0;
  }

  /** An int or a date. */
  public int readInt() {
    position += Integer.BYTES;
    return (int) RowWriter.INTS.get(bytes, position - Integer.BYTES) ^ Integer.MIN_VALUE;
  }

  /** A long, a time or a timestamp. */
  public long readLong() {
    position += Long.BYTES;
    return (long) RowWriter.LONGS.get(bytes, position - Long.BYTES) ^ Long.MIN_VALUE;
  }

  public float readFloat() {
    return Float.intBitsToFloat(readInt());
  }

  public double readDouble() {
    return Double.longBitsToDouble(readLong());
  }

  public BigDecimal readDecimal(int scale) {
    int length = readCount();
    return new BigDecimal(new BigInteger(bytes, pass(length), length), scale);
  }

  /** A string, or a variant's JSON text. */
  public String readString() {
    int length = readCount();
    return new String(bytes, pass(length), length, UTF_8);
  }

  public UUID readUuid() {
    ByteBuffer halves = ByteBuffer.wrap(readBytes());
    return new UUID(halves.getLong(), halves.getLong());
  }

  /** A binary, a string's or variant's UTF-8, or a decimal's unscaled value in two's complement. */
  public byte[] readBytes() {
    int length = readCount();
    int from = pass(length);
    return Arrays.copyOfRange(bytes, from, from + length);
  }

  /** The size of a list or a map, or the length of bytes. */
  public int readCount() {
    int count = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = bytes[position++];
      count |= (next & 0x7F) << shift;
      if (next >= 0) {
        return count;
      }
    }
  }

  /** Passes over a whole value, with its presence. */
  public void skip(RowField field) {
    if (!readPresence()) {
      return;
    }
    switch (field.kind()) {
      case BOOLEAN -> pass(1);
      case INT, FLOAT, DATE -> pass(Integer.BYTES);
      case LONG, DOUBLE, TIME, TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          pass(Long.BYTES);
      case DECIMAL, STRING, UUID, BINARY, VARIANT, UNKNOWN -> pass(readCount());
      case STRUCT -> field.children().forEach(this::skip);
      case LIST, MAP -> {
        for (int left = readCount(); left > 0; left--) {
          field.children().forEach(this::skip);
        }
      }
    }
  }

  /** Passes a whole value on to a writer, with its presence. */
  public void copy(RowField field, RowWriter out) {
    int from = position;
    skip(field);
    out.append(bytes, from, position);
  }

  byte[] array() {
    return bytes;
  }

  int position() {
    return position;
  }

  void seek(int offset) {
    position = offset;
  }

  /** Returns where the bytes start. */
  int pass(int length) {
    position += length;
    return position - length;
  }
}
