package io.snapfeed.iceberg.avro;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A position in Avro's binary encoding. Reading too far is a {@link MalformedAvroException}. */
public final class AvroInput {
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long CONTINUATION_BITS = 0x8080808080808080L;

  private final byte[] bytes;
  private final int limit;
  private int position;

  public AvroInput(byte[] bytes, int offset, int limit) {
    this.bytes = bytes;
    this.position = offset;
    this.limit = limit;
  }

  public int position() {
    return position;
  }

  public int remaining() {
    return limit - position;
  }

  /** A view of the bytes read since an earlier position, valid only as long as this input is. */
  public ByteBuffer since(int start) {
    return ByteBuffer.wrap(bytes, start, position - start);
  }

  public long readLong() {
    long zigzag = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      if (position >= limit) {
        throw overrun();
      }
      byte next = bytes[position++];
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw new MalformedAvroException("a number is longer than ten bytes");
  }

  /** Reads the length of a string or of bytes, which must all be there. */
  public int readLength() {
    long length = readLong();
    if (length < 0 || length > remaining()) {
      throw overrun();
    }
    return (int) length;
  }

  /** Reads how many items the next block of an array or map has; 0 ends it. */
  public int readItemCount() {
    long count = readLong();
    if (count < 0) {
      count = -count;
      readLength();
    }
    if (count < 0 || count > remaining()) {
      throw overrun();
    }
    return (int) count;
  }

  public String readString() {
    int length = readLength();
    position += length;
    return new String(bytes, position - length, length, UTF_8);
  }

  public byte[] readFixed(int length) {
    skip(length);
    return Arrays.copyOfRange(bytes, position - length, position);
  }

  public void skip(int length) {
    if (length > remaining()) {
      throw overrun();
    }
    position += length;
  }

  /**
   * Skips numbers eight bytes at a time, by counting the bytes that end one. Column statistics are
   * mostly this.
   */
  void skipNumbers(long count) {
    long left = count;
    while (left > 0 && remaining() >= Long.BYTES) {
      long ends = ~(long) LONGS.get(bytes, position) & CONTINUATION_BITS;
      if (Long.bitCount(ends) >= left) {
        for (; left > 1; left--) {
          ends &= ends - 1;
        }
        position += Long.numberOfTrailingZeros(ends) / Byte.SIZE + 1;
        return;
      }
      left -= Long.bitCount(ends);
      position += Long.BYTES;
    }
    for (; left > 0; position++) {
      if (position >= limit) {
        throw overrun();
      }
      left -= bytes[position] >= 0 ? 1 : 0;
    }
  }

  private static MalformedAvroException overrun() {
    return new MalformedAvroException("a value runs past the end of its block");
  }
}
