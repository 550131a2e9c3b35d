package io.snapfeed.iceberg.write;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.snapfeed.event.Column;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.SortOrder;
import io.snapfeed.event.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/** Schemas, partition specs and sort orders as a metadata file has them, with all their ids. */
public final class DefinitionJson {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private DefinitionJson() {}

  /** Whether rows of the schema can be written with this spec. */
  public static boolean fits(PartitionSpec spec, TableSchema schema) {
    return succeeds(() -> PartitionSpecParser.fromJson(of(spec)).bind(parse(schema)));
  }

  public static boolean fits(SortOrder order, TableSchema schema) {
    return succeeds(() -> SortOrderParser.fromJson(parse(schema), of(order)));
  }

  static Schema parse(TableSchema schema) {
    return SchemaParser.fromJson(of(schema).toString());
  }

  static ObjectNode of(TableSchema schema) {
    Map<@Nullable Integer, List<Column>> byParent = new HashMap<>();
    for (Column column : schema.columns()) {
      byParent.computeIfAbsent(column.parentId(), parent -> new ArrayList<>()).add(column);
    }
    ObjectNode json = struct(byParent.getOrDefault(null, List.of()), byParent);
    schema.identifierFieldIds().forEach(json.putArray("identifier-field-ids")::add);
    return json.put("schema-id", schema.schemaId());
  }

  static ObjectNode of(PartitionSpec spec) {
    return NODES.objectNode().put("spec-id", spec.specId()).set("fields", fields(spec));
  }

  static ObjectNode of(SortOrder order) {
    ObjectNode json = NODES.objectNode().put("order-id", order.orderId());
    ArrayNode fields = json.putArray("fields");
    for (SortOrder.Field field : order.fields()) {
      transform(fields.addObject(), field.transform(), field.sourceIds())
          .put("direction", field.direction())
          .put("null-order", field.nullOrder());
    }
    return json;
  }

  private static ArrayNode fields(PartitionSpec spec) {
    ArrayNode fields = NODES.arrayNode();
    for (PartitionSpec.Field field : spec.fields()) {
      transform(fields.addObject(), field.transform(), field.sourceIds())
          .put("name", field.name())
          .put("field-id", field.fieldId());
    }
    return fields;
  }

  private static ObjectNode transform(ObjectNode json, String name, List<Integer> sourceIds) {
    if (sourceIds.size() == 1) {
      json.put("source-id", sourceIds.get(0));
    } else {
      sourceIds.forEach(json.putArray("source-ids")::add);
    }
    return json.put("transform", name);
  }

  private static ObjectNode struct(
      List<Column> columns, Map<@Nullable Integer, List<Column>> byParent) {
    ObjectNode struct = NODES.objectNode().put("type", "struct");
    ArrayNode fields = struct.putArray("fields");
    for (Column column : columns) {
      ObjectNode field = fields.addObject().put("id", column.id()).put("name", column.name());
      field.put("required", column.required()).set("type", type(column, byParent));
      if (column.doc() != null) {
        field.put("doc", column.doc());
      }
      if (column.initialDefault() != null) {
        field.putRawValue("initial-default", new RawValue(column.initialDefault()));
      }
      if (column.writeDefault() != null) {
        field.putRawValue("write-default", new RawValue(column.writeDefault()));
      }
    }
    return struct;
  }

  private static JsonNode type(Column column, Map<@Nullable Integer, List<Column>> byParent) {
    List<Column> inner = byParent.getOrDefault(column.id(), List.of());
    if (column.type().equals("struct")) {
      return struct(inner, byParent);
    } else if (inner.isEmpty()) {
      return NODES.textNode(column.type());
    }
    ObjectNode container = NODES.objectNode().put("type", column.type());
    for (Column member : inner) {
      container.put(member.name() + "-id", member.id()).set(member.name(), type(member, byParent));
      if (!member.name().equals("key")) {
        container.put(member.name() + "-required", member.required());
      }
    }
    return container;
  }

  private static boolean succeeds(Runnable binding) {
    try {
      binding.run();
      return true;
    } catch (ValidationException | IllegalArgumentException e) {
      return false;
    }
  }
}
