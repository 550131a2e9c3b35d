package io.snapfeed.web;

import static io.snapfeed.web.Http.error;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.snapfeed.codec.Json;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.service.MemoryBudget;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.ViewTopics;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The API of a real {@code run}, over real commits. Every answer is held to the OpenAPI document.
 */
class ApiIT {
  private static final String STORY = "/api/tables/lake.db.story";
  private static final int MAX_FILES = 200;

  @TempDir static Path folder;
  private static KafkaAccess kafka;
  private static Lake lake;
  private static ConsoleLake story;
  private static Snapfeed service;
  private static Http http;
  private static ApiDocument document;

  @BeforeAll
  static void start() {
    kafka = TestKafka.newFeed();
    lake = Lake.onDisk(folder);
    story = ConsoleLake.write(lake.create("db.story", 2));
    run();
    document = new ApiDocument(http.json("/api/openapi.json"));
  }

  @AfterAll
  static void stop() {
    service.close();
    lake.close();
  }

  @Test
  void theDocumentDescribesExactlyTheRoutes() {
    List<Route> routes =
        new ArrayList<>(
            new Api(
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    null,
                    0,
                    MemoryBudget.pool(),
                    null,
                    null)
                .routes());
    routes.addAll(new ControlRoutes(null, null).routes());
    routes.addAll(Probes.routes(List::of, new PrometheusMeterRegistry(PrometheusConfig.DEFAULT)));
    JsonNode served = http.json("/api/openapi.json");

    assertThat(document.operations())
        .containsExactlyInAnyOrderElementsOf(
            routes.stream()
                .map(
                    route ->
                        new ApiDocument.Operation(
                            route.method(), route.path(), route.open(), route.query()))
                .toList());
    assertThat(routes)
        .filteredOn(route -> route.path().startsWith("/api"))
        .extracting(Route::method)
        .containsOnly("GET");
    assertThat(served.findValuesAsText("$ref"))
        .allMatch(
            reference ->
                reference.startsWith("#/") && served.at(reference.substring(1)).isObject());
  }

  @Test
  void aTableShowsItsHealthRefsSchemaAndTotals() {
    JsonNode table = http.await(STORY, answer -> answer.path("health").asText().equals("ok"));
    document.check(STORY, table);
    JsonNode row = get("/api/tables?search=DB+st?ry").at("/tables/0");

    assertThat(table.at("/state/refs").valueStream())
        .extracting(ref -> ref.get("name").asText(), ref -> ref.get("snapshot_id").asLong())
        .containsExactly(
            tuple("audit", story.onBranch()),
            tuple("main", story.head()),
            tuple("v1", story.tagged()));
    assertThat(table.at("/state/refs/2/totals/data_files").asInt()).isEqualTo(4);
    assertThat(table.at("/state/metadata/schema/columns").findValuesAsText("name"))
        .containsExactly("id", "region", "remark", "amount");
    assertThat(row.at("/last_commit/snapshot_id").asLong()).isEqualTo(story.head());
    assertThat(row.at("/totals/bytes").asText())
        .isEqualTo(story.table().currentSnapshot().summary().get("total-files-size"));
    assertThat(row.get("lag_ms").isNumber()).isTrue();
  }

  @Test
  void eventsTellWhatBecameOfEachSnapshot() {
    Map<Long, JsonNode> byId =
        all(STORY + "/events?kind=lineage&limit=2", "events").stream()
            .collect(Collectors.toMap(event -> event.get("snapshot_id").asLong(), event -> event));

    assertThat(byId.values())
        .extracting(
            event -> event.get("snapshot_id").asLong(),
            event -> event.at("/fate/standing").asText(),
            event -> event.at("/fate/expired").asBoolean())
        .containsExactlyInAnyOrder(
            tuple(story.expired(), "committed", true),
            tuple(story.tagged(), "committed", false),
            tuple(story.widened(), "committed", false),
            tuple(story.onBranch(), "committed", false),
            tuple(story.rolledBack(), "rolled_back", false),
            tuple(story.staged(), "staged", false),
            tuple(story.head(), "committed", false));
    assertThat(byId.values())
        .filteredOn(event -> event.hasNonNull("schema_change"))
        .containsExactly(byId.get(story.widened()));
    assertThat(byId.get(story.widened()).at("/schema_change/columns").findValuesAsText("path"))
        .containsExactly("remark", "amount");
    assertThat(byId.get(story.tagged()).at("/attribution/links/0/url").asText())
        .isEqualTo("http://localhost/history/app%201%2F2");
  }

