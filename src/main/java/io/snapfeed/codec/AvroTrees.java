package io.snapfeed.codec;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.io.Encoder;

/**
 * Carries JSON values to Avro and back as a schema directs, so that both formats have one envelope.
 * It knows the types that {@link AvroSchema} uses, in which every union is null or one other type.
 */
final class AvroTrees {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private AvroTrees() {}

  static void write(JsonNode value, Schema schema, Encoder out) throws IOException {
    if (value.isMissingNode() || (value.isNull() && !schema.isUnion())) {
      throw new IllegalArgumentException("The record has no value for " + schema.getFullName());
    }
    switch (schema.getType()) {
      case BOOLEAN -> out.writeBoolean(value.booleanValue());
      case INT -> out.writeInt(value.intValue());
      // A snapshot id is text in JSON.
      case LONG ->
          out.writeLong(value.isTextual() ? Long.parseLong(value.textValue()) : value.longValue());
      case STRING -> out.writeString(value.textValue());
      case UNION -> {
        out.writeIndex(value.isNull() ? 0 : 1);
        if (!value.isNull()) {
          write(value, schema.getTypes().get(1), out);
        }
      }
      case ARRAY -> {
        out.writeArrayStart();
        out.setItemCount(value.size());
        for (JsonNode item : value) {
          out.startItem();
          write(item, schema.getElementType(), out);
        }
        out.writeArrayEnd();
      }
      case MAP -> {
        out.writeMapStart();
        out.setItemCount(value.size());
        for (Map.Entry<String, JsonNode> entry : value.properties()) {
          out.startItem();
          out.writeString(entry.getKey());
          write(entry.getValue(), schema.getValueType(), out);
        }
        out.writeMapEnd();
      }
      case RECORD -> {
        for (Schema.Field field : schema.getFields()) {
          write(value.path(field.name()), field.schema(), out);
        }
      }
      default -> throw new AssertionError(schema);
    }
  }

  static JsonNode read(Schema schema, BoundedDecoder in, ValueBudget budget) throws IOException {
    budget.spend();
    return switch (schema.getType()) {
      case BOOLEAN -> NODES.booleanNode(in.readBoolean());
      case INT -> NODES.numberNode(in.readInt());
      case LONG -> NODES.numberNode(in.readLong());
      case STRING -> NODES.textNode(in.readString());
      case UNION -> {
        JsonNode value = in.readOptional(next -> read(schema.getTypes().get(1), next, budget));
        yield value == null ? NODES.nullNode() : value;
      }
      case ARRAY -> {
        List<JsonNode> items = in.readList(next -> read(schema.getElementType(), next, budget));
        yield NODES.arrayNode(items.size()).addAll(items);
      }
      case MAP -> {
        ObjectNode entries = NODES.objectNode();
        in.readEntries(key -> entries.set(key, read(schema.getValueType(), in, budget)));
        yield entries;
      }
      case RECORD -> {
        ObjectNode fields = NODES.objectNode();
        for (Schema.Field field : schema.getFields()) {
          fields.set(field.name(), read(field.schema(), in, budget));
        }
        yield fields;
      }
      default -> throw new AssertionError(schema);
    };
  }
}
