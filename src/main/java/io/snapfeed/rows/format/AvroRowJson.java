package io.snapfeed.rows.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import io.snapfeed.value.RowJson;
import io.snapfeed.value.RowText;
import io.snapfeed.value.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.Map;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;

/** Spells one record that {@link AvroEnvelope} wrote as {@code rows.format=json} would have. */
final class AvroRowJson {
  private static final Map<String, ValueKind> TIMES =
      Map.of(
          "time-micros", ValueKind.TIME,
          "local-timestamp-micros", ValueKind.TIMESTAMP,
          "timestamp-micros", ValueKind.TIMESTAMPTZ,
          "local-timestamp-nanos", ValueKind.TIMESTAMP_NS,
          "timestamp-nanos", ValueKind.TIMESTAMPTZ_NS);

  private final BinaryDecoder in;
  private final JsonGenerator json;

  private AvroRowJson(BinaryDecoder in, JsonGenerator json) {
    this.in = in;
    this.json = json;
  }

  /** Fails, perhaps with an unchecked exception, if the schema did not write these bytes. */
  static byte[] of(Schema schema, byte[] stored, int offset) throws IOException {
    BinaryDecoder in =
        DecoderFactory.get().binaryDecoder(stored, offset, stored.length - offset, null);
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = RowJson.FACTORY.createGenerator(bytes)) {
      new AvroRowJson(in, json).write(schema);
    }
    if (!in.isEnd()) {
      throw new IOException("bytes are left over");
    }
    return bytes.toByteArray();
  }

  private void write(Schema schema) throws IOException {
    String logicalType = requireNonNullElse(schema.getProp(LogicalType.LOGICAL_TYPE_PROP), "");
    switch (schema.getType()) {
      case NULL -> json.writeNull();
      case UNION -> write(schema.getTypes().get(in.readIndex()));
      case BOOLEAN -> json.writeBoolean(in.readBoolean());
      case FLOAT -> json.writeNumber(in.readFloat());
      case DOUBLE -> json.writeNumber(in.readDouble());
      case INT, LONG -> writeInteger(logicalType, in.readLong());
      case BYTES -> writeBytes(schema);
      case STRING -> writeText(schema);
      case RECORD -> writeRecord(schema);
      case ARRAY -> writeArray(schema.getElementType(), logicalType.equals(AvroRowSchemas.MAP));
      case MAP -> writeMap(schema.getValueType());
      case ENUM, FIXED -> throw new IOException("no row change has the type " + schema.getType());
    }
  }

  private void writeInteger(String logicalType, long value) throws IOException {
    ValueKind time = TIMES.get(logicalType);
    if (time != null) {
      json.writeString(RowText.ofTime(time, value));
    } else if (logicalType.equals("date")) {
      json.writeString(LocalDate.ofEpochDay(value).toString());
    } else {
      json.writeNumber(value);
    }
  }

  private void writeBytes(Schema schema) throws IOException {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal) {
      json.writeString(
          new BigDecimal(new BigInteger(readBytes()), decimal.getScale()).toPlainString());
    } else {
      json.writeBinary(readBytes());
    }
  }

  private void writeText(Schema schema) throws IOException {
    String connectName = schema.getProp(AvroRowSchemas.CONNECT_NAME);
    byte[] text = readBytes();
    if (connectName != null
        && connectName.equals(ConnectSchemas.logicalNameOf(ValueKind.VARIANT))) {
      json.writeRawValue(new String(text, UTF_8));
    } else {
      json.writeUTF8String(text, 0, text.length);
    }
  }

  private void writeRecord(Schema record) throws IOException {
    json.writeStartObject();
    for (Schema.Field field : record.getFields()) {
      json.writeFieldName(
          new SerializedString(
              requireNonNullElse(field.getProp(AvroRowSchemas.OWN_NAME), field.name())));
      write(field.schema());
    }
    json.writeEndObject();
  }

  private void writeArray(Schema item, boolean holdsEntries) throws IOException {
    json.writeStartArray();
    for (long block = in.readArrayStart(); block > 0; block = in.arrayNext()) {
      for (long left = bounded(block); left > 0; left--) {
        if (holdsEntries) {
          json.writeStartArray();
          write(item.getFields().get(0).schema());
          write(item.getFields().get(1).schema());
          json.writeEndArray();
        } else {
          write(item);
        }
      }
    }
    json.writeEndArray();
  }

  private void writeMap(Schema value) throws IOException {
    json.writeStartObject();
    for (long block = in.readMapStart(); block > 0; block = in.mapNext()) {
      for (long left = block; left > 0; left--) {
        json.writeFieldName(new SerializedString(new String(readBytes(), UTF_8)));
        write(value);
      }
    }
    json.writeEndObject();
  }

  private byte[] readBytes() throws IOException {
    byte[] bytes = new byte[bounded(in.readLong())];
    in.readFixed(bytes);
    return bytes;
  }

  /** No length or count is believed before its bytes are there. */
  private int bounded(long count) throws IOException {
    if (count < 0 || count > in.inputStream().available()) {
      throw new EOFException();
    }
    return (int) count;
  }
}
