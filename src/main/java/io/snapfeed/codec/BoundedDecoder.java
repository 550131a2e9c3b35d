package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Avro's binary decoder for bytes that may be damaged. No length or count is believed before its
 * bytes are there, so time and memory stay in proportion to the input.
 */
final class BoundedDecoder {
  private final byte[] bytes;
  private final BinaryDecoder in;

  BoundedDecoder(byte[] bytes, int offset) {
    this.bytes = bytes;
    this.in = DecoderFactory.get().binaryDecoder(bytes, offset, bytes.length - offset, null);
  }

  /** Reads one value. */
  interface ValueReader<T> {
    T read(BoundedDecoder in) throws IOException;
  }

  int remaining() throws IOException {
    return in.inputStream().available();
  }

  int readInt() throws IOException {
    return in.readInt();
  }

  long readLong() throws IOException {
    return in.readLong();
  }

  boolean readBoolean() throws IOException {
    int value = bytes[take(1)];
    if (value != 0 && value != 1) {
      throw new IOException("a boolean is " + value);
    }
    return value == 1;
  }

  String readString() throws IOException {
    int length = in.readInt();
    int start = take(length);
    String text = new String(bytes, start, length, UTF_8);
    if (text.indexOf('\uFFFD') >= 0
        && !Arrays.equals(text.getBytes(UTF_8), Arrays.copyOfRange(bytes, start, start + length))) {
      throw new IOException("a string is not UTF-8");
    }
    return text;
  }

  /** Reads a union of null and one other type. */
  <T> @Nullable T readOptional(ValueReader<T> value) throws IOException {
    int branch = in.readIndex();
    return switch (branch) {
      case 0 -> null;
      case 1 -> value.read(this);
      default -> throw new IOException("a union has no branch " + branch);
    };
  }

  /** Reads an array whose items take at least one byte each. */
  <T> List<T> readList(ValueReader<T> item) throws IOException {
    List<T> items = new ArrayList<>();
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      for (long i = 0; i < block; i++) {
        items.add(item.read(this));
      }
    }
    return Collections.unmodifiableList(items);
  }

  void readEntries(EntryReader entry) throws IOException {
    for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
      for (long i = 0; i < block; i++) {
        entry.read(readString());
      }
    }
  }

  /** Reads the value that follows a map's key. */
  interface EntryReader {
    void read(String key) throws IOException;
  }

  /** Passes over bytes, and returns where they start. */
  private int take(int length) throws IOException {
    int remaining = remaining();
    if (length < 0 || length > remaining) {
      throw new EOFException();
    }
    in.skipFixed(length);
    return bytes.length - remaining;
  }
}
