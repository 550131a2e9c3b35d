package io.snapfeed.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The settings, routes and metrics of a running service. */
class ReleasedServiceIT {
  private static final String TABLE = "lake.db.t";
  private static final HttpClient CLIENT = HttpClient.newHttpClient();
  private static final Pattern SERIES = Pattern.compile("(?m)^(snapfeed_\\w+)(?:\\{(.*)})? ");
  private static final Pattern TYPE = Pattern.compile("(?m)^# TYPE (snapfeed_.*)");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"([^\"]*)\"");

  /** The values of these labels depend on what the feed has met. */
  private static final List<String> OPEN_LABELS = List.of("table", "system", "operation");

  @TempDir private static Path folder;
  private static Snapfeed run;
  private static Endpoint http;

  @BeforeAll
  static void start() {
    String prefix = "test-" + UUID.randomUUID();
    try (Lake lake = Lake.onDisk(folder)) {
      Lake.append(lake.create("db.t", 2), "eu");
      run =
          Snapfeed.start(
              folder,
              List.of("run", "--kafka", TestKafka.address(), "--set=topic.prefix=" + prefix),
              List.of("--set=shards=1", "--set=topic.partitions=1", "--set=status.interval=1s"),
              List.of("--set=metrics.table-labels=true", "--set=archive.location=archive"),
              "--set=archive.interval=2s",
              "--set=wake.topic=" + prefix + ".hints",
              lake.flags());
    }
    http = Endpoint.ready(run);
    // The first needs the views, and the second the archive.
    for (String path : List.of("/events/2", "/files")) {
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> http.get("/api/tables/" + TABLE + path).statusCode() == 200);
    }
  }

  @AfterAll
  static void stop() {
    run.close();
  }

  @Test
  void everySettingRemains() throws IOException {
    Released.assertKept(
        "settings",
        Snapfeed.run(folder, "settings")
            .result()
            .lines()
            .filter(line -> !line.startsWith(" "))
            .map(line -> line.replaceFirst(" .*", ""))
            .toList());
  }

  @Test
  void everyMetricRemainsWithItsLabels() throws IOException {
    // The series of a table appears with its first status.
    await().atMost(Snapfeed.PATIENCE).until(() -> http.get("/metrics").body().contains(TABLE));

    Released.assertKept("metrics", describe(http.get("/metrics").body()));
  }

  @Test
  void everyRouteAndParameterIsStillDescribed() throws IOException {
    Released.assertKept("routes", describe(Trees.parse(http.get("/api/openapi.json").body())));
  }

  @Test
  void everyRouteAndParameterIsStillServed() throws Exception {
    assertThat(ask("GET /api/no_such_route")).isEqualTo(404);
    assertThat(ask("GET /api/tables ?no_such_parameter")).isEqualTo(400);
    for (String fact : Released.list("routes")) {
      if (fact.startsWith("GET") || fact.contains(" body.")) {
        assertThat(ask(fact)).as(fact).isBetween(200, 202);
      }
    }
  }

  /** Sends what a line of the list describes. A known parameter may be empty, an unknown not. */
  private static int ask(String fact) throws IOException, InterruptedException {
    String[] words = fact.split(" ", -1);
    String path = words[1].replace("{table}", TABLE).replace("{sequence}", "2");
    if (words[0].equals("POST")) {
      String field = words[2].replace("body.", "");
      return http.post(path, "{\"" + field + "\":\"" + TABLE + "\"}").statusCode();
    }
    List<String> query = new ArrayList<>();
    if (words.length > 2) {
      query.add(words[2].substring(1) + (words[2].contains("=") ? "" : "="));
    }
    if (path.endsWith("/diff")) {
      // It needs a point to start from.
      query.add(query.contains("from_ref=") ? "from_sequence=2" : "from_ref=main");
    }
    HttpRequest request =
        HttpRequest.newBuilder(http.root().resolve(path + "?" + String.join("&", query)))
            .timeout(Snapfeed.PATIENCE)
            .build();
    // The live stream never ends, so the body is not read.
    HttpResponse<InputStream> response =
        CLIENT.send(request, HttpResponse.BodyHandlers.ofInputStream());
    response.body().close();
    return response.statusCode();
  }

  private static List<String> describe(String metrics) {
    List<String> facts = new ArrayList<>();
    TYPE.matcher(metrics).results().forEach(type -> facts.add(type.group(1)));
    for (MatchResult series : SERIES.matcher(metrics).results().toList()) {
      String name = series.group(1);
      facts.add(name);
      for (MatchResult label : LABEL.matcher(String.valueOf(series.group(2))).results().toList()) {
        facts.add(name + " " + label.group(OPEN_LABELS.contains(label.group(1)) ? 1 : 0));
      }
    }
    return facts;
  }

  private static List<String> describe(JsonNode api) {
    List<String> facts = new ArrayList<>();
    for (Map.Entry<String, JsonNode> path : api.get("paths").properties()) {
      for (Map.Entry<String, JsonNode> operation : path.getValue().properties()) {
        String route = operation.getKey().toUpperCase(Locale.ROOT) + " " + path.getKey();
        facts.add(route);
        for (JsonNode declared : operation.getValue().path("parameters")) {
          JsonNode parameter = resolve(api, declared);
          if (parameter.get("in").asText().equals("query")) {
            String name = route + " ?" + parameter.get("name").asText();
            facts.add(name);
            parameter.at("/schema/enum").forEach(value -> facts.add(name + "=" + value.asText()));
          }
        }
        resolve(api, operation.getValue().path("requestBody"))
            .at("/content/application~1json/schema/properties")
            .fieldNames()
            .forEachRemaining(field -> facts.add(route + " body." + field));
      }
    }
    return facts;
  }

  private static JsonNode resolve(JsonNode api, JsonNode node) {
    return node.has("$ref") ? api.at(node.get("$ref").asText().substring(1)) : node;
  }
}
