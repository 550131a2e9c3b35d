package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileLists;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A shortcut through the file lists that end a JSON record. It expects the very bytes that {@link
 * FileJson} writes for usual files, and so needs no tokenizer. It judges nothing: escapes, text
 * beyond ASCII, statistics, a later release's fields and damage are all left to {@link FileJson}.
 *
 * <p>Without it a replay takes a fifth more CPU time, and a third more in a new process.
 */
final class PlainFileLists {
  private static final byte[] OPEN_LIST = ascii("[");
  private static final byte[] CLOSE_LIST = ascii("]");
  private static final byte[] OPEN = ascii("{");
  private static final byte[] CLOSE = ascii("}");
  private static final byte[] COMMA = ascii(",");
  private static final byte[] COLON = ascii(":");
  private static final byte[] QUOTE = ascii("\"");
  private static final byte[] NULL = ascii("null");
  private static final byte[] REMOVED = field("removed");
  private static final byte[] UPDATED = field("updated");
  private static final byte[] PATH = ascii("{\"path\":");
  private static final byte[] DATA = ascii(",\"content\":\"data\"");
  private static final byte[] POSITION_DELETES = ascii(",\"content\":\"position_deletes\"");
  private static final byte[] EQUALITY_DELETES = ascii(",\"content\":\"equality_deletes\"");
  private static final byte[] PARQUET = ascii(",\"format\":\"parquet\"");
  private static final byte[] FORMAT = field("format");
  private static final byte[] SPEC_ID = field("spec_id");
  private static final byte[] PARTITION = field("partition");
  private static final byte[] RECORD_COUNT = field("record_count");
  private static final byte[] SIZE_BYTES = field("size_bytes");
  private static final byte[] DATA_SEQUENCE = field("data_sequence_number");
  private static final byte[] FILE_SEQUENCE = field("file_sequence_number");
  private static final byte[] FIRST_ROW_ID = field("first_row_id");
  private static final byte[] EQUALITY_IDS = field("equality_ids");
  private static final byte[] REFERENCED_FILE = field("referenced_data_file");
  private static final byte[] CONTENT_OFFSET = field("content_offset");
  private static final byte[] CONTENT_SIZE = field("content_size_bytes");
  private static final byte[] PREVIOUS_SEQUENCE = field("previous_data_sequence_number");

  /** No number of this many digits overflows. */
  private static final int MAX_DIGITS = 18;

  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private final byte[] bytes;
  private int at;

  /** Once it is false, what is read means nothing. */
  private boolean isPlain = true;

  private @Nullable Common last;

  /** The fields that a file mostly shares with the one before it, and where their bytes lie. */
  private record Common(
      Content content,
      String format,
      int specId,
      Map<String, @Nullable String> partition,
      int start,
      int end) {}

  private PlainFileLists(byte[] bytes, int at) {
    this.bytes = bytes;
    this.at = at;
  }

  /** Reads from the bracket of {@code added} to the record's end. Empty unless all is plain. */
  static Optional<FileLists> read(byte[] record, int start) {
    PlainFileLists in = new PlainFileLists(record, start);
    FileLists lists =
        new FileLists(in.files(), in.after(REMOVED).files(), in.after(UPDATED).files());
    in.expect(CLOSE);
    return in.isPlain && in.at == record.length ? Optional.of(lists) : Optional.empty();
  }

  private List<ContentFile> files() {
    expect(OPEN_LIST);
    if (skip(CLOSE_LIST)) {
      return List.of();
    }
    List<ContentFile> files = new ArrayList<>();
    do {
      files.add(file());
    } while (isPlain && skip(COMMA));
    expect(CLOSE_LIST);
    return Collections.unmodifiableList(files);
  }

  private ContentFile file() {
    String path = after(PATH).text();
    Common common = common();
    ContentFile file =
        new ContentFile(
            path,
            common.content(),
            common.format(),
            common.specId(),
            common.partition(),
            after(RECORD_COUNT).number(),
            after(SIZE_BYTES).number(),
            after(DATA_SEQUENCE).number(),
            after(FILE_SEQUENCE).skip(NULL) ? null : number(),
            skip(FIRST_ROW_ID) ? number() : null,
            skip(EQUALITY_IDS) ? ids() : null,
            skip(REFERENCED_FILE) ? text() : null,
            skip(CONTENT_OFFSET) ? number() : null,
            skip(CONTENT_SIZE) ? number() : null,
            skip(PREVIOUS_SEQUENCE) ? number() : null,
            /* statistics= */ null);
    expect(CLOSE);
    return file;
  }

