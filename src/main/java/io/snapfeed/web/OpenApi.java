package io.snapfeed.web;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.snapfeed.codec.Json;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The API's description: {@code openapi.yaml}, joined with the topics' schemas so that each shape
 * is declared once.
 */
final class OpenApi {
  private static final Pattern DEFINITION = Pattern.compile("^.*#/definitions/");

  private OpenApi() {}

  static void serve(Exchange exchange) throws IOException {
    JsonNode document = new YAMLMapper().readTree(Assets.read("/io/snapfeed/web/openapi.yaml"));
    ObjectNode schemas = document.withObject("/components/schemas");
    schemas.setAll(topic("events").withObjectProperty("definitions"));
    ObjectNode tables = topic("tables");
    schemas.setAll((ObjectNode) tables.remove("definitions"));
    schemas.set("TableState", tables);
    schemas.set("TableStatus", topic("status"));

    ObjectNode commit = topic("commits");
    // Its Totals and Counts take the place of the events', which have no mark of partial sums.
    schemas.setAll((ObjectNode) commit.remove("definitions"));
    addFields(schemas.withObjectProperty("Event"), commit);

    ObjectNode health = topic("health");
    schemas.setAll((ObjectNode) health.remove("definitions"));
    addFields(schemas.withObjectProperty("DataHealth"), health);

    for (JsonNode reference : document.findParents("$ref")) {
      ((ObjectNode) reference)
          .put(
              "$ref",
              DEFINITION
                  .matcher(reference.get("$ref").textValue())
                  .replaceFirst("#/components/schemas/"));
    }
    exchange.json(document);
  }

  /** Puts the fields of a topic's record before the schema's own. */
  private static void addFields(ObjectNode schema, ObjectNode record) {
    schema.set(
        "required",
        record.withArrayProperty("required").addAll(schema.withArrayProperty("required")));
    schema.set(
        "properties",
        record.withObjectProperty("properties").setAll(schema.withObjectProperty("properties")));
  }

  private static ObjectNode topic(String name) throws IOException {
    ObjectNode schema =
        Json.MAPPER.readValue(
            Assets.read("/io/snapfeed/schemas/" + name + ".schema.json"), ObjectNode.class);
    return schema.remove(List.of("$schema", "title"));
  }
}
