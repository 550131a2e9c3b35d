package io.snapfeed.triggers.webhook;

import static io.snapfeed.testing.TestReceiver.reply;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.Json;
import io.snapfeed.consumers.Guide;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestReceiver;
import io.snapfeed.testing.TestReceiver.Call;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The settings of docs/slack.md, with a local server in Slack's place. */
class SlackGuideIT {
  private static final Guide GUIDE = new Guide("slack.md");

  /** A mention and a link in Slack's markup, and then a mention as an element of its own. */
  private static final String NAME =
      "<!channel> <https://example|runbook> \"},{\"type\":\"broadcast\",\"range\":\"channel";

  /** A message without its one text that may vary. */
  private static final String FRAME =
      """
      {"text": "Snapfeed has news about a table.",
       "blocks": [{"type": "rich_text", "elements": [
         {"type": "rich_text_section", "elements": [{"type": "text"}]}]}]}
      """;

  @TempDir Path folder;

  @Test
  void alertsSchemaChangesAndDropsArriveWithTheTablesNameOnlyAsText() throws IOException {
    KafkaAccess kafka = TestKafka.newFeed();
    try (Lake lake = Lake.onDisk(folder);
        TestReceiver slack =
            new TestReceiver().answers((call, exchange) -> reply(exchange, 200, "ok"))) {
      String settings =
          GUIDE
              .block("webhook.slack.url")
              .replace("${env:SLACK_WEBHOOK_URL}", slack.url("/services/T0/B0/secret"));
      Files.writeString(folder.resolve("snapfeed.properties"), settings);
      Snapfeed.run(folder, "webhook", "test", "slack", "--config", "snapfeed.properties").result();
      assertThat(texts(slack.calls())).hasSize(2).allMatch(text -> text.startsWith("Test:"));

      Table table = lake.create("shop." + NAME, 2);
      String name = "lake.shop." + NAME;
      long before;
      try (TestFeed feed = new TestFeed(kafka, lake, lines(settings)).awaitReady()) {
        Lake.append(table, "eu");
        before = table.currentSnapshot().snapshotId();
        Lake.overwrite(table, 5);
        Lake.append(table, "eu");
        table.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
        feed.catchUpStages();
        lake.catalog().dropTable(TableIdentifier.of("shop", NAME), false);
        slack.awaitAccepted(6);
        feed.catchUpStages();
      }

      List<String> expected = new ArrayList<>();
      GUIDE
          .block("is firing")
          .replaceFirst("snapshot \\d+", "snapshot " + before)
          .replace("lake.shop.orders", name)
          .lines()
          .forEach(expected::add);
      expected.add(
          "Alert deletes is resolved: "
              + name
              + " has had a later commit within the limit of 20%.");
      assertThat(texts(slack.calls()).stream().skip(2))
          .containsExactlyInAnyOrderElementsOf(expected);
    }
  }

  /** The text of each message, all of whose other parts must be the frame. */
  private static List<String> texts(List<Call> calls) throws IOException {
    List<String> texts = new ArrayList<>();
    for (Call call : calls) {
      JsonNode message = call.json();
      ObjectNode element = (ObjectNode) message.requiredAt("/blocks/0/elements/0/elements/0");
      texts.add(element.remove("text").textValue());
      assertThat(message).isEqualTo(Json.MAPPER.readTree(FRAME));
      assertThat(call.header("Content-Type")).isEqualTo("application/json");
    }
    return texts;
  }

  private static String[] lines(String settings) throws IOException {
    Properties properties = new Properties();
    // TestFeed turns off what is otherwise on by default.
    properties.put("triggers.enabled", "true");
    properties.load(new StringReader(settings));
    return properties.entrySet().stream().map(Object::toString).toArray(String[]::new);
  }
}
