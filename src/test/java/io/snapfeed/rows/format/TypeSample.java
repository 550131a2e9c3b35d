package io.snapfeed.rows.format;

import static io.snapfeed.value.ValueKind.BINARY;
import static io.snapfeed.value.ValueKind.BOOLEAN;
import static io.snapfeed.value.ValueKind.DATE;
import static io.snapfeed.value.ValueKind.DECIMAL;
import static io.snapfeed.value.ValueKind.DOUBLE;
import static io.snapfeed.value.ValueKind.FLOAT;
import static io.snapfeed.value.ValueKind.INT;
import static io.snapfeed.value.ValueKind.LIST;
import static io.snapfeed.value.ValueKind.LONG;
import static io.snapfeed.value.ValueKind.MAP;
import static io.snapfeed.value.ValueKind.STRING;
import static io.snapfeed.value.ValueKind.STRUCT;
import static io.snapfeed.value.ValueKind.TIME;
import static io.snapfeed.value.ValueKind.TIMESTAMP;
import static io.snapfeed.value.ValueKind.TIMESTAMPTZ;
import static io.snapfeed.value.ValueKind.TIMESTAMPTZ_NS;
import static io.snapfeed.value.ValueKind.TIMESTAMP_NS;
import static io.snapfeed.value.ValueKind.UNKNOWN;
import static io.snapfeed.value.ValueKind.VARIANT;
import static java.util.Collections.singletonMap;

import io.snapfeed.event.Change;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowWriter;
import io.snapfeed.value.ValueKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.util.ByteBuffers;

/**
 * A value of the column {@code v}, and what other people's readers must make of it. A struct is
 * given as a map, and bytes as a buffer.
 */
record TypeSample(RowField field, Object value, Read inConnect, Read inAvro) {
  static final String TOPIC = "snapfeed.rows.my-lake.2024.orders";
  static final ChangeSource SOURCE =
      new ChangeSource("lake.shop.orders", Long.MAX_VALUE, 8L, 3, Change.OVERWRITE, 1_000);

  /** The type is the logical one, if there is one. */
  record Read(String type, Object value) {}

  static Stream<TypeSample> all() {
    String text = "é \"😀\"\n";
    UUID uuid = UUID.fromString("f79c3e09-677c-4bbd-a479-3f349cb785e7");
    BigDecimal money = new BigDecimal("-123456789012345678901234567890.50");
    RowField decimal = new RowField(1, "v", DECIMAL, 38, 2, false, null, List.of());
    RowField place = nested("element", STRUCT, field("x", INT), field("y", STRING));
    Map<String, Object> point = new LinkedHashMap<>(Map.of("x", 1));
    point.put("y", null);
    Stream<TypeSample> numbers =
        Stream.of(0.1, 0.0, -0.0, 1e-40, 1 / 0.0, -1 / 0.0, Double.MAX_VALUE, Double.MIN_VALUE)
            .flatMap(
                number ->
                    Stream.of(
                        same(field("v", DOUBLE), number, "float64", "double"),
                        same(field("v", FLOAT), number.floatValue(), "float32", "float")));
    Stream<TypeSample> others =
        Stream.of(
            same(field("v", BOOLEAN), true, "boolean", "boolean"),
            same(field("v", INT), Integer.MIN_VALUE, "int32", "int"),
            same(field("v", LONG), Long.MAX_VALUE, "int64", "long"),
            notANumber(FLOAT, Float.NaN, "float32"),
            notANumber(DOUBLE, Double.NaN, "float64"),
            same(decimal, money, "org.apache.kafka.connect.data.Decimal", "decimal"),
            same(field("v", DATE), -165, "io.debezium.time.Date", "date"),
            same(field("v", TIME), 86_399_999_999L, "io.debezium.time.MicroTime", "time-micros"),
            same(
                field("v", TIMESTAMP),
                -1L,
                "io.debezium.time.MicroTimestamp",
                "local-timestamp-micros"),
            same(
                field("v", TIMESTAMP_NS),
                -1L,
                "io.debezium.time.NanoTimestamp",
                "local-timestamp-nanos"),
            zoned(TIMESTAMPTZ, "1969-12-31T23:59:59.999999Z", "timestamp-micros"),
            zoned(TIMESTAMPTZ_NS, "1969-12-31T23:59:59.999999999Z", "timestamp-nanos"),
            same(field("v", STRING), text, "string", "string"),
            new TypeSample(
                field("v", ValueKind.UUID),
                uuid,
                new Read("io.debezium.data.Uuid", uuid.toString()),
                new Read("uuid", uuid.toString())),
            same(field("v", BINARY), ByteBuffer.wrap(new byte[] {0, -1, 62}), "bytes", "bytes"),
            same(field("v", VARIANT), "{\"a\":[1,null]}", "io.debezium.data.Json", "string"),
            same(field("v", UNKNOWN), null, "string", "null"),
            same(
                nested("v", STRUCT, field("x", INT), field("y", STRING)),
                point,
                "struct",
                "record"),
            same(nested("v", LIST, place), Arrays.asList(point, null), "array", "array"),
            same(nested("v", LIST, field("element", LONG)), List.of(), "array", "array"),
            same(
                nested("v", LIST, field("element", UNKNOWN)),
                Arrays.asList(null, null),
                "array",
                "array"),
            same(map(STRING, field("value", INT)), singletonMap(text, null), "map", "map"),
            same(
                map(STRING, nested("value", LIST, place)),
                Map.of("a", List.of(point)),
                "map",
                "map"),
            new TypeSample(
                map(INT, field("value", STRING)),
                Map.of(7, "a"),
                new Read("map", Map.of(7, "a")),
                new Read("map", List.of(Map.of("key", 7, "value", "a")))),
            new TypeSample(
                map(ValueKind.UUID, field("value", INT)),
                Map.of(uuid, 1),
                new Read("map", Map.of(uuid.toString(), 1)),
                new Read("map", List.of(Map.of("key", uuid.toString(), "value", 1)))));
    return Stream.concat(numbers, others);
  }

