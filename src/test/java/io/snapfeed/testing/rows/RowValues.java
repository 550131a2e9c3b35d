package io.snapfeed.testing.rows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.Json;
import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;

/**
 * Rows in a form in which a consumer's JSON and Iceberg's own records can be compared. A struct is
 * a map by field id, a map is a set of pairs, and every other value is text.
 */
public final class RowValues {
  private RowValues() {}

  public static Object of(Type type, Object value) {
    if (value == null) {
      return null;
    } else if (type.isStructType()) {
      Map<Integer, Object> fields = new TreeMap<>();
      for (Types.NestedField field : type.asStructType().fields()) {
        fields.put(field.fieldId(), of(field.type(), ((Record) value).getField(field.name())));
      }
      return fields;
    } else if (type.isListType()) {
      return ((List<?>) value)
          .stream().map(item -> of(type.asListType().elementType(), item)).toList();
    } else if (type.isMapType()) {
      return ((Map<?, ?>) value)
          .entrySet().stream()
              .map(
                  entry ->
                      Arrays.asList(
                          of(type.asMapType().keyType(), entry.getKey()),
                          of(type.asMapType().valueType(), entry.getValue())))
              .collect(Collectors.toSet());
    } else if (value instanceof Float || value instanceof Double) {
      return Double.toString(((Number) value).doubleValue());
    } else if (value instanceof Variant variant) {
      return json(variant.value()).toString();
    } else if (value instanceof ByteBuffer bytes) {
      return HexFormat.of().formatHex(ByteBuffers.toByteArray(bytes));
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant().toString();
    }
    return value.toString();
  }

  private static JsonNode json(VariantValue value) {
    if (value instanceof VariantObject object) {
      ObjectNode fields = Json.MAPPER.createObjectNode();
      object.fieldNames().forEach(name -> fields.set(name, json(object.get(name))));
      return fields;
    } else if (value instanceof VariantArray array) {
      ArrayNode items = Json.MAPPER.createArrayNode();
      IntStream.range(0, array.numElements()).forEach(i -> items.add(json(array.get(i))));
      return items;
    }
    return Json.MAPPER.getNodeFactory().pojoNode(value.asPrimitive().get());
  }

  /**
   * Reads a struct's JSON, which must have exactly the schema's fields. The row's parent id is
   * null.
   */
  public static Map<Integer, Object> ofJson(TableSchema schema, Integer parentId, JsonNode struct) {
    List<Column> columns = children(schema, parentId);
    assertThat(struct.properties())
        .map(Map.Entry::getKey)
        .isEqualTo(columns.stream().map(Column::name).toList());
    Map<Integer, Object> fields = new TreeMap<>();
    columns.forEach(
        column -> fields.put(column.id(), valueOfJson(schema, column, struct.get(column.name()))));
    return fields;
  }

  /** A struct as a copy has it after a change of schema. The ids give each new field's old one. */
  static Map<Integer, Object> evolve(
      TableSchema schema, Integer parentId, Map<?, ?> struct, Map<Integer, Integer> oldIds) {
    Map<Integer, Object> fields = new TreeMap<>();
    for (Column column : children(schema, parentId)) {
      Integer oldId = oldIds.get(column.id());
      Object value = oldId == null ? initialDefault(schema, column) : struct.get(oldId);
      fields.put(
          column.id(),
          value instanceof Map<?, ?> inner ? evolve(schema, column.id(), inner, oldIds) : value);
    }
    return fields;
  }

  private static Object initialDefault(TableSchema schema, Column column) {
    return column.initialDefault() == null
        ? null
        : valueOfJson(
            schema,
            column,
            Json.read(column.initialDefault().getBytes(UTF_8), JsonNode.class, "A default"));
  }

  private static Object valueOfJson(TableSchema schema, Column column, JsonNode value) {
    if (value.isNull()) {
      return null;
    }
    List<Column> members = children(schema, column.id());
    return switch (column.type()) {
      case "struct" -> ofJson(schema, column.id(), value);
      case "list" ->
          value.valueStream().map(item -> valueOfJson(schema, members.get(0), item)).toList();
      case "map" ->
          value.properties().stream()
              .map(
                  entry ->
                      Arrays.asList(
                          entry.getKey(), valueOfJson(schema, members.get(1), entry.getValue())))
              .collect(Collectors.toSet());
      case "float" -> Double.toString(Float.parseFloat(value.asText()));
      case "double" -> Double.toString(Double.parseDouble(value.asText()));
      case "timestamptz" -> Instant.parse(value.asText()).toString();
      default -> value.asText();
    };
  }

  private static List<Column> children(TableSchema schema, Integer parentId) {
    return schema.columns().stream()
        .filter(column -> Objects.equals(column.parentId(), parentId))
        .toList();
  }
}
