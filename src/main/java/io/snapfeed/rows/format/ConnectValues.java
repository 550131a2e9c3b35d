package io.snapfeed.rows.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowJson;
import io.snapfeed.value.RowReader;
import io.snapfeed.value.RowText;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.UUID;
import java.util.function.Consumer;

/** Writes the values of one field, or whole rows, as {@link ConnectSchemas} declares them. */
final class ConnectValues {
  private static final long NEGATIVE_ZERO = Double.doubleToRawLongBits(-0.0);

  private final RowField field;
  private final SerializedString name;
  private final ConnectValues[] children;
  private final boolean hasTextKeys;
  private final Consumer<RowField> onNaN;

  /** The listener is told the field of each NaN, which is written as null. */
  ConnectValues(RowField field, Consumer<RowField> onNaN) {
    this.field = field;
    this.name = new SerializedString(field.name());
    this.children =
        field.children().stream()
            .map(child -> new ConnectValues(child, onNaN))
            .toArray(ConnectValues[]::new);
    this.hasTextKeys =
        children.length > 0 && ConnectSchemas.typeOf(field.child(0).kind()).equals("string");
    this.onNaN = onNaN;
  }

  /** For one thread. */
  JsonEnvelope.Spelled spelled() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    return (in, out) -> {
      bytes.reset();
      try (JsonGenerator json = RowJson.FACTORY.createGenerator(bytes)) {
        write(in, json);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      out.add(bytes.toByteArray());
    };
  }

  private void write(RowReader in, JsonGenerator json) throws IOException {
    if (!in.readPresence()) {
      json.writeNull();
      return;
    }
    switch (field.kind()) {
      case BOOLEAN -> json.writeBoolean(in.readBoolean());
      case INT, DATE -> json.writeNumber(in.readInt());
      case LONG, TIME, TIMESTAMP, TIMESTAMP_NS -> json.writeNumber(in.readLong());
      case FLOAT -> {
        float value = in.readFloat();
        if (!writeIfSpecial(value, json)) {
          json.writeNumber(value);
        }
      }
      case DOUBLE -> {
        double value = in.readDouble();
        if (!writeIfSpecial(value, json)) {
          json.writeNumber(value);
        }
      }
      case DECIMAL, BINARY -> json.writeBinary(in.readBytes());
      case TIMESTAMPTZ, TIMESTAMPTZ_NS ->
          json.writeString(RowText.ofTime(field.kind(), in.readLong()));
      case STRING, VARIANT, UNKNOWN -> {
        byte[] text = in.readBytes();
        json.writeUTF8String(text, 0, text.length);
      }
      case UUID -> json.writeString(in.readUuid().toString());
      case STRUCT -> writeStruct(in, json);
      case LIST -> writeList(in, json);
      case MAP -> writeMap(in, json);
    }
  }

  /**
   * {@code JsonConverter} reads a number as a decimal and then rounds it, and reads any string as
   * zero. So the infinities and negative zero are numbers that round to them. Nothing gives NaN.
   */
  private boolean writeIfSpecial(double value, JsonGenerator json) throws IOException {
    if (Double.isNaN(value)) {
      onNaN.accept(field);
      json.writeNull();
    } else if (Double.isInfinite(value)) {
      json.writeNumber(value > 0 ? "1e999" : "-1e999");
    } else if (Double.doubleToRawLongBits(value) == NEGATIVE_ZERO) {
      json.writeNumber("-1e-999");
    } else {
      return false;
    }
    return true;
  }

  private void writeStruct(RowReader in, JsonGenerator json) throws IOException {
    json.writeStartObject();
    for (ConnectValues child : children) {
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
    if (hasTextKeys) {
      json.writeStartObject();
      for (int left = in.readCount(); left > 0; left--) {
        json.writeFieldName(requireNonNull(RowText.of(field.child(0), in)));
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
