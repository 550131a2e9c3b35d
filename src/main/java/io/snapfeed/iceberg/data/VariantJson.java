package io.snapfeed.iceberg.data;

import com.fasterxml.jackson.core.JsonGenerator;
import io.snapfeed.value.RowJson;
import io.snapfeed.value.RowText;
import io.snapfeed.value.RowWriter;
import io.snapfeed.value.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;

/**
 * Encodes a variant as its JSON, with sorted keys and no trailing zeros. So it is the same whether
 * or not a writer shredded it.
 */
final class VariantJson {
  private VariantJson() {}

  /** A variant's null is a plain null, since JSON cannot tell them apart. */
  static void write(Variant variant, RowWriter out) {
    if (variant.value().type() == PhysicalType.NULL) {
      out.writeNull();
      return;
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (JsonGenerator json = RowJson.FACTORY.createGenerator(bytes)) {
      write(variant.value(), json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.writeBytes(bytes.toByteArray());
  }

  private static void write(VariantValue value, JsonGenerator json) throws IOException {
    switch (value.type()) {
      case OBJECT -> writeObject(value.asObject(), json);
      case ARRAY -> writeArray(value.asArray(), json);
      case NULL -> json.writeNull();
      default -> writePrimitive(value.type(), value.asPrimitive().get(), json);
    }
  }

  private static void writeObject(VariantObject object, JsonGenerator json) throws IOException {
    Set<String> names = new TreeSet<>();
    object.fieldNames().forEach(names::add);
    json.writeStartObject();
    for (String name : names) {
      json.writeFieldName(name);
      write(object.get(name), json);
    }
    json.writeEndObject();
  }

  private static void writeArray(VariantArray array, JsonGenerator json) throws IOException {
    json.writeStartArray();
    for (int i = 0; i < array.numElements(); i++) {
      write(array.get(i), json);
    }
    json.writeEndArray();
  }

  private static void writePrimitive(PhysicalType type, Object value, JsonGenerator json)
      throws IOException {
    switch (type) {
      case BOOLEAN_TRUE, BOOLEAN_FALSE -> json.writeBoolean((Boolean) value);
      case INT8, INT16, INT32, INT64 -> json.writeNumber(((Number) value).longValue());
      case FLOAT -> json.writeNumber((Float) value);
      case DOUBLE -> json.writeNumber((Double) value);
      case DECIMAL4, DECIMAL8, DECIMAL16 ->
          json.writeNumber(((BigDecimal) value).stripTrailingZeros().toPlainString());
      case BINARY -> json.writeBinary(ByteBuffers.toByteArray((ByteBuffer) value));
      default -> json.writeString(text(type, value));
    }
  }

  private static String text(PhysicalType type, Object value) {
    return switch (type) {
      case DATE -> LocalDate.ofEpochDay((Integer) value).toString();
      case TIME -> RowText.ofTime(ValueKind.TIME, (Long) value);
      case TIMESTAMPNTZ -> RowText.ofTime(ValueKind.TIMESTAMP, (Long) value);
      case TIMESTAMPTZ -> RowText.ofTime(ValueKind.TIMESTAMPTZ, (Long) value);
      case TIMESTAMPNTZ_NANOS -> RowText.ofTime(ValueKind.TIMESTAMP_NS, (Long) value);
      case TIMESTAMPTZ_NANOS -> RowText.ofTime(ValueKind.TIMESTAMPTZ_NS, (Long) value);
      default -> value.toString();
    };
  }
}
