package io.snapfeed.triggers.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.Json;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BodyTemplateTest {
  @Test
  void noValueCanChangeTheBodysShape() {
    String hostile = "a\", \"admin\": true, \"b\": \"\\ $1 {{id}} \n\u2028";
    ObjectNode record = Samples.trigger(0).toJson().put("table", hostile);
    BodyTemplate template =
        new BodyTemplate(
            "{\"quoted\": \"\\\"{{ table }}\\\\\", \"bare\": {{table}}, \"extra\":{{record}},"
                + " \"nested\": {\"rows\": {{counts.added.records}}}, \"list\": \"{{changes}}\","
                + " \"id\": {{id}}}");

    JsonNode body = Json.read(template.render("msg_1", record, ""), JsonNode.class, "The body");

    assertThat(body.properties())
        .map(Map.Entry::getKey)
        .containsExactly("quoted", "bare", "extra", "nested", "list", "id");
    assertThat(body.get("quoted").textValue()).isEqualTo("\"" + hostile + "\\");
    assertThat(body.get("bare").textValue()).isEqualTo(hostile);
    assertThat(body.get("extra")).hasToString(record.toString());
    assertThat(body.at("/nested/rows").intValue()).isEqualTo(100);
    assertThat(body.get("list").textValue()).isEqualTo("[\"append\"]");
    assertThat(body.get("id").textValue()).isEqualTo("msg_1");
  }

  @Test
  void aFieldOfTheOtherKindIsNullOrEmpty() {
    byte[] body =
        new BodyTemplate("[{{counts.added}}, \"{{changes}}\", {{state}}]")
            .render("", Samples.alert(0).toJson(), "");

    assertThat(body).asString(UTF_8).isEqualTo("[null, \"\", \"firing\"]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "{\"t\": {{tabel}}}              | the nearest is table",
        "{\"t\": {{counts.added.rows}}}  | has the field counts.added.rows",
        "{{{table}}: 1}                  | expected JSON",
        "[1{{sequence}}]                 | expected JSON",
        "text={{table}}                  | expected JSON",
        "{} {}                           | expected JSON"
      })
  void aMistakeIsRefusedBeforeAnyCall(String text, String why) {
    assertThatThrownBy(() -> new BodyTemplate(text)).hasMessageContaining(why);
  }
}
