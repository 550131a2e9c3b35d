package io.snapfeed.codec;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;

/** The files of {@code schemas/}, as validators. */
final class PublishedSchemas {
  private static final String FOLDER = "io/snapfeed/schemas/";
  private static final JsonSchemaFactory FACTORY =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V7);

  private PublishedSchemas() {}

  /** The schema of a topic such as {@code events}, as users get it. */
  static JsonSchema open(String topic) {
    return FACTORY.getSchema(SchemaLocation.of("classpath:" + FOLDER + topic + ".schema.json"));
  }

  /**
   * The same, but refusing any field or value that it does not name, so that it cannot fall behind
   * the code.
   */
  static JsonSchema closed(String topic) {
    ObjectNode schema = (ObjectNode) read(topic + ".schema.json");
    for (String other : List.of("events.schema.json", "commits.schema.json")) {
      ObjectNode copy = schema.withObjectProperty("definitions").putObject(other);
      copy.set("definitions", read(other).get("definitions"));
      for (JsonNode reference : copy.findParents("$ref")) {
        ((ObjectNode) reference)
            .put("$ref", reference.get("$ref").textValue().replaceFirst("^#", other + "#"));
      }
    }
    return FACTORY.getSchema(close(schema));
  }

  static JsonSchema closedHeaders(String name) {
    return FACTORY.getSchema(close(read("asyncapi.yaml").at("/components/schemas/" + name)));
  }

  static JsonNode read(String file) {
    try (InputStream in = PublishedSchemas.class.getResourceAsStream("/" + FOLDER + file)) {
      return (file.endsWith(".yaml") ? new YAMLMapper() : Json.MAPPER).readTree(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void assertValid(JsonSchema schema, byte[] json) {
    JsonNode value = Json.read(json, JsonNode.class, "The value");
    assertThat(schema.validate(value)).as("%s", value).isEmpty();
  }

  private static JsonNode close(JsonNode node) {
    node.forEach(PublishedSchemas::close);
    if (node instanceof ObjectNode schema) {
      if (schema.path("required").isArray()) {
        schema.put("additionalProperties", false);
      }
      if (schema.get("examples") instanceof ArrayNode examples) {
        schema.set("enum", examples.deepCopy().addNull());
      }
      if (schema.has("$ref")) {
        schema.put(
            "$ref", schema.get("$ref").textValue().replaceFirst("^(.+)#", "#/definitions/$1"));
      }
    }
    return node;
  }
}
