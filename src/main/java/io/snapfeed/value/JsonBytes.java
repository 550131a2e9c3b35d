package io.snapfeed.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Arrays;

/**
 * A buffer of JSON in UTF-8, for writers that know their structure. A generator spends more on
 * checking that than on a row's values. For one thread.
 */
public final class JsonBytes {
  private static final int MAX_NUMBER_BYTES = 20;
  private static final long ONES = 0x0101010101010101L;

  private byte[] bytes = new byte[1024];
  private int size;

  /** The JSON string of a text. */
  public static byte[] quoted(String text) {
    return new JsonBytes()
        .add('"')
        .add(JsonStringEncoder.getInstance().quoteAsUTF8(text))
        .add('"')
        .take();
  }

  /** Adds a character of ASCII as it is. */
  public JsonBytes add(char ascii) {
    makeRoom(1);
    bytes[size++] = (byte) ascii;
    return this;
  }

  /** Adds what is JSON already. */
  public JsonBytes add(byte[] json) {
    return add(json, 0, json.length);
  }

  JsonBytes add(byte[] json, int from, int length) {
    makeRoom(length + ShortCopy.SLACK_BYTES);
    ShortCopy.copy(json, from, bytes, size, length);
    size += length;
    return this;
  }

  public JsonBytes addNumber(long value) {
    makeRoom(MAX_NUMBER_BYTES);
    size = NumberOutput.outputLong(value, bytes, size);
    return this;
  }

  /** Adds the last so many digits of a number that is not negative, with leading zeros. */
  JsonBytes addDigits(int value, int count) {
    makeRoom(count);
    for (int at = size + count - 1, rest = value; at >= size; at--, rest /= 10) {
      bytes[at] = (byte) ('0' + rest % 10);
    }
    size += count;
    return this;
  }

  /** The same for a number under 100, which needs no loop. */
  JsonBytes addTwoDigits(int value) {
    makeRoom(2);
    bytes[size] = (byte) ('0' + value / 10);
    bytes[size + 1] = (byte) ('0' + value % 10);
    size += 2;
    return this;
  }

  /** Adds a string, from its UTF-8. */
  void addString(byte[] text, int from, int length) {
    if (needsEscapes(text, from, from + length)) {
      add(quoted(new String(text, from, length, UTF_8)));
    } else {
      add('"').add(text, from, length).add('"');
    }
  }

  /** Returns what was added, and starts again. */
  public byte[] take() {
    byte[] written = Arrays.copyOf(bytes, size);
    size = 0;
    return written;
  }

  /** Looks for a quote, a backslash or a control character in eight bytes at once. */
  private static boolean needsEscapes(byte[] text, int from, int to) {
    long found = 0;
    int at = from;
    for (; at <= to - Long.BYTES; at += Long.BYTES) {
      long word = (long) RowWriter.LONGS.get(text, at);
      found |= below(word, ' ') | below(word ^ (ONES * '"'), 1) | below(word ^ (ONES * '\\'), 1);
    }
    for (; at < to; at++) {
      int next = text[at] & 0xFF;
      found |= next < ' ' || next == '"' || next == '\\' ? 1 : 0;
    }
    return found != 0;
  }

  /** Zero unless one of the word's bytes is less than the limit, which is at most 128. */
  private static long below(long word, int limit) {
    return (word - ONES * limit) & ~word & (ONES << 7);
  }

  private void makeRoom(int more) {
    if (bytes.length - size < more) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), 2 * bytes.length));
    }
  }
}
