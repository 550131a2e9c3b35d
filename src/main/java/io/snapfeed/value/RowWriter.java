package io.snapfeed.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * Writes values in the canonical encoding, in which two values of one type are equal exactly if
 * their bytes are. No value's bytes start another's, and numbers sort as their bytes do.
 *
 * <pre>
 * null                       0; every other value starts with 1
 * boolean                    one byte
 * int, date; float           four bytes, big-endian, the sign flipped; one NaN, and two zeros
 * long, time, timestamps     eight bytes, likewise, as has a double
 * string, binary, uuid       a length and the bytes
 * decimal; variant           the same, of the unscaled value; of the JSON text
 * struct                     its fields
 * list; map                  a count, and the elements; or the keys and values, sorted by bytes
 * </pre>
 *
 * <p>It is never stored, but the order of a commit's changes follows from it.
 */
public final class RowWriter {
  static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
  static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final int MAX_COUNT_BYTES = 5;

  private byte[] bytes = new byte[256];
  private int size;

  public void writeNull() {
    makeRoom(1);
    bytes[size++] = 0;
  }

  /** Its fields follow. */
  public void beginStruct() {
    begin(0);
  }

  /** So many elements follow, or so many keys with their values. */
  public void beginCollection(int count) {
    begin(MAX_COUNT_BYTES);
    int rest = count;
    for (; rest >= 0x80; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  public void writeBoolean(boolean value) {
    begin(1);
    bytes[size++] = (byte) (value ? 1 : 0);
  }

  public void writeInt(int value) {
    begin(Integer.BYTES);
    INTS.set(bytes, size, value ^ Integer.MIN_VALUE);
    size += Integer.BYTES;
  }

  public void writeLong(long value) {
    begin(Long.BYTES);
    LONGS.set(bytes, size, value ^ Long.MIN_VALUE);
    size += Long.BYTES;
  }

  public void writeFloat(float value) {
    writeInt(Float.floatToIntBits(value));
  }

  public void writeDouble(double value) {
    writeLong(Double.doubleToLongBits(value));
  }

  /** The value must have its column's scale. */
  public void writeDecimal(BigDecimal value) {
    writeBytes(value.unscaledValue().toByteArray());
  }

  public void writeString(String value) {
    writeBytes(value.getBytes(UTF_8));
  }

  public void writeBytes(byte[] value) {
    beginCollection(value.length);
    append(value, 0, value.length);
  }

  /** Appends what is encoded already. */
  public void append(byte[] encoded, int from, int to) {
    makeRoom(to - from);
    System.arraycopy(encoded, from, bytes, size, to - from);
    size += to - from;
  }

  public void append(byte[] encoded) {
    append(encoded, 0, encoded.length);
  }

  /** Writes a map whose keys and values are encoded, each key with its value, in any order. */
  public void writeMap(List<byte[]> entries) {
    beginCollection(entries.size());
    entries.stream().sorted(Arrays::compareUnsigned).forEach(this::append);
  }

  /** Returns what was written, and starts again. */
  public byte[] take() {
    byte[] written = Arrays.copyOf(bytes, size);
    size = 0;
    return written;
  }

  private void begin(int valueBytes) {
    makeRoom(1 + valueBytes);
    bytes[size++] = 1;
  }

  private void makeRoom(int more) {
    if (bytes.length - size < more) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), 2 * bytes.length));
    }
  }
}
