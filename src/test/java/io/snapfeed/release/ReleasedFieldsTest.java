package io.snapfeed.release;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;

/**
 * Lists each field by its path and type. The tests of the codec and the views hold real records to
 * these schemas.
 */
class ReleasedFieldsTest {
  private static final Path SCHEMAS = Path.of("schemas");

  private final List<String> facts = new ArrayList<>();

  @Test
  void everyJsonFieldRemains() throws IOException {
    try (Stream<Path> files = Files.list(SCHEMAS)) {
      for (String file : files.map(path -> path.getFileName().toString()).toList()) {
        if (file.endsWith(".schema.json")) {
          describe(file.replace(".schema.json", ""), file, read(file));
        }
      }
    }
    Released.assertKept("json-fields", facts);
  }

  @Test
  void everyAvroFieldRemains() throws IOException {
    describe("events", new Schema.Parser().parse(SCHEMAS.resolve("events.avsc").toFile()));
    Released.assertKept("avro-fields", facts);
  }

  private void describe(String path, String file, JsonNode schema) throws IOException {
    if (schema.has("$ref")) {
      String[] target = schema.get("$ref").asText().split("#", 2);
      String other = target[0].isEmpty() ? file : target[0];
      describe(path, other, read(other).at(target[1]));
    }
    for (JsonNode choice : schema.path("anyOf")) {
      describe(path, file, choice);
    }
    JsonNode types = schema.path("type");
    for (JsonNode type : types.isTextual() ? List.of(types) : types) {
      if (!type.asText().equals("null")) {
        facts.add(path + " " + type.asText());
      }
    }
    if (schema.has("const")) {
      facts.add(path + " constant");
    }
    schema.path("examples").forEach(value -> facts.add(path + " = " + value.asText()));
    for (Map.Entry<String, JsonNode> field : schema.path("properties").properties()) {
      describe(path + "." + field.getKey(), file, field.getValue());
    }
    for (String keyword : List.of("items", "additionalProperties")) {
      if (schema.has(keyword)) {
        describe(path + "[]", file, schema.get(keyword));
      }
    }
  }

  private void describe(String path, Schema schema) {
    if (!schema.isUnion() && !schema.isNullable()) {
      facts.add(path + " " + schema.getFullName());
    }
    switch (schema.getType()) {
      case UNION -> schema.getTypes().forEach(choice -> describe(path, choice));
      case RECORD ->
          schema.getFields().forEach(it -> describe(path + "." + it.name(), it.schema()));
      case ARRAY -> describe(path + "[]", schema.getElementType());
      case MAP -> describe(path + "[]", schema.getValueType());
      default -> {}
    }
  }

  private static JsonNode read(String file) throws IOException {
    return Trees.parse(Files.readAllBytes(SCHEMAS.resolve(file)));
  }
}