  @Test
  void aSnapshotThatMainReachesAgainIsNoLongerRolledBackOrStaged() {
    Table table = lake.create("db.returns", 2);
    List<Long> ids =
        Stream.generate(
                () -> {
                  Lake.append(table, "eu");
                  return ConsoleLake.head(table);
                })
            .limit(3)
            .toList();
    table.manageSnapshots().rollbackTo(ids.get(0)).commit();
    Lake.append(table, "us");
    table.manageSnapshots().setCurrentSnapshot(ids.get(1)).commit();
    var staging = table.newAppend().appendFile(Lake.dataFile(table, "eu")).stageOnly();
    long staged = staging.apply().snapshotId();
    staging.commit();
    table.manageSnapshots().cherrypick(staged).commit();
    http.awaitVersion("lake.db.returns", table);

    assertThat(get("/api/tables/lake.db.returns/events?kind=lineage").findValuesAsText("standing"))
        .containsExactly("committed", "rolled_back", "rolled_back", "committed", "committed");
  }

  @Test
  void eventsAndTheTrendAreFilteredByRefKindAndTime() {
    List<JsonNode> trend = all(STORY + "/trend?limit=4", "points");
    long rollbackAt = trend.get(1).get("changed_at_ms").asLong();

    assertThat(trend)
        .extracting(
            point -> point.get("snapshot_id").asLong(),
            point -> point.at("/totals/records").asInt(),
            point -> point.get("schema_id").asInt())
        .containsExactly(
            tuple(story.head(), 1240, 1),
            tuple(story.widened(), 1240, 1),
            tuple(story.rolledBack(), 1230, 1),
            tuple(story.widened(), 1240, 1),
            tuple(story.tagged(), 40, 0),
            tuple(story.expired(), 20, 0));
    assertThat(get(STORY + "/trend?ref=audit").findValuesAsText("data_files"))
        .containsExactly("125", "124");
    assertThat(
            get(STORY + "/trend?from=" + rollbackAt + "&to=" + Instant.ofEpochMilli(rollbackAt))
                .findValuesAsText("change"))
        .containsExactly("rollback");
    assertThat(get(STORY + "/trend?after=" + trend.get(1).get("sequence")).get("points"))
        .containsExactly(trend.get(0));
    assertThat(all(STORY + "/events?ref=audit&kind=snapshots", "events"))
        .extracting(event -> event.get("snapshot_id").asLong())
        .containsExactly(story.onBranch(), story.widened());
    assertThat(all(STORY + "/events?kind=metadata", "events"))
        .extracting(event -> event.get("type").asText())
        .contains("snapshots.expired", "metadata.changed", "table.discovered")
        .doesNotContain("snapshot.committed");
  }

  @Test
  void aCommitsFilesArePagedAcrossItsParts() {
    JsonNode event =
        all(STORY + "/events?kind=lineage", "events").stream()
            .filter(it -> it.get("snapshot_id").asLong() == story.widened())
            .findFirst()
            .orElseThrow();
    String path = STORY + "/events/" + event.get("first_sequence");
    List<String> added = new ArrayList<>(Lake.liveIds(story.table(), story.widened()));
    added.removeAll(Lake.liveIds(story.table(), story.tagged()));

    assertThat(event.get("sequence").asLong()).isGreaterThan(event.get("first_sequence").asLong());
    assertThat(get(path)).isEqualTo(event);
    assertThat(paths(all(path + "/files?limit=50", "files")))
        .containsExactlyInAnyOrderElementsOf(added);
    assertThat(get(path + "/partitions").at("/entries/0/partition/region").asText())
        .isEqualTo("asia");
  }

  @Test
  void timeTravelAndDifferencesAgreeWithIceberg() {
    assertThat(paths(all(STORY + "/files?limit=100", "files")))
        .isEqualTo(Lake.liveIds(story.table(), story.head()));
    assertThat(paths(all(STORY + "/files?ref=v1&limit=3", "files")))
        .isEqualTo(Lake.liveIds(story.table(), story.tagged()));
    assertThat(get(STORY + "/files?snapshot=" + story.expired()).at("/totals/data_files").asInt())
        .isEqualTo(2);
    assertThat(
            get(STORY
                    + "/files?time="
                    + story.table().snapshot(story.rolledBack()).timestampMillis())
                .at("/at/snapshot_id")
                .asLong())
        .isEqualTo(story.rolledBack());
    assertThat(all(STORY + "/diff?from_snapshot=" + story.onBranch() + "&limit=1", "files"))
        .extracting(row -> row.get("action").asText(), row -> row.at("/file/content").asText())
        .containsExactly(tuple("removed", "data"), tuple("added", "position_deletes"));
    assertThat(get(STORY + "/diff?from_ref=v1").get("columns").findValuesAsText("path"))
        .containsExactly("remark", "amount");
  }

