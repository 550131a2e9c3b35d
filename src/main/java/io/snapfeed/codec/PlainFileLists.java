package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.FileLists;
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
 * <p>Without it, replaying 1,000,000 files takes 21% more CPU time (4.0 s against 3.3 s), and in a
 * new process 49% more.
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

  private final byte[] bytes;
  private int at;

  /** Once it is false, what is read means nothing. */
  private boolean isPlain = true;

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
    ContentFile file =
        new ContentFile(
            after(PATH).text(),
            content(),
            skip(PARQUET) ? "parquet" : after(FORMAT).text(),
            after(SPEC_ID).smallNumber(),
            after(PARTITION).partition(),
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
    int end = start;
    // A byte beyond ASCII is negative.
    while (end < bytes.length && bytes[end] >= ' ' && bytes[end] != '"' && bytes[end] != '\\') {
      end++;
    }
    at = end;
    String text = new String(bytes, start, at - start, ISO_8859_1);
    expect(QUOTE);
    return text;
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
        expected.length <= bytes.length - at
            && bytes[at] == expected[0]
            && Arrays.equals(bytes, at, at + expected.length, expected, 0, expected.length);
    at += found ? expected.length : 0;
    return found;
  }

  private static byte[] field(String name) {
    return ascii(",\"" + name + "\":");
  }

  private static byte[] ascii(String text) {
    return text.getBytes(ISO_8859_1);
  }
}
