package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.TextNode;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import io.snapfeed.value.ValueKind;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Encodes the values that metadata holds as text: defaults, partition values and bounds. */
public final class TextValues {
  /** A float's default would otherwise be rounded twice. */
  private static final ObjectReader JSON =
      new ObjectMapper().reader(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

  private TextValues() {}

  /** A partition value or a bound, as a {@link io.snapfeed.event.ContentFile} spells it. */
  public static byte[] ofPartition(RowField field, @Nullable String text) {
    return encode(field, "a partition value", out -> writeText(field, text, out));
  }

  public static byte[] ofDefault(RowField field) {
    return encode(field, "the initial default", out -> writeDefault(field, out));
  }

  private static byte[] encode(RowField field, String what, Consumer<RowWriter> writer) {
    try {
      RowWriter out = new RowWriter();
      writer.accept(out);
      return out.take();
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      // The cause quotes the value.
      throw new ActionRequiredException(
          "In the table's metadata, %s of the column %s is not a valid %s. Repair the metadata, or name the column in rows.columns.exclude."
              .formatted(what, field.name(), field.kind()));
    }
  }

  private static void writeDefault(RowField field, RowWriter out) {
    try {
      String text = requireNonNullElse(field.initialDefault(), "null");
      // No BigDecimal is a negative zero.
      writeJson(field, text.equals("-0.0") ? TextNode.valueOf(text) : JSON.readTree(text), out);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Iceberg's JSON for single values. */
  private static void writeJson(RowField field, JsonNode value, RowWriter out) {
    if (value.isNull() || !field.kind().isNested()) {
      writeText(field, value.isNull() ? null : value.asText(), out);
    } else if (field.kind() == ValueKind.STRUCT) {
      out.beginStruct();
      for (RowField child : field.children()) {
        JsonNode given = value.get(Integer.toString(child.id()));
        if (given == null) {
          writeDefault(child, out);
        } else {
          writeJson(child, given, out);
        }
      }
    } else if (field.kind() == ValueKind.LIST) {
      out.beginCollection(value.size());
      value.forEach(element -> writeJson(field.child(0), element, out));
    } else {
      RowWriter entry = new RowWriter();
      List<byte[]> entries = new ArrayList<>();
      for (int i = 0; i < value.path("keys").size(); i++) {
        writeJson(field.child(0), value.path("keys").path(i), entry);
        writeJson(field.child(1), value.path("values").path(i), entry);
        entries.add(entry.take());
      }
      out.writeMap(entries);
    }
  }

  private static void writeText(RowField field, @Nullable String text, RowWriter out) {
    if (text == null) {
      out.writeNull();
    } else if (!GenericValues.write(field, parse(field.kind(), text), out)) {
      throw new IllegalArgumentException();
    }
  }

  private static Object parse(ValueKind kind, String text) {
    return switch (kind) {
      case BOOLEAN -> Boolean.valueOf(text);
      case INT -> Integer.valueOf(text);
      case LONG -> Long.valueOf(text);
      case FLOAT -> Float.valueOf(text);
      case DOUBLE -> Double.valueOf(text);
      case DECIMAL -> new BigDecimal(text);
      case DATE -> LocalDate.parse(text);
      case TIME -> LocalTime.parse(text);
      case TIMESTAMP, TIMESTAMPTZ, TIMESTAMP_NS, TIMESTAMPTZ_NS ->
          text.contains("T")
              ? DateTimeFormatter.ISO_DATE_TIME.parseBest(
                  text, OffsetDateTime::from, LocalDateTime::from)
              : LocalDate.parse(text);
      case UUID -> UUID.fromString(text);
      case BINARY -> HexFormat.of().parseHex(text);
      case STRING, VARIANT, UNKNOWN, STRUCT, LIST, MAP -> text;
    };
  }
}
