package io.snapfeed.web;

import static io.snapfeed.web.ConsoleLake.head;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.value.RowMask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * An event's changed rows from a real {@code run}, over real data files. It publishes no row
 * changes, so only a request opens a data file. Every page is held to the OpenAPI document.
 */
class RowRoutesIT {
  private static final String SECRET = "sixteen-characters";

  @TempDir static Path folder;
  private static KafkaAccess kafka;
  private static Lake lake;
  private static Snapfeed service;
  private static Http http;
  private static ApiDocument document;

  @BeforeAll
  static void start() {
    kafka = TestKafka.newFeed();
    lake = Lake.onDisk(folder);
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
                    "status.interval=1s",
                    "shards=2",
                    "topic.partitions=2",
                    "rows.tables=lake.db.*",
                    "rows.enabled=false",
                    "rows.columns.exclude=lake.db.people:region",
                    "rows.columns.mask=lake.db.people:note",
                    "rows.columns.mask-secret=" + SECRET)
                .map(setting -> "--set=" + setting)
                .toList());
    http = Http.of(service);
    document = new ApiDocument(http.json("/api/openapi.json"));
  }

  @AfterAll
  static void stop() {
    service.close();
    lake.close();
  }

  @Test
  void eachKindOfCommitShowsWhatItChangedInTheSchemaOfItsTime() {
    RowTable orders = RowTable.create(lake, "db.orders", 3);
    orders.append(orders.row(1L, "eu"), orders.row(2L, "eu"));
    String first = last("db.orders", orders);
    orders.rewrite(row -> row.get(0).equals(2L) ? row.copy("note", "gift") : row);
    String update = last("db.orders", orders);
    orders.deleteByPosition(row -> row.get(0).equals(1L));
    String delete = last("db.orders", orders);
    String rollback = last("db.orders", orders.rollBack());
    String compaction = last("db.orders", orders.compact(rows -> rows));
    orders.table().updateSchema().addColumn("later", Types.LongType.get()).commit();
    String schemaChange = last("db.orders", orders);

    assertThat(lines(first)).containsExactly("c 1|eu|NULL", "c 2|eu|NULL");
    assertThat(lines(update)).containsExactly("u 2|eu|NULL 2|eu|gift");
    assertThat(lines(delete)).containsExactly("d 1|eu|NULL");
    assertThat(lines(rollback)).containsExactly("c 1|eu|NULL");
    assertThat(lines(compaction)).isEmpty();
    assertThat(get(compaction).get("columns").findValuesAsText("name"))
        .containsExactly("id", "region", "note");
    assertThat(get(update).at("/rows/0/changed")).hasToString("[2]");
    assertThat(get(update).get("counts")).hasToString("{\"c\":0,\"d\":0,\"u\":1}");
    assertThat(get(update).at("/columns/0"))
        .hasToString("{\"name\":\"id\",\"type\":\"long\",\"key\":true,\"masked\":false}");
    assertThat(error(schemaChange)).startsWith("409").contains("it moves no files");
  }

  @Test
  void valuesAreExactTextAndAChangeBeyondACutIsMarked() {
    RowTable table = RowTable.create(lake, "db.values", 2);
    String start = "x".repeat(RowPage.MAX_CELL_CHARACTERS);
    table.append(table.row(Long.MAX_VALUE, null, start + "old"), table.row(1L, "", "null"));
    table.deleteByPosition(
        row -> true, table.row(Long.MAX_VALUE, "null", start + "new"), table.row(1L, null, "null"));

    String page = last("db.values", table);

    assertThat(lines(page))
        .containsExactlyInAnyOrder(
            "u 1||null 1|NULL|null",
            "u 9223372036854775807|NULL|%1$s 9223372036854775807|null|%1$s".formatted(start));
    assertThat(get(page).findValues("changed"))
        .map(Object::toString)
        .containsExactlyInAnyOrder("[1]", "[1,2]");
    assertThat(get(page).findValuesAsText("omitted")).containsExactly("3", "3");
  }

  @Test
  void pagesHoldEveryChangeOnce() {
    RowTable table = RowTable.create(lake, "db.paged", 2);
    table.append(LongStream.range(0, 250).mapToObj(table::row).toList());
    table.rewrite(row -> (Long) row.get(0) < 50 ? null : row.copy("note", "seen"));
    String path = last("db.paged", table);

    List<Long> ids = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = get(path + "?cursor=" + cursor);
      assertThat(page.get("offset").asInt()).isEqualTo(ids.size());
      assertThat(page.get("rows")).hasSizeLessThanOrEqualTo(100);
      assertThat(page.get("counts")).hasToString("{\"c\":0,\"d\":50,\"u\":200}");
      page.get("rows").forEach(row -> ids.add(row.at("/before/0/text").asLong()));
      cursor = page.get("next_cursor").textValue();
    }

    assertThat(ids).containsExactlyInAnyOrderElementsOf(LongStream.range(0, 250).boxed().toList());
    assertThat(error(path + "?cursor=100-9")).startsWith("400").contains("another schema");
  }

  @Test
  void excludedAndMaskedValuesAreInNoAnswerEvenUnderAnEarlierName() {
    RowTable people = RowTable.create(lake, "db.people", 2);
    people.table().updateSchema().renameColumn("note", "comment").commit();
    people.append(people.row(1L, "Narnia", "Lucy"));
    String path = last("db.people", people);
    people.table().updateSchema().renameColumn("comment", "note").commit();

    assertThat(lines(path)).containsExactly("c 1|" + RowMask.of("Lucy", SECRET));
    assertThat(get(path).findValuesAsText("masked")).containsExactly("false", "true");
    assertThat(http.get(path).body()).doesNotContain("Narnia", "Lucy", "region");

    lake.catalog()
        .renameTable(TableIdentifier.parse("db.people"), TableIdentifier.parse("db.folk"));
    awaitEvent("db.folk", "table.baseline");
    RowTable folk = new RowTable(lake.catalog().loadTable(TableIdentifier.parse("db.folk")));
    assertThat(lines(last("db.folk", folk.append(folk.row(2L, "Narnia", "Susan")))))
        .containsExactly("c 2|" + RowMask.of("Susan", SECRET));
  }

  @Test
  void aTableThatIsNotSelectedIsNotRead() throws IOException {
    RowTable table = RowTable.create(lake, "private.pay", 2);
    table.append(table.row(1L));
    Files.delete(dataFile(table));

    assertThat(error(last("private.pay", table)))
        .startsWith("409")
        .contains("rows.tables does not select it");
  }

  @Test
  void aCommitThatIsTooLargeIsRefusedUnreadWithACommandThatNamesItsSnapshots() {
    RowTable table = RowTable.create(lake, "db.large", 2);
    long base = head(table.append(table.row(1L)).table());
    table
        .table()
        .newAppend()
        .appendFile(
            DataFiles.builder(table.table().spec())
                .withPath(table.table().location() + "/data/never-written.parquet")
                .withFormat(FileFormat.PARQUET)
                .withRecordCount(10)
                .withFileSizeInBytes(1L << 30)
                .build())
        .commit();

    assertThat(error(last("db.large", table)))
        .startsWith("409")
        .contains(
            "console.max-data-size allows 64",
            "`snapfeed changes lake.db.large %d %d`".formatted(base, head(table.table())));
  }

  @Test
  void aDamagedOrMissingFileIsNamedWithoutAnyValue() throws IOException {
    RowTable table = RowTable.create(lake, "db.damaged", 2);
    table.append(table.row(1L, "eu", "confidential"));
    String path = last("db.damaged", table);
    Path file = dataFile(table);
    String name = file.getFileName().toString();

    Files.writeString(file, "confidential".repeat(200));
    assertThat(error(path)).startsWith("409").contains(name).doesNotContain("confidential");
    Files.delete(file);
    assertThat(error(path)).startsWith("409").contains(name, "does not exist");
    assertThat(service.err()).doesNotContain("confidential");
  }

  @Test
  void anExpiredSnapshotIsRefusedBeforeAndAfterTheFeedKnows() {
    RowTable table = RowTable.create(lake, "db.expired", 2);
    long base = head(table.append(table.row(1L)).table());
    String path = last("db.expired", table.append(table.row(2L)));
    control("pause", "db.expired");
    http.await(Http.path("lake.db.expired"), it -> it.path("health").asText().equals("paused"));
    table.expire();

    assertThat(error(path)).startsWith("409").contains("snapshot " + base + " has expired");
    control("resume", "db.expired");
    last("db.expired", table);
    assertThat(error(path)).startsWith("409").contains("snapshot " + base + " has expired");
  }

  @Test
  void aBaselineADropAndAnotherTableOfTheNameAreRefused() {
    RowTable table = RowTable.create(lake, "db.gone", 2);
    String path = last("db.gone", table.append(table.row(1L)));
    control("baseline", "db.gone");
    assertThat(error(awaitEvent("db.gone", "table.baseline")))
        .contains("lists all of the table's files");

    lake.catalog().dropTable(TableIdentifier.parse("db.gone"), /* purge= */ false);
    assertThat(error(path)).startsWith("409").contains("dropped or renamed");
    RowTable.create(lake, "db.gone", 2);
    assertThat(error(path)).startsWith("409").contains("another UUID");
    assertThat(error(awaitEvent("db.gone", "table.dropped"))).contains("it drops the table");
  }

  @Test
  void aConsoleWithoutTheCatalogSaysWhatItLacks() {
    RowTable table = RowTable.create(lake, "db.apart", 2);
    String path = last("db.apart", table.append(table.row(1L)));

    try (SyntheticConsole apart =
        new SyntheticConsole(kafka, folder.resolve("apart"), Map.of("rows.tables", "*"))) {
      apart.http.await(path.replace("/rows", ""), event -> true);

      assertThat(Http.error(apart.http.get(path)))
          .startsWith("409")
          .contains("no catalog or location of this instance");
    }
  }

  /** Waits for the table's current version, and returns the path of its last event's rows. */
  private static String last(String name, RowTable table) {
    String path = Http.path("lake." + name);
    http.awaitVersion("lake." + name, table.table());
    return path + "/events/" + http.json(path).at("/state/sequence") + "/rows";
  }

  private static String awaitEvent(String name, String type) {
    String path = Http.path("lake." + name) + "/events";
    JsonNode page = http.await(path, it -> it.findValuesAsText("type").contains(type));
    return page.get("events")
        .valueStream()
        .filter(event -> event.get("type").asText().equals(type))
        .map(event -> path + "/" + event.get("sequence") + "/rows")
        .findFirst()
        .orElseThrow();
  }

  private static void control(String action, String name) {
    assertThat(http.post("/control/" + action, "{\"table\": \"lake." + name + "\"}").statusCode())
        .isEqualTo(202);
  }

  private static Path dataFile(RowTable table) {
    return Path.of(table.tasks().get(0).file().location().replaceFirst("^file:", ""));
  }

  private static JsonNode get(String request) {
    JsonNode answer = http.json(request);
    document.check(request, answer);
    return answer;
  }

  private static String error(String request) {
    return Http.error(http.get(request));
  }

  /** Such as {@code u 2|eu|NULL 2|eu|gift}. */
  private static List<String> lines(String request) {
    return get(request)
        .get("rows")
        .valueStream()
        .map(row -> row.get("op").asText() + cells(row.get("before")) + cells(row.get("after")))
        .toList();
  }

  private static String cells(JsonNode row) {
    List<String> texts =
        row.valueStream()
            .map(cell -> cell.isNull() ? "NULL" : cell.get("text").textValue())
            .toList();
    return row.isNull() ? "" : " " + String.join("|", texts);
  }
}
