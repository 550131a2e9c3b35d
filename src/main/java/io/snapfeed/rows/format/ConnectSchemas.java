package io.snapfeed.rows.format;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Schemas as Kafka Connect's {@code JsonConverter} reads them. They have no defaults, which it
 * would put in place of nulls.
 */
final class ConnectSchemas {
  private ConnectSchemas() {}

  static ObjectNode key(String topic, RowField key) {
    return of(EnvelopeTypes.key(key), SchemaNames.namespace(topic), "Key");
  }

  /** Debezium's sinks and transforms know an envelope by the end of its name. */
  static ObjectNode envelope(String topic, RowField row) {
    String namespace = SchemaNames.namespace(topic);
    ObjectNode envelope = of(RowField.row(List.of()), namespace, "Envelope");
    for (RowField field : EnvelopeTypes.envelope(row).children()) {
      ObjectNode schema =
          field.equals(EnvelopeTypes.SOURCE)
              ? of(field, EnvelopeTypes.SOURCE_NAMESPACE, "Source")
              : of(field, namespace, "Value");
      envelope.withArrayProperty("fields").add(schema.put("field", field.name()));
    }
    return envelope;
  }

  static String typeOf(ValueKind kind) {
    return switch (kind) {
      case BOOLEAN -> "boolean";
      case INT, DATE -> "int32";
      case LONG, TIME, TIMESTAMP, TIMESTAMP_NS -> "int64";
      case FLOAT -> "float";
      case DOUBLE -> "double";
      case DECIMAL, BINARY -> "bytes";
      case STRING, UUID, VARIANT, TIMESTAMPTZ, TIMESTAMPTZ_NS, UNKNOWN -> "string";
      case STRUCT -> "struct";
      case LIST -> "array";
      case MAP -> "map";
    };
  }

  static @Nullable String logicalNameOf(ValueKind kind) {
    return switch (kind) {
      case DECIMAL -> "org.apache.kafka.connect.data.Decimal";
      case DATE -> "io.debezium.time.Date";
      case TIME -> "io.debezium.time.MicroTime";
      case TIMESTAMP -> "io.debezium.time.MicroTimestamp";
      case TIMESTAMP_NS -> "io.debezium.time.NanoTimestamp";
      case TIMESTAMPTZ, TIMESTAMPTZ_NS -> "io.debezium.time.ZonedTimestamp";
      case UUID -> "io.debezium.data.Uuid";
      case VARIANT -> "io.debezium.data.Json";
      default -> null;
    };
  }

  /** Structs are named as in {@link AvroRowSchemas}. */
  private static ObjectNode of(RowField field, String path, String structName) {
    ObjectNode schema = JsonNodeFactory.instance.objectNode().put("type", typeOf(field.kind()));
    schema.put("optional", !field.required());
    String logicalName = logicalNameOf(field.kind());
    if (logicalName != null) {
      schema.put("name", logicalName).put("version", 1);
    }
    switch (field.kind()) {
      case DECIMAL ->
          schema
              .putObject("parameters")
              .put("scale", Integer.toString(field.scale()))
              .put("connect.decimal.precision", Integer.toString(field.precision()));
      case STRUCT -> {
        ArrayNode fields = schema.put("name", path + "." + structName).putArray("fields");
        List<String> names = SchemaNames.ofFields(field);
        for (int i = 0; i < names.size(); i++) {
          RowField child = field.child(i);
          fields.add(of(child, path + "." + names.get(i), structName).put("field", child.name()));
        }
      }
      case LIST -> schema.set("items", of(field.child(0), path + ".element", structName));
      case MAP -> {
        schema.set("keys", of(field.child(0), path + ".key", structName));
        schema.set("values", of(field.child(1), path + ".value", structName));
      }
      default -> {}
    }
    return schema;
  }
}
