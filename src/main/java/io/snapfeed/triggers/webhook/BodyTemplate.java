package io.snapfeed.triggers.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.Json;
import io.snapfeed.settings.Spelling;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * JSON with placeholders such as {@code {{counts.added.records}}}. Inside a string one becomes part
 * of that string, and elsewhere a JSON value, so no value can change the body's shape.
 */
public final class BodyTemplate {
  /** A placeholder, or what decides whether the text after it is inside a string. */
  private static final Pattern TOKEN = Pattern.compile("\\{\\{\\s*([^\\s{}\"]+)\\s*}}|\\\\.|\"");

  private static final Pattern LONG_WORD = Pattern.compile("[\\w+/=.-]{16,}");

  private final String text;

  /**
   * Reads a template.
   *
   * @throws IllegalArgumentException if it names an unknown field, or would not give JSON
   */
  public BodyTemplate(String text) {
    this.text = text;
    ObjectNode known =
        values("", Samples.trigger(0).toJson(), "").setAll(Samples.alert(0).toJson()).deepCopy();
    known.put("test", true);
    for (MatchResult token : TOKEN.matcher(text).results().toList()) {
      if (token.group(1) != null && find(known, token.group(1)).isMissingNode()) {
        throw new IllegalArgumentException(unknownField(token.group(1), known));
      }
    }
    // Null stands for every value: it is no name of a field, and joins no other text.
    String sample = fill(Json.MAPPER.createObjectNode());
    try {
      Json.MAPPER.reader().with(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(sample);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "expected JSON, as in {\"job\": \"{{table}}\"}. Put a placeholder inside a string, or"
              + " where a value belongs",
          e);
    }
  }

  /** Its long fixed words, any of which may be a key, as PagerDuty's is. */
  Stream<String> possibleSecrets() {
    return LONG_WORD.matcher(TOKEN.matcher(text).replaceAll(" ")).results().map(MatchResult::group);
  }

  byte[] render(String id, ObjectNode record, String summary) {
    return fill(values(id, record, summary)).getBytes(UTF_8);
  }

  private static ObjectNode values(String id, ObjectNode record, String summary) {
    return record.deepCopy().put("id", id).put("summary", summary).set("record", record);
  }

  private String fill(ObjectNode values) {
    StringBuilder body = new StringBuilder();
    boolean isInString = false;
    Matcher token = TOKEN.matcher(text);
    while (token.find()) {
      isInString ^= token.group().equals("\"");
      if (token.group(1) != null) {
        token.appendReplacement(
            body, Matcher.quoteReplacement(spell(find(values, token.group(1)), isInString)));
      }
    }
    return token.appendTail(body).toString();
  }

  /** A field that the record lacks, as an alert lacks a trigger's, counts as null. */
  private static String spell(JsonNode value, boolean isInString) {
    if (value.isMissingNode() || value.isNull()) {
      return isInString ? "" : "null";
    }
    return isInString
        ? String.valueOf(
            JsonStringEncoder.getInstance()
                .quoteAsString(value.isTextual() ? value.textValue() : value.toString()))
        : value.toString();
  }

  private static JsonNode find(JsonNode values, String path) {
    return values.at("/" + path.replace('.', '/'));
  }

  private static String unknownField(String path, ObjectNode known) {
    List<String> names = known.properties().stream().map(Map.Entry::getKey).toList();
    return "no trigger or alert has the field "
        + path
        + Spelling.nearest(path, names, 3)
            .map(near -> "; the nearest is " + near)
            .orElse("; docs/triggers.md lists them");
  }
}
