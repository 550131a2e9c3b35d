package io.snapfeed.iceberg.manifest;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.iceberg.avro.AvroInput;
import io.snapfeed.iceberg.avro.AvroType;
import io.snapfeed.iceberg.avro.MalformedAvroException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decodes partition tuples. Files of one partition get the same map. For one thread. */
final class PartitionDecoder {
  private static final int MAX_REMEMBERED = 4096;

  private final boolean prefixedFixed;
  private final List<String> specNames;
  private final List<Slot> slots = new ArrayList<>();
  private final Map<ByteBuffer, Map<String, @Nullable String>> decoded = new HashMap<>();

  private record Slot(String name, String type, AvroType encoding) {}

  PartitionDecoder(
      AvroType tuple, List<PartitionSpec.Field> spec, TableTypes types, boolean prefixedFixed) {
    this.prefixedFixed = prefixedFixed;
    this.specNames = spec.stream().map(PartitionSpec.Field::name).toList();
    for (AvroType.Field encoded : tuple.fields()) {
      // Avro's names are sanitised, so the spec's are better. Old writers numbered each spec's
      // fields from 1000.
      Optional<PartitionSpec.Field> field =
          Stream.of(
                  spec.stream().filter(one -> Objects.equals(encoded.id(), one.fieldId())),
                  spec.stream().filter(one -> one.name().equals(encoded.name())),
                  spec.stream()
                      .skip(slots.size())
                      .filter(one -> spec.size() == tuple.fields().size()))
              .flatMap(candidates -> candidates)
              .findFirst();
      String declared = field.map(found -> resultType(found, types)).orElse("");
      slots.add(
          new Slot(
              field.map(PartitionSpec.Field::name).orElse(encoded.name()),
              typeOf(encoded.type().nonNull(), declared),
              encoded.type()));
    }
  }

  Map<String, @Nullable String> read(AvroInput in) {
    int start = in.position();
    for (int i = 0; i < slots.size(); i++) {
      resolve(slots.get(i), in).skip(in);
    }
    ByteBuffer encoded = in.since(start);
    Map<String, @Nullable String> values = decoded.get(encoded);
    if (values == null) {
      byte[] bytes = new byte[encoded.remaining()];
      encoded.get(bytes);
      values = decode(new AvroInput(bytes, 0, bytes.length));
      if (decoded.size() < MAX_REMEMBERED) {
        decoded.put(ByteBuffer.wrap(bytes), values);
      }
    }
    return values;
  }

  private Map<String, @Nullable String> decode(AvroInput in) {
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    specNames.forEach(name -> values.put(name, null));
    for (Slot slot : slots) {
      Object value = resolve(slot, in).readPrimitive(in);
      values.put(slot.name(), value == null ? null : ValueText.of(value, slot.type()));
    }
    return Collections.unmodifiableMap(values);
  }

  static boolean isPlainFixed(AvroType type) {
    return type.kind() == AvroType.Kind.FIXED && !type.attributes().has("logicalType");
  }

  /** Reads up to the value itself. */
  private AvroType resolve(Slot slot, AvroInput in) {
    AvroType type = slot.encoding().resolve(in);
    if (prefixedFixed && isPlainFixed(type) && in.readLong() != type.size()) {
      throw new MalformedAvroException("a fixed value has no length before it");
    }
    return type;
  }

  private static String resultType(PartitionSpec.Field field, TableTypes types) {
    String transform = field.transform().toLowerCase(Locale.ROOT);
    return switch (transform) {
      case "year", "month", "hour" -> transform;
      case "day" -> "date";
      default ->
          (transform.equals("identity") || transform.startsWith("truncate"))
                  && !field.sourceIds().isEmpty()
              ? types.typeOf(field.sourceIds().get(0))
              : "";
    };
  }

  /** The file's logical type says how it encoded a value; without one, the table's type helps. */
  private static String typeOf(AvroType encoding, String declared) {
    JsonNode attributes = encoding.attributes();
    boolean zoned =
        declared.startsWith("timestamp")
            ? declared.startsWith("timestamptz")
            : attributes.path("adjust-to-utc").asBoolean();
    String timestamp = zoned ? "timestamptz" : "timestamp";
    return switch (attributes.path("logicalType").asText()) {
      case "date" -> declared.isEmpty() || declared.startsWith("timestamp") ? "date" : declared;
      case "time-micros" -> "time";
      case "time-millis" -> "time_ms";
      case "timestamp-micros" -> timestamp;
      case "timestamp-millis" -> timestamp + "_ms";
      case "timestamp-nanos" -> timestamp + "_ns";
      case "decimal" ->
          "decimal("
              + attributes.path("precision").asInt()
              + ","
              + attributes.path("scale").asInt()
              + ")";
      case "uuid" -> "uuid";
      default -> declared;
    };
  }
}
