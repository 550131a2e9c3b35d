package io.snapfeed.cli.rows;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import io.snapfeed.codec.Json;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.rows.RowOp;
import io.snapfeed.rows.format.ConnectPayload;
import java.io.IOException;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A row change as one line for people, in which values are spelled as in JSON. */
final class ChangeLines {
  /** Keeps a number as it was written. */
  private static final ObjectMapper JSON =
      Json.MAPPER
          .copy()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .configure(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES, false);

  private ChangeLines() {}

  /** Debezium's envelope, without Connect's schema around it. */
  static JsonNode envelope(byte[] json) {
    try {
      JsonNode value = JSON.readTree(json);
      return value.has("payload") ? ConnectPayload.readable(value) : value;
    } catch (IOException | NumberFormatException e) {
      // The parser's message would quote the row.
      throw new CorruptLogException(
          "A row change is not JSON. Only snapfeed may write to its topics.");
    }
  }

  /**
   * {@code +} adds a row, {@code -} removes one, {@code ~} updates one, and {@code =} restates one.
   */
  static String of(JsonNode envelope) {
    JsonNode before = envelope.path("before");
    JsonNode after = envelope.path("after");
    return switch (envelope.path("op").asText()) {
      case "c" -> "+ " + cells(after, after);
      case "r" -> "= " + cells(after, after);
      case "d" -> "- " + cells(before, before);
      case "u" -> "~ " + cells(before, after);
      default -> "! all rows are forgotten";
    };
  }

  /** Such as {@code 2 created, 1 deleted}. */
  static String summary(Map<String, Long> countsByOp) {
    Map<RowOp, String> words =
        Map.of(
            RowOp.TRUNCATE, "truncation",
            RowOp.READ, "read",
            RowOp.CREATE, "created",
            RowOp.UPDATE, "updated",
            RowOp.DELETE, "deleted");
    String text =
        Stream.of(RowOp.TRUNCATE, RowOp.READ, RowOp.CREATE, RowOp.UPDATE, RowOp.DELETE)
            .filter(op -> countsByOp.getOrDefault(op.toString(), 0L) > 0)
            .map(
                op ->
                    String.format(
                        Locale.ROOT, "%,d %s", countsByOp.get(op.toString()), words.get(op)))
            .collect(Collectors.joining(", "));
    return text.isEmpty() ? "no row changed" : text;
  }

  private static String cells(JsonNode before, JsonNode after) {
    return after.properties().stream()
        .map(
            cell -> {
              String old = before.path(cell.getKey()).toString();
              String now = cell.getValue().toString();
              return cell.getKey() + "=" + (old.equals(now) ? now : old + " -> " + now);
            })
        .collect(Collectors.joining("  "));
  }
}
