package io.snapfeed.restore;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * A table that an engine wrote to {@code s3://lake}, step by step, and the rows that it gave after
 * each. The folder has {@code steps.json}, {@code rows.json} and the {@code objects}.
 */
record Recording(Path folder, String table, List<JsonNode> steps, List<JsonNode> rows) {
  static Recording in(Path folder) {
    try {
      JsonNode recorded = Json.MAPPER.readTree(folder.resolve("steps.json").toFile());
      List<JsonNode> rows = new ArrayList<>();
      for (JsonNode step : Json.MAPPER.readTree(folder.resolve("rows.json").toFile())) {
        rows.add(step.asText().equals("unchanged") ? rows.get(rows.size() - 1) : step);
      }
      return new Recording(
          folder,
          recorded.get("table").asText(),
          recorded.get("steps").valueStream().toList(),
          rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Null while the table is dropped. */
  String metadataAt(int step) {
    return steps.get(step).path("metadata").textValue();
  }

  /** False where the table is dropped, or its own writer could not read it. */
  boolean hasRowsAt(int step) {
    return metadataAt(step) != null && rows.get(step).isArray();
  }

  /** The keys that a step {@code created} or {@code deleted}. */
  Stream<String> keys(int step, String change) {
    return steps.get(step).get(change).valueStream().map(JsonNode::asText);
  }

  Stream<String> allKeys() {
    return IntStream.range(0, steps.size())
        .boxed()
        .flatMap(step -> keys(step, "created"))
        .distinct();
  }

  Path object(String key) {
    return folder.resolve("objects").resolve(key);
  }

  /** As Iceberg's generic reader would give them. */
  List<Object> rowsAt(int step, Schema schema) {
    return rows.get(step).valueStream().map(row -> value(schema.asStruct(), row)).toList();
  }

  private static Object value(Type type, JsonNode json) {
    if (json.isNull()) {
      return null;
    }
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType(), json);
      case LIST ->
          json.valueStream().map(item -> value(type.asListType().elementType(), item)).toList();
      case MAP -> map(type.asMapType(), json);
      case FLOAT -> Float.valueOf(json.asText());
      case DOUBLE -> Double.valueOf(json.asText());
      case DECIMAL -> new BigDecimal(json.asText());
      case VARIANT -> json;
      case BINARY -> ByteBuffer.wrap(Base64.getDecoder().decode(json.asText()));
      case TIMESTAMP ->
          json.asText().endsWith("Z")
              ? OffsetDateTime.parse(json.asText())
              : LocalDateTime.parse(json.asText());
      default -> json.asText();
    };
  }

  private static Object struct(Types.StructType type, JsonNode json) {
    assertThat(json.properties())
        .map(Map.Entry::getKey)
        .hasSameElementsAs(type.fields().stream().map(Types.NestedField::name).toList());
    GenericRecord struct = GenericRecord.create(type);
    type.fields()
        .forEach(
            field -> struct.setField(field.name(), value(field.type(), json.get(field.name()))));
    return struct;
  }

  private static Object map(Types.MapType type, JsonNode json) {
    Map<Object, Object> map = new HashMap<>();
    if (json.isObject()) {
      json.forEachEntry((key, item) -> map.put(key, value(type.valueType(), item)));
    } else {
      json.forEach(
          pair ->
              map.put(value(type.keyType(), pair.get(0)), value(type.valueType(), pair.get(1))));
    }
    return map;
  }
}
