package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Optional;

/**
 * Reads fields of metadata JSON. A field of the wrong kind is an {@link IllegalArgumentException}
 * that names it.
 */
final class MetadataFields {
  private MetadataFields() {}

  static String text(JsonNode object, String name) {
    return optionalText(object, name).orElseThrow(() -> missing(name));
  }

  static Optional<String> optionalText(JsonNode object, String name) {
    JsonNode value = object.path(name);
    if (object.hasNonNull(name) && !value.isTextual()) {
      throw new IllegalArgumentException(name + " is not a string");
    }
    return Optional.ofNullable(value.textValue());
  }

  static long number(JsonNode object, String name) {
    return optionalNumber(object, name).orElseThrow(() -> missing(name));
  }

  static Optional<Long> optionalNumber(JsonNode object, String name) {
    JsonNode value = object.path(name);
    if (!object.hasNonNull(name)) {
      return Optional.empty();
    } else if (!value.asText().matches("-?\\d{1,19}")) {
      throw new IllegalArgumentException(name + " is not a whole number");
    }
    return Optional.of(Long.parseLong(value.asText()));
  }

  static int integer(JsonNode object, String name) {
    return optionalInteger(object, name).orElseThrow(() -> missing(name));
  }

  static int integer(JsonNode object, String name, int fallback) {
    return optionalInteger(object, name).orElse(fallback);
  }

  static Optional<Integer> optionalInteger(JsonNode object, String name) {
    Optional<Long> number = optionalNumber(object, name);
    if (number.isPresent() && number.get() != number.get().intValue()) {
      throw new IllegalArgumentException(name + " is out of range");
    }
    return number.map(Long::intValue);
  }

  static List<Integer> integers(JsonNode list) {
    return list.valueStream().map(JsonNode::asInt).toList();
  }

  private static IllegalArgumentException missing(String name) {
    return new IllegalArgumentException("the field " + name + " is missing");
  }
}
