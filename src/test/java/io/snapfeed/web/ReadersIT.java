package io.snapfeed.web;

import static io.snapfeed.web.Http.error;
import static io.snapfeed.web.Http.path;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RowTable;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two teams on one feed. The reader has {@code lake.shop.*}, and all that it must not see holds the
 * word {@value #SECRET}: the other team's names, and the files and values that only they had.
 */
class ReadersIT {
  private static final String SECRET = "payroll";
  private static final String READER = "token-of-the-shop";
  private static final String OPERATOR = "token-of-the-operator";
  private static final String ORDERS = "lake.shop.orders";
  private static final String ARRIVED = "lake.shop.arrived";
  private static final String LEFT = "lake.shop.left";
  private static final String RETURNED = "lake.shop.returned";

  /** It has a status and no events, so a replay suggests a similar name of the other team's. */
  private static final String UNREADABLE = "lake.shop.payrol";

  private static final String THEIRS = "lake.payroll.wages";
  private static final List<String> OWN = List.of(ARRIVED, LEFT, ORDERS, UNREADABLE, RETURNED);

  @TempDir static Path folder;
  private static Lake lake;
  private static LiveConsole console;
  private static Http reader;
  private static Http operator;
  private static Table wages;
  private static RowTable orders;
  private static long hiddenSnapshot;
  private static Instant beforeArrival;

  @BeforeAll
  static void start() {
    KafkaAccess kafka = TestKafka.newFeed();
    lake = Lake.onDisk(folder);
    wages = lake.create("payroll.wages", 2);
    Lake.append(wages, SECRET);
    orders = new RowTable(create("payroll.orders", RowTable.ORDERS, PartitionSpec.unpartitioned()));
    Table arrived = create("payroll.arriving", Lake.SCHEMA, Lake.BY_REGION);
    DataFile hidden = Lake.append(arrived, SECRET, "eu").get(0);
    hiddenSnapshot = arrived.currentSnapshot().snapshotId();
    beforeArrival = Instant.ofEpochMilli(arrived.currentSnapshot().timestampMillis());
    arrived.newDelete().deleteFile(hidden).commit();
    Lake.append(create("shop.left", Lake.SCHEMA, Lake.BY_REGION), "eu");
    Lake.append(create("shop.returned", Lake.SCHEMA, Lake.BY_REGION), "eu");
    lake.create("shops.payroll", 2);
    Table unreadable = lake.create("shop.payrol", 2);
    unreadable.io().deleteFile(Lake.metadataLocation(unreadable));
    console =
        new LiveConsole(
            kafka,
            lake,
            folder.resolve("data"),
            "http.token=" + OPERATOR,
            "http.reader.shop.token=" + READER,
            "http.reader.shop.tables=lake.shop.*",
            "http.reader.other.token=token-of-another-team",
            "http.reader.other.tables=lake.payroll.*",
            "metrics.table-labels=true",
            "rows.tables=*",
            "rows.enabled=false",
            "rows.columns.mask=lake.payroll.*:note",
            "rows.columns.mask-secret=sixteen-characters");
    reader = console.http.withToken(READER);
    operator = console.http.withToken(OPERATOR);

    orders = new RowTable(rename("payroll.orders", "shop.orders"));
    orders.append(orders.row(1L, "eu", SECRET));
    Lake.append(rename("payroll.arriving", "shop.arrived"), "us");
    Table left = rename("shop.left", "payroll.taken");
    long last = left.currentSnapshot().snapshotId();
    Lake.append(left, SECRET);
    left.expireSnapshots().expireSnapshotId(last).cleanExpiredFiles(false).commit();
    rename("shop.returned", "payroll.borrowed");
    Table returned = rename("payroll.borrowed", "shop.returned");
    returned.manageSnapshots().createTag("back", returned.currentSnapshot().snapshotId()).commit();
    Stream.of(
            "shop.orders",
            "shop.arrived",
            "shop.returned",
            "payroll.taken",
            "payroll.wages",
            "shops.payroll")
        .forEach(ReadersIT::await);
    operator.await(path(UNREADABLE), table -> true);
  }

  @AfterAll
  static void stop() {
    console.close();
    lake.close();
  }

  /** {@link ApiIT} holds the document to the server's routes, so a new route is walked too. */
  @Test
  void noRouteShowsAReaderAnythingOfAnotherTeam() {
    ApiDocument document = new ApiDocument(reader.json("/api/openapi.json"));
    for (ApiDocument.Operation operation : document.operations()) {
      String route = operation.path();
      if (!operation.method().equals("GET")) {
        for (String table : List.of(ORDERS, THEIRS)) {
          assertThat(error(reader.post(route, "{\"table\": \"" + table + "\"}")))
              .as(route)
              .startsWith("403 A reader's token only reads");
        }
        continue;
      }
      if (route.contains("{table}") || operation.query().contains("table")) {
        assertThat(Stream.of(THEIRS, "lake.payroll.arriving", "lake.payroll.nothing"))
            .as("%s refuses alike whether a table exists or not", route)
            .map(table -> error(reader.get(about(route, table))))
            .containsOnly(
                "403 This token does not give access to a table of that name. The list of tables"
                    + " shows those that it does.");
      }
      // A stream has no end, and so has a test of its own.
      if (!route.equals("/api/stream")) {
        List<Integer> statuses = new ArrayList<>();
        for (String request : requests(operation)) {
          HttpResponse<String> answer = reader.get(request);
          assertThat(answer.headers().map() + answer.body()).as(request).doesNotContain(SECRET);
          assertThat(answer.statusCode())
              .as("%s: %s", request, answer.body())
              .isIn(200, 400, 404, 409);
          statuses.add(answer.statusCode());
        }
        assertThat(statuses).as(route).contains(200);
      }
    }
  }

  @Test
  void theOperatorSeesWhatTheWalkLooksFor() {
    operator.await("/api/tables?search=" + SECRET, page -> page.get("total").asInt() == 6);
    assertThat(
            List.of(
                path(ARRIVED),
                path(LEFT),
                path(ARRIVED) + "/events/1",
                path(LEFT) + "/events",
                path(ARRIVED) + "/files?snapshot=" + hiddenSnapshot + "&download=csv",
                path(ARRIVED) + "/files?time=" + beforeArrival,
                path(ARRIVED) + "/diff?from_snapshot=" + hiddenSnapshot,
                path(UNREADABLE) + "/files",
                "/metrics"))
        .allSatisfy(
            request -> assertThat(operator.get(request).body()).as(request).contains(SECRET));
    assertThat(console.http.get("/metrics").body())
        .contains("snapfeed_tables")
        .doesNotContain(SECRET);
  }

  @Test
  void theListCountsAndPagesOnlyTheReadersTables() {
    List<String> listed = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = reader.json("/api/tables?limit=2&cursor=" + cursor);
      assertThat(page.get("total").asInt()).isEqualTo(OWN.size());
      assertThat(page.get("health_counts").valueStream().mapToInt(JsonNode::asInt).sum())
          .isEqualTo(OWN.size());
      page.get("tables").forEach(row -> listed.add(row.get("table").asText()));
      cursor = page.get("next_cursor").textValue();
    }

    assertThat(listed).isEqualTo(OWN);
    assertThat(reader.json("/api/tables?search=" + SECRET).get("total").asInt()).isZero();
    assertThat(console.http.withToken("token-of-another-team").get("/api/tables").body())
        .contains(THEIRS)
        .doesNotContain("lake.shop");
  }

  @Test
  void aTableFromAnotherTeamBeginsAtItsRename() {
    assertThat(reader.json(path(ARRIVED)).get("names").findValuesAsText("table"))
        .containsExactly(ARRIVED);
    assertThat(reader.json(path(ARRIVED) + "/files").at("/totals/data_files").asInt()).isEqualTo(2);
    assertThat(reader.json(path(ARRIVED) + "/events?kind=lineage").get("events")).hasSize(2);
    assertThat(error(reader.get(path(ARRIVED) + "/files?snapshot=" + hiddenSnapshot)))
        .startsWith("409");
    assertThat(error(reader.get(path(ARRIVED) + "/files?time=" + beforeArrival)))
        .startsWith("409")
        .contains("the log starts later");
  }

  @Test
  void aTableThatIsBackFromAnotherTeamHasEachSnapshotOnceInItsLineage() {
    assertThat(
            reader
                .json(path(RETURNED) + "/events?kind=lineage")
                .get("events")
                .valueStream()
                .filter(event -> event.hasNonNull("snapshot"))
                .map(event -> event.get("snapshot_id").asText()))
        .isNotEmpty()
        .doesNotHaveDuplicates();
  }

  @Test
  void whatBecameOfASnapshotUnderAnotherTeamsNameIsNotTold() {
    String commit = path(LEFT) + "/events/2";

    assertThat(operator.json(commit).at("/fate/expired")).hasToString("true");
    assertThat(reader.json(commit).at("/fate/expired")).hasToString("false");
    assertThat(reader.json(path(RETURNED) + "/events/2").at("/fate/expired").asBoolean()).isFalse();
  }

  @Test
  void aReaderLearnsThatItsTableFailsButNotTheFailuresText() {
    String failure =
        operator
            .await(path(UNREADABLE), table -> table.at("/status/error").isTextual())
            .at("/status/error")
            .asText();

    assertThat(List.of(path(UNREADABLE), "/api/tables"))
        .allSatisfy(
            request ->
                assertThat(reader.get(request).body())
                    .contains("Its operator can see why")
                    .doesNotContain(failure));
  }

  @Test
  void aColumnThatWasMaskedUnderAHiddenNameStaysMasked() {
    JsonNode page = reader.json(path(ORDERS) + "/events/" + lastSequence(ORDERS) + "/rows");

    assertThat(page.get("rows")).hasSize(1);
    assertThat(page.at("/columns/2/masked").asBoolean()).isTrue();
  }

  @Test
  @Timeout(300)
  void theStreamOfAllTablesHasOnlyTheReadersOwn() throws IOException {
    try (BufferedReader stream =
        new BufferedReader(new InputStreamReader(reader.open("/api/stream").body(), UTF_8))) {
      Lake.append(wages, SECRET);
      await("payroll.wages");
      Table returned = lake.catalog().loadTable(TableIdentifier.parse("shop.returned"));
      Lake.append(returned, "us");

      assertThat(stream.lines().filter(line -> line.startsWith("data:")).findFirst().orElseThrow())
          .contains(RETURNED, Long.toString(returned.currentSnapshot().snapshotId()))
          .doesNotContain(SECRET);
    }
  }

  @Test
  void theConsoleWorksWithAReadersToken() throws IOException {
    try (Browser browser = new Browser(folder.resolve("browser"))) {
      String site = console.http.url().replace("//", "//anyone:" + READER + "@");
      browser.open(site);
      browser.awaitText("main tbody tr", OWN.toArray(String[]::new));
      assertThat(browser.text("body")).doesNotContain(SECRET);

      browser.click("main a.row-link", ARRIVED);
      browser.awaitText("main tbody tr", "append", "The feed found the table");
      for (Map.Entry<String, String> tab :
          List.of(
              entry("Lineage", "main"),
              entry("Time travel", ".parquet"),
              entry("Compare", "Choose two points"),
              entry("Metadata", "region"))) {
        browser.click(".tabs a", tab.getKey());
        browser.awaitText(".tabs [aria-current]", tab.getKey());
        browser.awaitText("main .card", tab.getValue());
        assertThat(browser.text("body")).doesNotContain(SECRET);
      }
      browser.open(site + "/#/table/" + LEFT + "/history");
      browser.awaitText("main .notice", "This table was dropped");
      assertThat(browser.text("body")).doesNotContain(SECRET);
      assertThat(browser.errors()).isEmpty();

      browser.open(site + "/#/table/" + THEIRS + "/history");
      browser.awaitText("main .notice", "This token does not give access");
    }
  }

  /** The route for each own table and each of its events, with each parameter in turn. */
  private static List<String> requests(ApiDocument.Operation operation) {
    List<String> queries = new ArrayList<>(List.of(""));
    operation
        .query()
        .forEach(name -> samples(name).forEach(value -> queries.add(name + "=" + value)));
    List<String> requests = new ArrayList<>();
    for (String table : OWN) {
      String route = operation.path().replace("{table}", table);
      if (route.contains("{sequence}")) {
        LongStream.rangeClosed(1, lastSequence(table) + 1)
            .forEach(
                sequence -> requests.add(route.replace("{sequence}", Long.toString(sequence))));
      } else {
        for (String query : queries) {
          boolean lacksStart = route.endsWith("/diff") && !query.startsWith("from_");
          requests.add(route + "?" + query + (lacksStart ? "&from_ref=main" : ""));
        }
      }
    }
    assertThat(requests)
        .as("The walk knows every path parameter")
        .noneMatch(request -> request.contains("{"));
    return requests.stream().distinct().toList();
  }

  private static List<?> samples(String parameter) {
    return switch (parameter.replaceFirst("^(from|to)_", "")) {
      case "search" -> List.of("wages", "*");
      case "health" -> List.of("ok", "absent");
      case "sort" -> List.of(TableSort.values());
      case "kind" -> List.of("lineage", "metadata", "snapshots", "graph");
      case "name" -> List.of("saved");
      case "action" -> List.of("added");
      case "content" -> List.of("data");
      case "download" -> List.of("csv", "jsonl");
      case "ref" -> List.of("main", "none");
      case "snapshot" -> List.of(hiddenSnapshot);
      case "time", "from", "to" -> List.of(beforeArrival);
      case "sequence", "after", "limit" -> List.of(1);
      case "cursor" -> List.of("3", "0-0", "0-0-0");
      default -> throw new AssertionError("Give the walk some values of " + parameter);
    };
  }

  private static String about(String route, String table) {
    return route.contains("{table}")
        ? route.replace("{table}", table).replace("{sequence}", "1")
        : route + "?table=" + table;
  }

  private static long lastSequence(String table) {
    return operator.json(path(table)).at("/state/sequence").asLong();
  }

  /** A renamed table keeps its folder, so these have one that tells nothing of their names. */
  private static Table create(String name, Schema schema, PartitionSpec spec) {
    return lake.catalog()
        .buildTable(TableIdentifier.parse(name), schema)
        .withPartitionSpec(spec)
        .withLocation(lake.warehouse() + "/" + Integer.toHexString(name.hashCode()))
        .create();
  }

  private static Table rename(String from, String to) {
    await(from);
    lake.catalog().renameTable(TableIdentifier.parse(from), TableIdentifier.parse(to));
    operator.await(
        path("lake." + from), table -> table.at("/state/lifecycle").asText().equals("dropped"));
    operator.await(
        path("lake." + to), table -> table.at("/state/lifecycle").asText().equals("live"));
    return lake.catalog().loadTable(TableIdentifier.parse(to));
  }

  private static void await(String name) {
    operator.awaitVersion("lake." + name, lake.catalog().loadTable(TableIdentifier.parse(name)));
  }
}
