package io.snapfeed.rows.format;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.value.RowText;
import io.snapfeed.value.ValueKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Makes a record of {@code rows.format=connect} readable for people. */
public final class ConnectPayload {
  private static final int MAX_SCALE = 1000;
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;
  private static final Map<String, ValueKind> KINDS = kindsByLogicalName();

  private ConnectPayload() {}

  /** Its payload, with decimals, dates and times spelled as in {@code rows.format=json}. */
  public static JsonNode readable(JsonNode record) throws IOException {
    try {
      return spell(record.path("schema"), record.path("payload"));
    } catch (NumberFormatException | DateTimeException e) {
      throw notOfItsSchema();
    }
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
      case DECIMAL -> spellDecimal(value.binaryValue(), schema.at("/parameters/scale").asInt());
      case DATE -> NODES.textNode(LocalDate.ofEpochDay(value.intValue()).toString());
      case TIME, TIMESTAMP, TIMESTAMP_NS -> NODES.textNode(RowText.ofTime(kind, value.longValue()));
      default -> value;
    };
  }

  /** Any larger scale would be spelled out as that many zeros. */
  private static JsonNode spellDecimal(byte @Nullable [] unscaled, int scale) {
    if (unscaled == null || scale < -MAX_SCALE || scale > MAX_SCALE) {
      throw notOfItsSchema();
    }
    return NODES.textNode(new BigDecimal(new BigInteger(unscaled), scale).toPlainString());
  }

  /** It has no cause, since that may quote a value. */
  private static CorruptLogException notOfItsSchema() {
    return new CorruptLogException(
        "A row change has a value that does not fit its schema. Only snapfeed may write to its"
            + " topics.");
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
