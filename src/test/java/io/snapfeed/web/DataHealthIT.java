package io.snapfeed.web;

import static io.snapfeed.web.Http.path;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The health of tables' data after real commits, from a feed without views and from a console of
 * its own that has them.
 */
class DataHealthIT {
  private static final String ORDERS = "lake.db.orders";
  private static final String ROWS = "main tbody tr";

  @TempDir static Path folder;
  private static Lake lake;
  private static LiveConsole feed;
  private static SyntheticConsole console;
  private static Browser browser;
  private static long overwrittenAtMs;

  @BeforeAll
  static void start() {
    browser = new Browser(folder.resolve("browser"));
    KafkaAccess kafka = TestKafka.newFeed();
    lake = Lake.onDisk(folder);
    lake.create("db.empty", 2);
    Table clicks = lake.create("db.clicks", 2);
    List<DataFile> files = Lake.append(clicks, "a", "b", "c", "d", "e");
    Table orders = lake.create("db.orders", 2);
    Lake.append(orders, "eu", "eu", "eu", "us");
    long first = orders.currentSnapshot().snapshotId();
    feed =
        new LiveConsole(
            kafka,
            lake,
            folder.resolve("feed"),
            "views.enabled=false",
            "alert.big-loss.max-removed=50%");
    console = new SyntheticConsole(kafka, folder.resolve("console"));
    awaitFigures(feed.http, ORDERS, orders);

    Transaction overwrite = orders.newTransaction();
    overwrite.newDelete().deleteFromRowFilter(Expressions.equal("region", "eu")).commit();
    overwrite.newAppend().appendFile(Lake.dataFile(orders, "eu")).commit();
    overwrite.commitTransaction();
    overwrittenAtMs =
        awaitFigures(feed.http, ORDERS, orders).at("/data_health/data_changed_at_ms").asLong();
    assertThat(overwrittenAtMs).isGreaterThanOrEqualTo(orders.currentSnapshot().timestampMillis());
    orders.expireSnapshots().expireSnapshotId(first).cleanExpiredFiles(false).commit();
    clicks
        .newRowDelta()
        .addRows(Lake.dataFile(clicks, "a"))
        .addRows(Lake.dataFile(clicks, "b"))
        .addDeletes(Lake.deletesOf(clicks, files.get(0)))
        .commit();
    for (Http http : List.of(feed.http, console.http)) {
      for (String name : List.of("db.empty", "db.clicks", "db.orders")) {
        awaitFigures(http, "lake." + name, lake.catalog().loadTable(TableIdentifier.parse(name)));
      }
    }
    console.http.awaitVersion(ORDERS, orders);
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable part : new AutoCloseable[] {browser, console, feed, lake}) {
      if (part != null) {
        part.close();
      }
    }
  }

  @AfterEach
  void noScriptFailed() {
    browser.open("about:blank");
    browser.resize(1360, 900);
    assertThat(browser.errors()).allMatch(error -> error.contains("Failed to load resource"));
  }

  @Test
  void anOverwriteOfTwoSnapshotsIsOneChangeAndAnExpiryIsNone() {
    JsonNode table = console.get(ORDERS, "");
    JsonNode health = table.get("data_health");

    assertThat(table.at("/state/last_commit/change").asText()).isEqualTo("append");
    assertThat(health.at("/last_data_change/changes")).hasToString("[\"delete\",\"append\"]");
    assertThat(health.at("/last_data_change/counts/added/records").asInt()).isEqualTo(10);
    assertThat(health.at("/last_data_change/counts/removed/records").asInt()).isEqualTo(30);
    assertThat(health.at("/last_data_change/removed_share").asDouble()).isEqualTo(0.75);
    assertThat(health.get("data_changed_at_ms").asLong()).isEqualTo(overwrittenAtMs);
    assertThat(health.get("sequence").asLong())
        .isGreaterThan(health.at("/last_data_change/sequence").asLong());
    assertThat(health.get("small_files").asInt()).isEqualTo(2);
    assertThat(health.at("/alerts/0/state").asText()).isEqualTo("firing");
    assertThat(health.get("behind")).hasToString("false");
    assertThat(feed.http.json("/api/tables?search=orders").at("/tables/0/data_health"))
        .isEqualTo(health);
  }

  @ParameterizedTest
  @CsvSource({
    "data_changed, clicks orders empty",
    "added_records, clicks orders empty",
    "removed_records, orders clicks empty",
    "removed_share, orders clicks empty",
    "small_files, clicks orders empty",
    "delete_files_per_data_file, clicks orders empty",
    "alerts, orders clicks empty"
  })
  void theListIsSortedAndPagedByEachFigure(String sort, String expected) {
    ApiDocument document = new ApiDocument(feed.http.json("/api/openapi.json"));
    List<String> names = new ArrayList<>();
    for (String cursor = ""; cursor != null; ) {
      JsonNode page = feed.http.json("/api/tables?limit=1&sort=" + sort + "&cursor=" + cursor);
      document.check("/api/tables", page);
      names.add(page.at("/tables/0/table").asText().replace("lake.db.", ""));
      cursor = page.get("next_cursor").textValue();
    }

    assertThat(String.join(" ", names)).isEqualTo(expected);
  }

  @Test
  void theConsoleListsAndSortsTheFiguresOnWideAndNarrowScreens() throws IOException {
    browser.open(console.http.url());
    browser.awaitText(
        ROWS, "big-loss", "overwrite +10 −30 75% 2 0", "+20 0 −2 by deletes 4% 7 0.14");
    browser.click("th a", "Share removed");
    browser.eventually(() -> assertThat(browser.texts(ROWS).get(0)).contains(ORDERS));
    browser.screenshot("health-list");

    for (int width : new int[] {1360, 1201, 390}) {
      browser.resize(width, 900);
      assertThat(
              browser.strings(
                  "const frame = document.querySelector('.scroll'); return [frame.scrollWidth -"
                      + " frame.clientWidth]"))
          .as("What is cut off at a width of %s", width)
          .containsExactly("0");
    }
    browser.click("th a", "Small files");
    browser.eventually(() -> assertThat(browser.texts(ROWS).get(0)).contains("clicks"));
    browser.screenshot("health-list-narrow");
  }

  @Test
  void aTablesPageShowsItsFiguresAndAlertsWithOrWithoutViews() throws IOException {
    for (Http http : List.of(feed.http, console.http)) {
      browser.open(http.url() + "/#/table/" + ORDERS + "/history");
      browser.awaitText(".data-health", "overwrite", "Rows removed −30", "Share removed 75%");
      browser.awaitText(
          ".notice.red", "The alert big-loss has been firing since", "removed too much");
    }
    browser.awaitText(ROWS, "expiry");
    browser.screenshot("health-table");
  }

  @Test
  void figuresThatAreNoLongerKeptUpAreMarkedAndMissingOnesAreNoFault() throws IOException {
    KafkaAccess kafka = TestKafka.newFeed();
    Path data = folder.resolve("other-feed");
    try (Lake other = Lake.onDisk(Files.createDirectory(folder.resolve("other")))) {
      Table table = other.create("db.orders", 2);
      Lake.append(table, "eu");
      try (LiveConsole off = new LiveConsole(kafka, other, data, "triggers.enabled=false")) {
        off.http.awaitVersion(ORDERS, table);
        JsonNode page = off.http.await("/api/tables", answer -> answer.get("notices").isEmpty());
        assertThat(page.at("/tables/0/data_health").isNull()).isTrue();
        browser.open(off.http.url());
        browser.awaitText("main table", "Last commit", "append");
      }
      try (LiveConsole on = new LiveConsole(kafka, other, data, "views.enabled=false")) {
        Lake.append(table, "eu");
        awaitFigures(on.http, ORDERS, table);
      }
      try (LiveConsole off =
          new LiveConsole(kafka, other, data, "views.enabled=false", "triggers.enabled=false")) {
        Lake.append(table, "eu");
        off.http.await(path(ORDERS), answer -> answer.at("/data_health/behind").asBoolean());
        browser.open(off.http.url());
        browser.awaitText(ROWS + ".outdated", "figures behind");
        browser.click("a.row-link", ORDERS);
        browser.awaitText(".data-health.outdated", "figures behind");
      }
    }
  }

  /** Each answer is the time in seconds, the figures' sequence and the published one. */
  @ParameterizedTest
  @CsvSource({
    "0 1 1; 2 1 2; 4 2 2; 60 2 3, false false false false",
    "0 1 1; 2 1 2; 4 2 3; 6 3 4; 8 4 5, false false false false false",
    "0 1 1; 2 1 2; 4 1 3; 8 1 4; 10 4 4, false false false true false",
    "0 1 2; 2 2 3, true false"
  })
  void theMomentThatACommitTakesIsNotMarked(String answers, String outdated) {
    browser.open(feed.http.url());

    assertThat(
            browser.strings(
                """
                return import('./console/health.js').then(({ outdatedMarker }) => {
                  const mark = outdatedMarker();
                  return arguments[0].split('; ').map((answer) => {
                    const [seconds, sequence, published] = answer.split(' ').map(Number);
                    const health = { table: 't', sequence, published_sequence: published, behind: published > sequence };
                    return mark(health, seconds * 1000).outdated;
                  });
                });
                """,
                answers))
        .containsExactly(outdated.split(" ", -1));
  }

  /** Waits until the figures account for the table's current metadata version. */
  private static JsonNode awaitFigures(Http http, String name, Table table) {
    return http.await(
        path(name),
        answer ->
            answer.at("/status/metadata_location").asText().equals(Lake.metadataLocation(table))
                && answer.at("/status/state").asText().equals("ok")
                && answer.at("/data_health/sequence").equals(answer.at("/status/sequence")));
  }
}
