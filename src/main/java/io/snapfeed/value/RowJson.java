package io.snapfeed.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.SerializedString;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;

/** Writes the values of one field, or whole rows, as plain JSON. Safe for use by many threads. */
public final class RowJson {
  /** Makes generators that spell numbers as {@link RowText} does. */
  public static final JsonFactory FACTORY =
      JsonFactory.builder().enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER).build();

  private final RowField field;
  private final SerializedString name;
  private final RowJson[] children;

  public RowJson(RowField field) {
    this.field = field;
    this.name = new SerializedString(field.name());
    this.children = field.children().stream().map(RowJson::new).toArray(RowJson[]::new);
  }

  /** Reads one value, with its presence. The generator must write to a stream of bytes. */
  public void write(RowReader in, JsonGenerator json) throws IOException {
    if (!in.readPresence()) {
      json.writeNull();
      return;
    }
    switch (field.kind()) {
      case BOOLEAN -> json.writeBoolean(in.readBoolean());
      case INT -> json.writeNumber(in.readInt());
      case LONG -> json.writeNumber(in.readLong());
      case FLOAT -> json.writeNumber(in.readFloat());
      case DOUBLE -> json.writeNumber(in.readDouble());
      case STRING -> {
        int length = in.readCount();
        json.writeUTF8String(in.array(), in.pass(length), length);
      }
      case VARIANT -> json.writeRawValue(in.readString());
      case STRUCT -> writeStruct(in, json);
      case LIST -> writeList(in, json);
      case MAP -> writeMap(in, json);
      default -> json.writeString(RowText.ofPresent(field, in));
    }
  }

  /** Reads one value, with its presence, and returns its JSON. */
  public String text(RowReader in) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = FACTORY.createGenerator(bytes)) {
      write(in, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toString(UTF_8);
  }

  private void writeStruct(RowReader in, JsonGenerator json) throws IOException {
    json.writeStartObject();
    for (RowJson child : children) {
      json.writeFieldName(child.name);
      child.write(in, json);
    }
    json.writeEndObject();
  }

  private void writeList(RowReader in, JsonGenerator json) throws IOException {
    json.writeStartArray();
    for (int left = in.readCount(); left > 0; left--) {
      children[0].write(in, json);
    }
    json.writeEndArray();
  }

  private void writeMap(RowReader in, JsonGenerator json) throws IOException {
    if (field.child(0).kind() == ValueKind.STRING) {
      json.writeStartObject();
      for (int left = in.readCount(); left > 0; left--) {
        json.writeFieldName(RowText.of(field.child(0), in));
        children[1].write(in, json);
      }
      json.writeEndObject();
      return;
    }
    json.writeStartArray();
    for (int left = in.readCount(); left > 0; left--) {
      json.writeStartArray();
      children[0].write(in, json);
      children[1].write(in, json);
      json.writeEndArray();
    }
    json.writeEndArray();
  }
}