  private Common common() {
    int start = at;
    Common known = last;
    if (known != null
        && Arrays.equals(
            bytes,
            known.start(),
            known.end(),
            bytes,
            at,
            Math.min(bytes.length, at + known.end() - known.start()))) {
      at += known.end() - known.start();
      return known;
    }
    last =
        new Common(
            content(),
            skip(PARQUET) ? "parquet" : after(FORMAT).text(),
            after(SPEC_ID).smallNumber(),
            after(PARTITION).partition(),
            start,
            at);
    return last;
  }

  private Content content() {
    if (skip(DATA)) {
      return Content.DATA;
    } else if (skip(POSITION_DELETES)) {
      return Content.POSITION_DELETES;
    }
    expect(EQUALITY_DELETES);
    return Content.EQUALITY_DELETES;
  }

  private Map<String, @Nullable String> partition() {
    expect(OPEN);
    if (skip(CLOSE)) {
      return Collections.emptyMap();
    }
    Map<String, @Nullable String> one =
        Collections.<String, @Nullable String>singletonMap(text(), partitionValue());
    if (skip(CLOSE)) {
      return one;
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>(one);
    while (isPlain && skip(COMMA)) {
      values.put(text(), partitionValue());
    }
    expect(CLOSE);
    return Collections.unmodifiableMap(values);
  }

  private @Nullable String partitionValue() {
    return after(COLON).skip(NULL) ? null : text();
  }

  private List<Integer> ids() {
    expect(OPEN_LIST);
    List<Integer> ids = new ArrayList<>();
    do {
      ids.add(smallNumber());
    } while (isPlain && skip(COMMA));
    expect(CLOSE_LIST);
    return Collections.unmodifiableList(ids);
  }

  private String text() {
    expect(QUOTE);
    int start = at;
    int plain = Long.BYTES;
    while (plain == Long.BYTES && at <= bytes.length - Long.BYTES) {
      plain = plainCharacters(word(bytes, at));
      at += plain;
    }
    String text = new String(bytes, start, at - start, ISO_8859_1);
    expect(QUOTE);
    return text;
  }

  /**
   * How many of eight bytes come before the first quote, backslash, control character or byte
   * beyond ASCII. Each term sets the top bit of one such kind; a borrow reaches only later bytes.
   */
  private static int plainCharacters(long word) {
    long special =
        ((word ^ ('"' * EACH_BYTE)) - EACH_BYTE)
            | ((word ^ ('\\' * EACH_BYTE)) - EACH_BYTE)
            | (word - ' ' * EACH_BYTE)
            | word;
    return Long.numberOfTrailingZeros(special & (EACH_BYTE << 7)) / Byte.SIZE;
  }

  private int smallNumber() {
    long value = number();
    isPlain &= value <= Integer.MAX_VALUE;
    return (int) value;
  }

  private long number() {
    int end = at;
    long value = 0;
    for (; end < bytes.length && bytes[end] >= '0' && bytes[end] <= '9'; end++) {
      value = 10 * value + (bytes[end] - '0');
    }
    int digits = end - at;
    isPlain &= digits == 1 || (digits > 1 && digits <= MAX_DIGITS && bytes[at] != '0');
    at = end;
    return value;
  }

  private PlainFileLists after(byte[] expected) {
    expect(expected);
    return this;
  }

  private void expect(byte[] expected) {
    isPlain &= skip(expected);
  }

  private boolean skip(byte[] expected) {
    boolean found =
        expected.length <= bytes.length - at && bytes[at] == expected[0] && follows(expected);
    at += found ? expected.length : 0;
    return found;
  }

  /** At these lengths a call of {@code Arrays.equals} costs more than the comparison. */
  private boolean follows(byte[] expected) {
    int lastWord = expected.length - Long.BYTES;
    long differences = 0;
    if (lastWord < 0) {
      for (int i = 1; i < expected.length; i++) {
        differences |= bytes[at + i] ^ expected[i];
      }
      return differences == 0;
    }
    for (int i = 0; i < lastWord; i += Long.BYTES) {
      differences |= word(bytes, at + i) ^ word(expected, i);
    }
    return differences == 0 && word(bytes, at + lastWord) == word(expected, lastWord);
  }

  private static long word(byte[] bytes, int start) {
    return (long) WORDS.get(bytes, start);
  }

  private static byte[] field(String name) {
    return ascii(",\"" + name + "\":");
  }

  private static byte[] ascii(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
