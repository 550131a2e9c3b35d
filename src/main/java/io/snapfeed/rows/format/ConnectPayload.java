package io.snapfeed.rows.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.value.RowText;
import io.snapfeed.value.ValueKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;

/** Makes a record of {@code rows.format=connect} readable for people. */
public final class ConnectPayload {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Map<String, ValueKind> KINDS = kindsByLogicalName();

  private ConnectPayload() {}

  /** Its payload, with decimals, dates and times spelled as in {@code rows.format=json}. */
  public static JsonNode readable(JsonNode record) throws IOException {
    return spell(record.path("schema"), record.path("payload"));
  }

  private static JsonNode spell(JsonNode schema, JsonNode value) throws IOException {
    if (value.isNull()) {
      return value;
    } else if (schema.has("fields")) {
      ObjectNode struct = NODES.objectNode();
      for (JsonNode field : schema.path("fields")) {
        String name = field.path("field").asText();
        struct.set(name, spell(field, value.path(name)));
      }
      return struct;
    } else if (value.isObject()) {
      ObjectNode map = NODES.objectNode();
      for (Map.Entry<String, JsonNode> entry : value.properties()) {
        map.set(entry.getKey(), spell(schema.path("values"), entry.getValue()));
      }
      return map;
    }
    return value.isArray() ? spellArray(schema, value) : spellLeaf(schema, value);
  }

  /** A list, or a map as pairs. */
  private static JsonNode spellArray(JsonNode schema, JsonNode items) throws IOException {
    ArrayNode array = NODES.arrayNode();
    for (JsonNode item : items) {
      if (schema.has("items")) {
        array.add(spell(schema.path("items"), item));
      } else {
        array
            .addArray()
            .add(spell(schema.path("keys"), item.path(0)))
            .add(spell(schema.path("values"), item.path(1)));
      }
    }
    return array;
  }

  private static JsonNode spellLeaf(JsonNode schema, JsonNode value) throws IOException {
    ValueKind kind = KINDS.getOrDefault(schema.path("name").asText(), ValueKind.UNKNOWN);
    return switch (kind) {
      case DECIMAL ->
          NODES.textNode(
              new BigDecimal(
                      new BigInteger(value.binaryValue()), schema.at("/parameters/scale").asInt())
                  .toPlainString());
      case DATE -> NODES.textNode(LocalDate.ofEpochDay(value.intValue()).toString());
      case TIME, TIMESTAMP, TIMESTAMP_NS -> NODES.textNode(RowText.ofTime(kind, value.longValue()));
      default -> value;
    };
  }

  private static Map<String, ValueKind> kindsByLogicalName() {
    Map<String, ValueKind> kinds = new HashMap<>();
    for (ValueKind kind : ValueKind.values()) {
      String name = ConnectSchemas.logicalNameOf(kind);
      if (name != null) {
        kinds.put(name, kind);
      }
    }
    return kinds;
  }
}