  @Test
  void theListsOfADifferenceAndTheRefsArePagedAndFilesAreFiltered() {
    String points = "?from_snapshot=" + story.expired() + "&limit=1";
    JsonNode widening =
        get(STORY + "/events?kind=graph")
            .get("events")
            .valueStream()
            .filter(
                event ->
                    event.hasNonNull("schema_change")
                        && event.get("introduces_snapshot").asBoolean())
            .findFirst()
            .orElseThrow();
    String event = STORY + "/events/" + widening.get("sequence");

    assertThat(all(STORY + "/diff/partitions" + points, "partitions"))
        .extracting(entry -> entry.at("/partition/region").asText())
        .containsExactly(ConsoleLake.MARKUP, "asia", "us");
    assertThat(all(STORY + "/diff/columns" + points, "columns"))
        .extracting(column -> column.get("path").asText())
        .containsExactly("remark", "amount");
    assertThat(get(STORY + "/diff" + points + "&content=position_deletes").get("total").asInt())
        .isEqualTo(1);
    assertThat(get(STORY + "/refs").findValuesAsText("name"))
        .containsExactly("main", "audit", "v1");
    assertThat(all(event + "/files?search=ASIA+*.parquet&action=added&limit=7", "files"))
        .hasSize(120)
        .doesNotHaveDuplicates();
    assertThat(get(event + "/point").get("snapshot_id").asLong()).isEqualTo(story.widened());
    JsonNode refusal = Http.parse(http.get(STORY + "/diff?from_ref=v1&to_sequence=999999").body());
    document.checkAgainst("#/components/schemas/Error", refusal);
    assertThat(refusal.at("/nearest/1/parameters/to_sequence").asLong())
        .isEqualTo(get(STORY).at("/state/sequence").asLong());
  }

  @Test
  void downloadsAreWholeAndHoldNoFormula() {
    var csv = http.get(STORY + "/files?download=csv");
    List<JsonNode> lines =
        http.get(STORY + "/diff?from_ref=v1&download=jsonl")
            .body()
            .lines()
            .map(Http::parse)
            .toList();

    assertThat(csv.headers().firstValue("Content-Disposition").orElseThrow())
        .matches("attachment; filename=\"lake.db.story-at-\\d+.csv\"");
    assertThat(csv.body().lines())
        .hasSize(1 + 125)
        .anyMatch(line -> line.startsWith("live,\"'=HYPERLINK(\"\"x\"\").parquet\",data"));
    assertThat(lines).hasSize(121);
    document.checkAgainst("#/components/schemas/FileRow", lines.get(0));
  }

