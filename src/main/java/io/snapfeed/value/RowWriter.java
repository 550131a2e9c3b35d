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

  /** Short values are appended fastest from an array that goes on for so many bytes. */
  public static final int SLACK_BYTES = ShortCopy.SLACK_BYTES;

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

  /** A decimal, by its unscaled value. */
  public void writeUnscaled(long value) {
    int length = (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / 8 + 1;
    begin(1 + Long.BYTES);
    bytes[size] = (byte) length;
    LONGS.set(bytes, size + 1, value << (Long.SIZE - 8 * length));
    size += 1 + length;
  }

  /** The same in two's complement, with the highest byte first and any padding. */
  public void writeUnscaled(byte[] value, int from, int length) {
    int first = from;
    while (first < from + length - 1 && value[first] == value[first + 1] >> 7) {
      first++;
    }
    writeBytes(value, first, from + length - first);
  }

  /** A string from its bytes. What is not UTF-8 is replaced, as Iceberg's readers do. */
  public void writeUtf8(byte[] value, int from, int length) {
    if (isAscii(value, from, from + length)) {
      writeBytes(value, from, length);
    } else {
      writeString(new String(value, from, length, UTF_8));
    }
  }

  public void writeString(String value) {
    writeBytes(value.getBytes(UTF_8));
  }

  public void writeBytes(byte[] value) {
    writeBytes(value, 0, value.length);
  }

  public void writeBytes(byte[] value, int from, int length) {
    if (length < 0x80) {
      makeRoom(2 + length + ShortCopy.SLACK_BYTES);
      int at = size;
      bytes[at] = 1;
      bytes[at + 1] = (byte) length;
      ShortCopy.copy(value, from, bytes, at + 2, length);
      size = at + 2 + length;
    } else {
      beginCollection(length);
      append(value, from, from + length);
    }
  }

  /** Appends what is encoded already. */
  public void append(byte[] encoded, int from, int to) {
    makeRoom(to - from + ShortCopy.SLACK_BYTES);
    ShortCopy.copy(encoded, from, bytes, size, to - from);
    size += to - from;
  }

  /**
   * Appends several of some encoded values, which lie end to end and start at these offsets.
   *
   * @param chosen holds their numbers between two places, and gets the size after each instead
   * @param longest the length of the longest value
   */
  public void appendEach(
      byte[] encoded, int[] offsets, int longest, int[] chosen, int from, int to) {
    makeRoom((to - from) * longest + ShortCopy.SLACK_BYTES);
    byte[] target = bytes;
    int end = size;
    for (int i = from; i < to; i++) {
      int start = offsets[chosen[i]];
      int length = offsets[chosen[i] + 1] - start;
      ShortCopy.copy(encoded, start, target, end, length);
      end += length;
      chosen[i] = end;
    }
    size = end;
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

  public int size() {
    return size;
  }

  /** Holds what was written at its start, until more is. */
  public byte[] array() {
    return bytes;
  }

  public void clear() {
    size = 0;
  }

  private static boolean isAscii(byte[] text, int from, int to) {
    long bits = 0;
    if (to - from >= Long.BYTES) {
      for (int i = from; i < to - Long.BYTES; i += Long.BYTES) {
        bits |= (long) LONGS.get(text, i);
      }
      bits |= (long) LONGS.get(text, to - Long.BYTES);
    } else {
      for (int i = from; i < to; i++) {
        bits |= text[i];
      }
    }
    return (bits & 0x8080808080808080L) == 0;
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