  static RowField field(String name, ValueKind kind) {
    return RowField.plain(1, name, kind);
  }

  static RowField nested(String name, ValueKind kind, RowField... children) {
    return field(name, kind).withChildren(List.of(children));
  }

  static RowField rowOf(RowField... columns) {
    return RowField.row(List.of(columns));
  }

  /** A row with these values by column name, in which the other columns are null. */
  static byte[] encode(RowField row, Map<String, ?> values) {
    RowWriter out = new RowWriter();
    write(row, values, out);
    return out.take();
  }

  RowField row() {
    return rowOf(field);
  }

  /** From a row in which the column is null to one in which it has the value. */
  RowChange update() {
    return RowChange.between(encode(row(), Map.of()), encode(row(), singletonMap("v", value)));
  }

  @Override
  public String toString() {
    return field.kind() + " " + value;
  }

  private static TypeSample same(RowField field, Object value, String inConnect, String inAvro) {
    return new TypeSample(field, value, new Read(inConnect, value), new Read(inAvro, value));
  }

  private static TypeSample notANumber(ValueKind kind, Object value, String inConnect) {
    return new TypeSample(
        field("v", kind), value, new Read(inConnect, null), new Read(kind.toString(), value));
  }

  private static TypeSample zoned(ValueKind kind, String text, String inAvro) {
    return new TypeSample(
        field("v", kind),
        -1L,
        new Read("io.debezium.time.ZonedTimestamp", text),
        new Read(inAvro, -1L));
  }

  private static RowField map(ValueKind key, RowField value) {
    return nested("v", MAP, field("key", key), value);
  }

  private static void write(RowField field, Object value, RowWriter out) {
    if (value == null) {
      out.writeNull();
      return;
    }
    switch (field.kind()) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case INT, DATE -> out.writeInt((Integer) value);
      case FLOAT -> out.writeFloat((Float) value);
      case DOUBLE -> out.writeDouble((Double) value);
      case DECIMAL -> out.writeDecimal((BigDecimal) value);
      case STRING, VARIANT -> out.writeString((String) value);
      case UUID -> out.writeBytes(HexFormat.of().parseHex(value.toString().replace("-", "")));
      case BINARY -> out.writeBytes(ByteBuffers.toByteArray((ByteBuffer) value));
      case STRUCT -> {
        out.beginStruct();
        field.children().forEach(child -> write(child, ((Map<?, ?>) value).get(child.name()), out));
      }
      case LIST -> {
        out.beginCollection(((List<?>) value).size());
        ((List<?>) value).forEach(element -> write(field.child(0), element, out));
      }
      case MAP -> {
        out.beginCollection(((Map<?, ?>) value).size());
        ((Map<?, ?>) value)
            .forEach(
                (key, item) -> {
                  write(field.child(0), key, out);
                  write(field.child(1), item, out);
                });
      }
      default -> out.writeLong((Long) value);
    }
  }
}