  @Test
  void aTableThatIsTooLargeToReplayHereIsRefused() {
    Table table = lake.create("db.large", 2);
    Lake.append(table, Collections.nCopies(MAX_FILES + 1, "eu").toArray(String[]::new));
    http.awaitVersion("lake.db.large", table);

    assertThat(error(http.get("/api/tables/lake.db.large/files?download=csv")))
        .startsWith("409")
        .contains("console.max-files", "snapfeed replay");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /api/tables?limit=1001                | 400 Cannot use limit=1001: expected a whole number from 1 to 1000.
          /api/tables?sort=best                 | 400 Cannot use sort=best: expected one of name, health
          /api/tables?cursor=!                  | 400 Cannot use cursor=!
          /api/tables/lake.db.none/events       | 404 The feed knows no table lake.db.none.
          ~/events/999999                       | 404 The views hold no event
          ~/events?from=yesterday               | 400 Cannot use from=yesterday: expected a time
          ~/events?from=2&to=1                  | 400 The range ends before it starts.
          ~/events/1/files?cursor=999999-0-0    | 400 The cursor belongs to another event.
          ~/files?snapshot=1&time=2             | 400 Name one point
          ~/files?snapshot=1                    | 409 Cannot
          ~/files?time=2001-01-01T00:00:00Z     | 409 Cannot
          ~/files?download=csv&limit=1          | 400 A download holds the whole list.
          ~/diff                                | 400 Say where the difference starts
          /console/..%2Fopenapi.yaml            | 404
          """)
  void aWrongRequestGetsItsCauseAndRemedy(String request, String expected) {
    assertThat(error(http.get(request.replace("~", STORY)))).startsWith(expected);
  }

  @Test
  void theStreamCarriesATablesEventsThroughItsDrop() throws IOException {
    try (BufferedReader stream =
        new BufferedReader(
            new InputStreamReader(http.open("/api/stream?table=lake.db.live").body(), UTF_8))) {
      Table table = lake.create("db.live", 2);
      Lake.append(table, "eu");
      http.awaitVersion("lake.db.live", table);
      lake.catalog().dropTable(TableIdentifier.parse("db.live"), false);
      long deadline = System.nanoTime() + Snapfeed.PATIENCE.toNanos();
      List<JsonNode> events =
          stream
              .lines()
              .takeWhile(line -> System.nanoTime() < deadline)
              .filter(line -> line.startsWith("data: "))
              .map(line -> Http.parse(line.substring("data: ".length())))
              .filter(event -> !event.get("type").asText().equals("table.baseline"))
              .limit(3)
              .toList();

      assertThat(events)
          .extracting(event -> event.get("type").asText())
          .containsExactly("table.discovered", "snapshot.committed", "table.dropped");
      events.forEach(event -> document.checkAgainst("#/components/schemas/Event", event));
      assertThat(
              http.await(
                      "/api/tables/lake.db.live",
                      answer -> answer.at("/state/lifecycle").asText().equals("dropped"))
                  .at("/state/refs"))
          .isEmpty();
    }
  }

  @Test
  void anOperatorPausesAndResumesATableAndSeesTheGap() {
    Table table = lake.create("db.torn", 2);
    Lake.append(table, "eu");
    ConsoleLake.tearAGap(http, "lake.db.torn", table);

    assertThat(all("/api/tables/lake.db.torn/events?kind=lineage", "events"))
        .extracting(event -> event.get("type").asText())
        .contains("history.gap");
    assertThat(get("/api/tables/lake.db.torn").at("/state/totals/data_files").asInt()).isEqualTo(4);
    assertThat(error(http.post("/control/pause", "{\"table\": \"lake.db.none\"}")))
        .startsWith("404");
  }

  @Test
  void afterAKillTheViewsResumeExactlyOnceAndAlsoRunApart() {
    Table table = lake.create("db.killed", 2);
    Lake.append(table, "eu");
    http.awaitVersion("lake.db.killed", table);
    Lake.append(table, "eu");
    service.close();
    Lake.append(table, "us");
    run();
    http.awaitVersion("lake.db.killed", table);

    try (Snapfeed apart =
        Snapfeed.start(
            folder, "console", TestKafka.flags(kafka), "--set", "http.token=open-sesame")) {
      Http other = Http.of(apart);
      await().atMost(Snapfeed.PATIENCE).until(() -> other.get("/readyz").statusCode() == 200);
      String path = "/api/tables/lake.db.killed/trend";
      assertThat(other.get(path).statusCode()).isEqualTo(401);
      assertThat(Http.parse(other.get(path, "Authorization", "Bearer open-sesame").body()))
          .isEqualTo(get(path));
      apart.signal("TERM");
      apart.status();
      assertThat(apart.err()).doesNotContain("WARN", "ERROR", "still busy");
    }
    List<Long> commits = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, new ViewTopics(kafka.topics()).commits())) {
      reader.readAll(
          record ->
              Stream.of(Json.read(record.value(), CommitRecord.class, "A commit"))
                  .filter(commit -> commit.table().equals("lake.db.killed"))
                  .forEach(commit -> commits.add(commit.sequence())));
    }
    assertThat(commits)
        .isEqualTo(
            TestKafka.records(kafka, "lake.db.killed").stream()
                .filter(record -> record.part().last())
                .map(FeedRecord::sequence)
                .toList());
  }

  private static void run() {
    service =
        Snapfeed.start(
            folder,
            "run",
            TestKafka.flags(kafka),
            lake.flags(),
            Stream.of(
                    "start=earliest",
                    "poll.interval=100ms",
                    "discovery.interval=200ms",
                    "part.size=16KiB",
                    "topic.partitions=2",
                    "console.max-files=" + MAX_FILES,
                    ConsoleLake.JOB_LINK)
                .flatMap(setting -> Stream.of("--set", setting))
                .toList());
    http = Http.of(service);
    http.awaitVersion("lake.db.story", story.table());
  }

  private static JsonNode get(String request) {
    JsonNode answer = http.json(request);
    document.check(request, answer);
    return answer;
  }

  /** The items of all pages. */
  private static List<JsonNode> all(String request, String list) {
    List<JsonNode> items = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = get(request + "&cursor=" + cursor);
      page.get(list).forEach(items::add);
      cursor = page.get("next_cursor").textValue();
    }
    return items;
  }

  private static List<String> paths(List<JsonNode> rows) {
    return rows.stream().map(row -> row.at("/file/path").asText()).toList();
  }
}
