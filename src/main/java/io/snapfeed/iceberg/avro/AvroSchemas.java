package io.snapfeed.iceberg.avro;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.snapfeed.iceberg.avro.AvroType.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Parses the schema in a file's header. It checks no names, since partition fields break Avro's
 * rules for them.
 */
final class AvroSchemas {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Cache<String, AvroType> PARSED =
      Caffeine.newBuilder()
          .executor(Runnable::run)
          .maximumWeight(1 << 20)
          .weigher((String text, AvroType type) -> text.length())
          .build();

  /** Bounds the work of skipping one value, which reused named types could make exponential. */
  private static final int MAX_NODES = 5_000;

  private final Map<String, Named> named = new HashMap<>();
  private int nodes;

  private record Named(AvroType type, int nodes) {}

  private AvroSchemas() {}

  static AvroType parse(String text) {
    return PARSED.get(
        text,
        unparsed -> {
          try {
            return new AvroSchemas().type(JSON.readTree(unparsed));
          } catch (JsonProcessingException e) {
            throw new MalformedAvroException("its Avro schema is not JSON", e);
          }
        });
  }

  private AvroType type(JsonNode schema) {
    int nodesBefore = nodes;
    count(1);
    if (schema.isArray()) {
      return new AvroType(
          Kind.UNION, List.of(), schema.valueStream().map(this::type).toList(), 0, schema);
    } else if (schema.path("type").isContainerNode()) {
      return type(schema.path("type"));
    }
    String name = (schema.isObject() ? schema.path("type") : schema).asText();
    AvroType type =
        switch (name) {
          case "null" -> leaf(Kind.NULL, 0, schema);
          case "boolean" -> leaf(Kind.BOOLEAN, 1, schema);
          case "int", "long", "enum" -> leaf(Kind.NUMBER, 0, schema);
          case "float" -> leaf(Kind.FLOAT, Float.BYTES, schema);
          case "double" -> leaf(Kind.DOUBLE, Double.BYTES, schema);
          case "bytes" -> leaf(Kind.BYTES, 0, schema);
          case "string" -> leaf(Kind.STRING, 0, schema);
          case "fixed" -> leaf(Kind.FIXED, Math.max(0, schema.path("size").asInt()), schema);
          case "array" ->
              new AvroType(Kind.ARRAY, List.of(), List.of(type(schema.path("items"))), 0, schema);
          case "map" ->
              new AvroType(Kind.MAP, List.of(), List.of(type(schema.path("values"))), 0, schema);
          case "record" ->
              new AvroType(
                  Kind.RECORD,
                  schema.path("fields").valueStream().map(this::field).toList(),
                  List.of(),
                  0,
                  schema);
          default -> reference(name);
        };
    if (schema.has("name")) {
      named.put(simpleName(schema.path("name").asText()), new Named(type, nodes - nodesBefore));
    }
    return type;
  }

  private AvroType.Field field(JsonNode field) {
    JsonNode id = field.path("field-id");
    return new AvroType.Field(
        field.path("name").asText(),
        id.asInt(-1) < 0 ? null : id.asInt(),
        type(field.path("type")));
  }

  /** Only finished definitions can be named, which refuses recursion. No manifest has any. */
  private AvroType reference(String name) {
    Named definition = named.get(simpleName(name));
    if (definition == null) {
      throw new MalformedAvroException("its Avro schema has the unknown type '" + name + "'");
    }
    count(definition.nodes());
    return definition.type();
  }

  private void count(int more) {
    nodes += more;
    if (nodes > MAX_NODES) {
      throw new MalformedAvroException("its Avro schema has more than " + MAX_NODES + " types");
    }
  }

  private static AvroType leaf(Kind kind, int size, JsonNode schema) {
    return new AvroType(kind, List.of(), List.of(), size, schema);
  }

  private static String simpleName(String name) {
    return name.substring(name.lastIndexOf('.') + 1);
  }
}
