package io.snapfeed.wake;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.snapfeed.codec.Json;
import io.snapfeed.event.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a message of any form that the feed knows, from any source. Others hold no hints. */
record HintReader(CatalogEvents catalogs) {
  /** Well above S3's longest key, and small enough that the pending hints take little memory. */
  private static final int MAX_TARGET = 2048;

  List<Hint> read(String body, Map<String, String> headers) {
    return hints(body.strip(), headers)
        .filter(hint -> hint.target().length() <= MAX_TARGET)
        .toList();
  }

  private Stream<Hint> hints(String body, Map<String, String> headers) {
    JsonNode json = parse(body);
    if (headers.containsKey("ce_tabular-id")) {
      return catalogs.lakekeeper(headers, json);
    } else if (!body.startsWith("{")) {
      return table(json.isTextual() ? json.asText() : body);
    } else if (json.path("Type").asText().equals("Notification")) {
      // SNS wraps what it forwards, unless the subscription asks for raw delivery.
      return StorageEvents.hints(parse(json.path("Message").asText()));
    } else if (json.has("event_type")) {
      return catalogs.polaris(json);
    }
    return Stream.of(
            StorageEvents.hints(json),
            table(json.path("table").asText()),
            table(json.path("location").asText()))
        .flatMap(hints -> hints);
  }

  private static Stream<Hint> table(String text) {
    if (text.chars().anyMatch(Character::isISOControl)) {
      return Stream.of();
    }
    return (TableName.isLocation(text)
            ? Optional.of(text)
            : TableName.parse(text).map(TableName::toString))
        .map(Hint::ofTable).stream();
  }

  private static JsonNode parse(String text) {
    try {
      return Json.MAPPER.readTree(text);
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }
}
