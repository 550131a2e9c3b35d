package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Flattens an Iceberg schema. Types stay as written, so one that is newer than this release passes
 * through.
 */
public final class SchemaParser {
  private final List<Column> columns = new ArrayList<>();

  private SchemaParser() {}

  public static TableSchema parse(JsonNode schema) {
    SchemaParser parser = new SchemaParser();
    parser.addFields(schema, null);
    return new TableSchema(
        MetadataFields.integer(schema, "schema-id", 0),
        MetadataFields.integers(schema.path("identifier-field-ids")),
        List.copyOf(parser.columns));
  }

  private void addFields(JsonNode struct, @Nullable Integer parentId) {
    for (JsonNode field : struct.path("fields")) {
      JsonNode type = field.path("type");
      add(
          new Column(
              MetadataFields.integer(field, "id"),
              parentId,
              MetadataFields.text(field, "name"),
              nameOf(type),
              field.path("required").asBoolean(),
              MetadataFields.optionalText(field, "doc").orElse(null),
              jsonText(field, "initial-default"),
              jsonText(field, "write-default")),
          type);
    }
  }

  private void add(Column column, JsonNode type) {
    columns.add(column);
    switch (type.isObject() ? column.type() : "") {
      case "struct" -> addFields(type, column.id());
      case "list" ->
          addMember(type, "element", type.path("element-required").asBoolean(), column.id());
      case "map" -> {
        addMember(type, "key", true, column.id());
        addMember(type, "value", type.path("value-required").asBoolean(), column.id());
      }
      default -> {}
    }
  }

  private void addMember(JsonNode container, String name, boolean required, int parentId) {
    JsonNode type = container.path(name);
    add(
        new Column(
            MetadataFields.integer(container, name + "-id"),
            parentId,
            name,
            nameOf(type),
            required,
            null,
            null,
            null),
        type);
  }

  /** Interned, since thousands of tables hold the same few. */
  private static String nameOf(JsonNode type) {
    return (type.isTextual() ? type.textValue() : MetadataFields.text(type, "type")).intern();
  }

  private static @Nullable String jsonText(JsonNode field, String name) {
    return field.hasNonNull(name) ? field.path(name).toString() : null;
  }
}
