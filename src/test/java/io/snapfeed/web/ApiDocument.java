package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SpecVersion;
import io.snapfeed.codec.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** The served OpenAPI document, which refuses any field or value that it does not name. */
final class ApiDocument {
  private static final JsonSchemaFactory FACTORY =
      JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012);

  private final JsonNode document;

  /** One method on one path, with whether it needs no token, and its query parameters. */
  record Operation(String method, String path, boolean open, Set<String> query) {}

  ApiDocument(JsonNode served) {
    this.document = served.deepCopy();
    close(document.at("/components/schemas"));
  }

  /**
   * Checks the answer to a GET against the schema of the documented path that the request matches.
   */
  void check(String request, JsonNode answer) {
    String path = request.split("\\?", -1)[0];
    JsonNode operation =
        document.get("paths").properties().stream()
            .filter(documented -> path.matches(documented.getKey().replaceAll("\\{\\w+}", "[^/]+")))
            .findFirst()
            .orElseThrow()
            .getValue()
            .get("get");
    checkAgainst(
        operation.at("/responses/200/content/application~1json/schema/$ref").textValue(), answer);
  }

  void checkAgainst(String reference, JsonNode value) {
    ObjectNode schema = Json.MAPPER.createObjectNode().put("$ref", reference);
    schema.set("components", document.get("components"));
    assertThat(FACTORY.getSchema(schema).validate(value)).as("%s", reference).isEmpty();
  }

  List<Operation> operations() {
    List<Operation> operations = new ArrayList<>();
    document
        .get("paths")
        .properties()
        .forEach(
            path ->
                path.getValue()
                    .properties()
                    .forEach(
                        method -> {
                          Set<String> query =
                              method
                                  .getValue()
                                  .path("parameters")
                                  .valueStream()
                                  .map(
                                      parameter ->
                                          parameter.has("$ref")
                                              ? document.at(
                                                  parameter.get("$ref").textValue().substring(1))
                                              : parameter)
                                  .filter(
                                      parameter -> parameter.get("in").textValue().equals("query"))
                                  .map(parameter -> parameter.get("name").textValue())
                                  .collect(Collectors.toSet());
                          operations.add(
                              new Operation(
                                  method.getKey().toUpperCase(Locale.ROOT),
                                  path.getKey(),
                                  method.getValue().has("security"),
                                  query));
                        }));
    return operations;
  }

  private static void close(JsonNode node) {
    node.forEach(ApiDocument::close);
    if (node instanceof ObjectNode schema && schema.path("required").isArray()) {
      schema.put("additionalProperties", false);
    } else if (node instanceof ObjectNode schema
        && schema.get("examples") instanceof ArrayNode examples) {
      schema.set("enum", examples.deepCopy().addNull());
    }
  }
}
