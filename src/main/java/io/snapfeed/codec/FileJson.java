package io.snapfeed.codec;

import static io.snapfeed.codec.RecordFields.required;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.SerializedString;
import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A file as JSON. Files are nearly all of the log, so they are streamed rather than bound, and the
 * fields that apply to only some files are left out of the others.
 */
public final class FileJson {
  private static final SerializableString PATH = new SerializedString("path");
  private static final SerializableString CONTENT = new SerializedString("content");
  private static final SerializableString FORMAT = new SerializedString("format");
  private static final SerializableString SPEC_ID = new SerializedString("spec_id");
  private static final SerializableString PARTITION = new SerializedString("partition");
  private static final SerializableString RECORD_COUNT = new SerializedString("record_count");
  private static final SerializableString SIZE_BYTES = new SerializedString("size_bytes");
  private static final SerializableString DATA_SEQUENCE =
      new SerializedString("data_sequence_number");
  private static final SerializableString FILE_SEQUENCE =
      new SerializedString("file_sequence_number");

  private FileJson() {}

  public static void write(ContentFile file, JsonGenerator json) throws IOException {
    json.writeStartObject();
    json.writeFieldName(PATH);
    json.writeString(file.path());
    json.writeFieldName(CONTENT);
    json.writeString(file.content().toString());
    json.writeFieldName(FORMAT);
    json.writeString(file.format());
    json.writeFieldName(SPEC_ID);
    json.writeNumber(file.specId());
    json.writeFieldName(PARTITION);
    json.writeStartObject();
    for (Map.Entry<String, @Nullable String> value : file.partition().entrySet()) {
      json.writeStringField(value.getKey(), value.getValue());
    }
    json.writeEndObject();
    json.writeFieldName(RECORD_COUNT);
    json.writeNumber(file.recordCount());
    json.writeFieldName(SIZE_BYTES);
    json.writeNumber(file.sizeBytes());
    json.writeFieldName(DATA_SEQUENCE);
    json.writeNumber(file.dataSequenceNumber());
    json.writeFieldName(FILE_SEQUENCE);
    if (file.fileSequenceNumber() == null) {
      json.writeNull();
    } else {
      json.writeNumber(file.fileSequenceNumber());
    }
    writeIfPresent("first_row_id", file.firstRowId(), json);
    if (file.equalityIds() != null) {
      json.writePOJOField("equality_ids", file.equalityIds());
    }
    if (file.referencedDataFile() != null) {
      json.writeStringField("referenced_data_file", file.referencedDataFile());
    }
    writeIfPresent("content_offset", file.contentOffset(), json);
    writeIfPresent("content_size_bytes", file.contentSizeBytes(), json);
    writeIfPresent("previous_data_sequence_number", file.previousDataSequenceNumber(), json);
    if (file.statistics() != null) {
      json.writePOJOField("statistics", file.statistics());
    }
    json.writeEndObject();
  }

  /** Reads the object at whose start the parser stands. */
  public static ContentFile read(JsonParser json) throws IOException {
    expect(json, JsonToken.START_OBJECT);
    String path = null;
    Content content = null;
    String format = null;
    Integer specId = null;
    Map<String, @Nullable String> partition = null;
    Long recordCount = null;
    Long sizeBytes = null;
    Long dataSequence = null;
    Long fileSequence = null;
    Long firstRowId = null;
    List<Integer> equalityIds = null;
    String referencedDataFile = null;
    Long contentOffset = null;
    Long contentSize = null;
    Long previousSequence = null;
    List<ColumnStatistics> statistics = null;
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      if (json.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      switch (name) {
        case "path" -> path = text(json);
        case "content" -> content = RecordFields.content(text(json));
        case "format" -> format = RecordFields.format(text(json));
        case "spec_id" -> {
          expect(json, JsonToken.VALUE_NUMBER_INT);
          specId = json.getIntValue();
        }
        case "partition" -> partition = partition(json);
        case "record_count" -> recordCount = number(json);
        case "size_bytes" -> sizeBytes = number(json);
        case "data_sequence_number" -> dataSequence = number(json);
        case "file_sequence_number" -> fileSequence = number(json);
        case "first_row_id" -> firstRowId = number(json);
        case "equality_ids" -> equalityIds = list(json, Integer.class);
        case "referenced_data_file" -> referencedDataFile = text(json);
        case "content_offset" -> contentOffset = number(json);
        case "content_size_bytes" -> contentSize = number(json);
        case "previous_data_sequence_number" -> previousSequence = number(json);
        case "statistics" -> statistics = list(json, ColumnStatistics.class);
        default -> json.skipChildren();
      }
    }
    return new ContentFile(
        required(path, "path"),
        required(content, "content"),
        required(format, "format"),
        required(specId, "spec_id"),
        required(partition, "partition"),
        required(recordCount, "record_count"),
        required(sizeBytes, "size_bytes"),
        required(dataSequence, "data_sequence_number"),
        fileSequence,
        firstRowId,
        equalityIds,
        referencedDataFile,
        contentOffset,
        contentSize,
        previousSequence,
        statistics);
  }

  static void writeList(String name, List<ContentFile> files, JsonGenerator json)
      throws IOException {
    json.writeArrayFieldStart(name);
    for (ContentFile file : files) {
      write(file, json);
    }
    json.writeEndArray();
  }

  static List<ContentFile> readList(JsonParser json) throws IOException {
    expect(json, JsonToken.START_ARRAY);
    List<ContentFile> files = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      files.add(read(json));
    }
    return Collections.unmodifiableList(files);
  }

  private static void writeIfPresent(String name, @Nullable Long value, JsonGenerator json)
      throws IOException {
    if (value != null) {
      json.writeNumberField(name, value);
    }
  }

  private static Map<String, @Nullable String> partition(JsonParser json) throws IOException {
    expect(json, JsonToken.START_OBJECT);
    String first = json.nextFieldName();
    if (first == null) {
      return Collections.emptyMap();
    }
    Map<String, @Nullable String> one =
        Collections.<String, @Nullable String>singletonMap(first, nextTextOrNull(json));
    String name = json.nextFieldName();
    if (name == null) {
      return one;
    }
    Map<String, @Nullable String> values = new LinkedHashMap<>(one);
    for (; name != null; name = json.nextFieldName()) {
      values.put(name, nextTextOrNull(json));
    }
    return Collections.unmodifiableMap(values);
  }

  private static @Nullable String nextTextOrNull(JsonParser json) throws IOException {
    return json.nextToken() == JsonToken.VALUE_NULL ? null : text(json);
  }

  private static long number(JsonParser json) throws IOException {
    expect(json, JsonToken.VALUE_NUMBER_INT);
    return json.getLongValue();
  }

  private static <T> List<T> list(JsonParser json, Class<T> type) throws IOException {
    expect(json, JsonToken.START_ARRAY);
    List<T> values = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      T value = StrictBinding.MAPPER.readValue(json, type);
      if (value == null) {
        throw new JsonParseException(json, "a list in a file holds null");
      }
      values.add(value);
    }
    return Collections.unmodifiableList(values);
  }

  private static String text(JsonParser json) throws IOException {
    expect(json, JsonToken.VALUE_STRING);
    return json.getText();
  }

  private static void expect(JsonParser json, JsonToken token) throws IOException {
    if (json.currentToken() != token) {
      throw new JsonParseException(
          json, "expected " + token + " in a file list, found " + json.currentToken());
    }
  }
}
