package io.snapfeed.release;

import static io.snapfeed.release.FrozenFeed.FOLDER;
import static io.snapfeed.release.FrozenFeed.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.IntNode;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Today's code reads the topics of the frozen feed, and answers as the release did. */
class FrozenFeedReadIT {
  /** Fields that depend on the time of asking, or that are prose. */
  private static final Set<String> UNSTABLE =
      Set.of("health", "health_counts", "lag_ms", "notices", "notes");

  @TempDir private static Path folder;
  private static Broker broker;

  @BeforeAll
  static void start() throws IOException {
    FrozenFeed.unpack(folder);
    broker = Broker.start(Build.CURRENT, folder, folder.resolve("data"));
  }

  @AfterAll
  static void stop() {
    broker.process().close();
  }

  @Test
  void statusShowsWhatTheReleaseReported() throws IOException {
    List<JsonNode> released = Trees.parseLines(Files.readString(FOLDER.resolve("status.jsonl")));
    List<JsonNode> today =
        Trees.parseLines(Snapfeed.run(folder, "status", "--json", broker.flags()).result());

    assertThat(today).hasSameSizeAs(released);
    for (int i = 0; i < released.size(); i++) {
      Map<String, JsonNode> fields = leaves(released.get(i));
      // It has become stale since, and reported_state keeps what was stored.
      fields.remove("/state");
      assertThat(leaves(today.get(i))).containsAllEntriesOf(fields);
    }
  }

  @Test
  void aNewConsoleAnswersFromTheViewsTopics() throws IOException {
    try (Snapfeed console = Snapfeed.start(folder, "console", broker.flags())) {
      Endpoint http = Endpoint.ready(console);
      for (Map.Entry<String, String> answer : FrozenFeed.lines("api.tsv").entrySet()) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollDelay(Duration.ZERO)
            .untilAsserted(
                () ->
                    assertThat(leaves(Trees.parse(http.get(answer.getKey()).body())))
                        .as(answer.getKey())
                        .containsAllEntriesOf(leaves(Trees.parse(answer.getValue()))));
      }
    }
  }

  @Test
  void replaySeeksToTheBaselineThatTheIndexNames() throws IOException {
    JsonNode baseline = Trees.parse(FrozenFeed.lines("index.tsv").get("4 " + ORDERS));

    Snapfeed replay =
        Snapfeed.run(
            folder,
            List.of("replay", ORDERS, "--ref=v1", "--json", "--set=log.library-level=info"),
            broker.flags());

    JsonNode released =
        Trees.parse(FrozenFeed.lines("api.tsv").get("/api/tables/" + ORDERS + "/files?ref=v1"));
    assertThat(Trees.parseLines(replay.result()))
        .map(file -> file.get("path").asText())
        .containsExactlyElementsOf(released.findValuesAsText("path"));
    assertThat(replay.err())
        .contains(
            "Seeking to offset %s for partition snapfeed.events-%s"
                .formatted(baseline.get("offset"), baseline.get("partition")));
  }

  /** The values and the lengths of lists, by JSON pointer, so that new fields do not count. */
  private static Map<String, JsonNode> leaves(JsonNode tree) {
    Map<String, JsonNode> leaves = new LinkedHashMap<>();
    addLeaves("", tree, leaves);
    return leaves;
  }

  private static void addLeaves(String pointer, JsonNode node, Map<String, JsonNode> leaves) {
    if (node.isObject()) {
      node.properties().stream()
          .filter(field -> !UNSTABLE.contains(field.getKey()))
          .forEach(field -> addLeaves(pointer + "/" + field.getKey(), field.getValue(), leaves));
    } else if (node.isArray()) {
      leaves.put(pointer + "/length", IntNode.valueOf(node.size()));
      for (int i = 0; i < node.size(); i++) {
        addLeaves(pointer + "/" + i, node.get(i), leaves);
      }
    } else {
      leaves.put(pointer, node);
    }
  }
}
