package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.SortOrder;
import io.snapfeed.event.StatisticsFile;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Reads the parts of a metadata file that describe the table, in every format version. */
public final class DescriptionParser {
  /** Partition fields of format v1 may lack ids; readers then count from here. */
  private static final int FIRST_PARTITION_FIELD_ID = 1000;

  private DescriptionParser() {}

  static Map<Integer, TableSchema> schemas(JsonNode table) {
    Map<Integer, TableSchema> schemas = new LinkedHashMap<>();
    Stream.concat(
            Stream.ofNullable(table.get("schema")).filter(JsonNode::isObject),
            table.path("schemas").valueStream())
        .map(SchemaParser::parse)
        .forEach(schema -> schemas.put(schema.schemaId(), schema));
    return schemas;
  }

  static TableDescription parse(
      JsonNode table, Map<Integer, TableSchema> schemas, Redaction redaction) {
    int schemaId =
        MetadataFields.integer(
            table,
            "current-schema-id",
            MetadataFields.integer(table.path("schema"), "schema-id", 0));
    TableSchema schema = schemas.get(schemaId);
    if (schema == null) {
      throw new IllegalArgumentException("it does not hold its current schema, " + schemaId);
    }
    int specId = MetadataFields.integer(table, "default-spec-id", 0);
    List<PartitionSpec> specs =
        table.path("partition-specs").isEmpty()
            ? List.of(spec(specId, table.path("partition-spec")))
            : table
                .path("partition-specs")
                .valueStream()
                .map(spec -> spec(MetadataFields.integer(spec, "spec-id"), spec.path("fields")))
                .sorted(Comparator.comparingInt(PartitionSpec::specId))
                .toList();
    Map<String, String> properties = new TreeMap<>();
    for (Map.Entry<String, JsonNode> property : table.path("properties").properties()) {
      JsonNode value = property.getValue();
      if (!value.isNull()) {
        String text = value.isValueNode() ? value.asText() : value.toString();
        properties.put(property.getKey(), redaction.apply(property.getKey(), text));
      }
    }
    return new TableDescription(
        MetadataFields.integer(table, "format-version"),
        MetadataFields.text(table, "location"),
        schema,
        specId,
        specs,
        sortOrder(table),
        Collections.unmodifiableMap(properties),
        Stream.concat(
                statistics("table", table.path("statistics")),
                statistics("partition", table.path("partition-statistics")))
            .toList());
  }

  /** Reads a spec's list of fields, as a metadata file or a manifest's header holds it. */
  public static PartitionSpec spec(int specId, JsonNode fields) {
    List<PartitionSpec.Field> parsed = new ArrayList<>();
    for (JsonNode field : fields) {
      parsed.add(
          new PartitionSpec.Field(
              MetadataFields.integer(field, "field-id", FIRST_PARTITION_FIELD_ID + parsed.size()),
              MetadataFields.text(field, "name"),
              MetadataFields.text(field, "transform"),
              sourceIds(field)));
    }
    return new PartitionSpec(specId, List.copyOf(parsed));
  }

  private static SortOrder sortOrder(JsonNode table) {
    int orderId = MetadataFields.integer(table, "default-sort-order-id", 0);
    return new SortOrder(
        orderId,
        table
            .path("sort-orders")
            .valueStream()
            .filter(order -> MetadataFields.integer(order, "order-id") == orderId)
            .limit(1)
            .flatMap(order -> order.path("fields").valueStream())
            .map(
                field ->
                    new SortOrder.Field(
                        MetadataFields.text(field, "transform"),
                        sourceIds(field),
                        MetadataFields.text(field, "direction"),
                        MetadataFields.text(field, "null-order")))
            .toList());
  }

  private static Stream<StatisticsFile> statistics(String kind, JsonNode files) {
    return files
        .valueStream()
        .map(
            file ->
                new StatisticsFile(
                    kind,
                    MetadataFields.number(file, "snapshot-id"),
                    MetadataFields.text(file, "statistics-path"),
                    MetadataFields.optionalNumber(file, "file-size-in-bytes").orElse(0L)));
  }

  private static List<Integer> sourceIds(JsonNode field) {
    return field.hasNonNull("source-ids")
        ? MetadataFields.integers(field.path("source-ids"))
        : List.of(MetadataFields.integer(field, "source-id"));
  }
}
