package io.snapfeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.log.ChainHead;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;

/**
 * Consecutive records of one table, byte for byte. Stored, it is one Zstandard frame with a
 * checksum. The frame holds a line of JSON, and then for each record its length in decimal on a
 * line, its bytes and a newline.
 */
record Segment(String table, long firstSequence, List<byte[]> values) {
  /** The most that a segment may take, stored or unpacked. */
  static final int MAX_BYTES = 64 << 20;

  static final int MAX_RECORD_BYTES = 32 << 20;
  static final int MAX_RECORDS = 1 << 18;

  private static final int FORMAT_VERSION = 1;
  private static final int MAX_HEADER_BYTES = 64 << 10;
  private static final int MAX_LENGTH_DIGITS = 9;
  private static final int MAX_WINDOW_BITS = 24;
  private static final int LEVEL = 3;

  /** The stored format of the first line. */
  @StoredFormat
  private record Header(int formatVersion, String table, long firstSequence, int records) {}

  long lastSequence() {
    return firstSequence + values.size() - 1;
  }

  ChainHead head() {
    return ChainHead.of(lastSequence(), values.get(values.size() - 1));
  }

  byte[] toBytes() {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream out =
        new BufferedOutputStream(
            new ZstdOutputStreamNoFinalizer(stored, LEVEL).setChecksum(true))) {
      out.write(Json.write(new Header(FORMAT_VERSION, table, firstSequence, values.size())));
      out.write('\n');
      for (byte[] value : values) {
        out.write((value.length + "\n").getBytes(UTF_8));
        out.write(value);
        out.write('\n');
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return stored.toByteArray();
  }

  /** Reads all of a segment, so that no record of a damaged one is ever handed on. */
  static Segment parse(byte[] stored, String location) {
    try (InputStream in =
        new BufferedInputStream(
            new ZstdInputStreamNoFinalizer(new ByteArrayInputStream(stored))
                .setLongMax(MAX_WINDOW_BITS))) {
      Header header = header(in, location);
      List<byte[]> values = new ArrayList<>();
      for (int left = MAX_BYTES; values.size() < header.records(); ) {
        String digits = new String(line(in, MAX_LENGTH_DIGITS), UTF_8);
        require(
            !digits.isEmpty() && digits.chars().allMatch(c -> c >= '0' && c <= '9'),
            "a record's length is not a number");
        int length = Integer.parseInt(digits);
        require(
            length <= MAX_RECORD_BYTES,
            "a record is larger than the limit of " + MAX_RECORD_BYTES + " bytes");
        left -= length;
        require(left >= 0, "its records are larger than the limit of " + MAX_BYTES + " bytes");
        byte[] value = new byte[length];
        require(
            in.readNBytes(value, 0, length) == length && in.read() == '\n',
            "a record is cut short");
        values.add(value);
      }
      require(in.read() < 0, "something follows its last record");
      return new Segment(header.table(), header.firstSequence(), values);
    } catch (IOException e) {
      throw new CorruptLogException(
          "%s is corrupt: %s. Restore it from a copy."
              .formatted(location, SnapfeedException.rootMessage(e).lines().findFirst().orElse("")),
          e);
    }
  }

  private static Header header(InputStream in, String location) throws IOException {
    Header header = Json.MAPPER.readValue(line(in, MAX_HEADER_BYTES), Header.class);
    if (header != null && header.formatVersion() > FORMAT_VERSION) {
      throw Archive.otherFormat(location, header.formatVersion(), FORMAT_VERSION);
    } else if (header == null
        || header.formatVersion() != FORMAT_VERSION
        || header.table() == null
        || header.firstSequence() < 1) {
      throw new IOException("its first line is not a segment's header");
    }
    require(
        header.records() >= 1 && header.records() <= MAX_RECORDS,
        "it does not hold from 1 to " + MAX_RECORDS + " records");
    return header;
  }

  private static byte[] line(InputStream in, int maxBytes) throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    for (int next = in.read(); next != '\n'; next = in.read()) {
      require(next >= 0, "it is cut short");
      require(line.size() < maxBytes, "a line is longer than the limit of " + maxBytes + " bytes");
      line.write(next);
    }
    return line.toByteArray();
  }

  private static void require(boolean condition, String otherwise) throws IOException {
    if (!condition) {
      throw new IOException(otherwise);
    }
  }
}
