package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.demo.DemoLake;
import io.snapfeed.iceberg.storage.LocalFileIO;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;
import org.openqa.selenium.WebElement;

/**
 * The console in a real browser, against the running demo and tables that the test adds to its
 * lake.
 */
class ConsoleIT {
  private static final String STORY = "demo.test.story";
  private static final String ROWS = "main .card tbody tr";

  @TempDir static Path folder;
  private static Browser browser;
  private static Snapfeed demo;
  private static Http http;
  private static JdbcCatalog lake;
  private static ConsoleLake story;

  @BeforeAll
  static void start() {
    browser = new Browser(folder.resolve("browser"));
    demo =
        Snapfeed.start(
            folder,
            "demo",
            "--data-dir",
            folder.resolve("data"),
            "--set",
            ConsoleLake.JOB_LINK,
            "--set",
            "rows.tables=demo.shop.orders,demo.test.rows",
            "--set",
            "discovery.interval=300ms");
    http = Http.of(demo);
    http.await(
        "/api/tables",
        page -> page.findValues("last_commit").stream().anyMatch(JsonNode::isObject));
    Map<String, String> catalog = new HashMap<>(DemoLake.onDisk(folder.resolve("data/lake")));
    catalog.put("io-impl", LocalFileIO.class.getName());
    lake = (JdbcCatalog) CatalogUtil.buildIcebergCatalog("demo", catalog, null);
    story = ConsoleLake.write(create("story"));
    http.awaitVersion(STORY, story.table());
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable part : new AutoCloseable[] {browser, demo, lake}) {
      if (part != null) {
        part.close();
      }
    }
  }

  @BeforeEach
  void forgetEarlierPages() {
    browser.open("about:blank");
    browser.errors();
    browser.colorScheme("light");
    browser.resize(1360, 900);
  }

  @AfterEach
  void noScriptFailedAndNothingWasLoadedFromElsewhere() {
    browser.assertNoScriptFailed();
    assertThat(
            browser.strings(
                "return performance.getEntriesByType('resource').map(entry => entry.name)"))
        .isNotEmpty()
        .allMatch(url -> url.matches("http://([^/]*@)?127.0.0.1:.*"));
  }

  @Test
  void theDemosTablesAreListedAndOneIsOpenedByKeyboard() throws IOException {
    browser.open(http.url());
    browser.awaitText(ROWS, STORY, "healthy", "ago");
    browser.screenshot("tables");

    browser.press("/", "TEST stor");
    browser.eventually(
        () ->
            assertThat(browser.texts(ROWS))
                .singleElement()
                .asString()
                .contains(STORY, "125", "1,240", "KiB"));
    assertThat(browser.url()).endsWith("#/?search=TEST+stor");
    browser.press(Keys.ARROW_DOWN, Keys.ENTER);
    browser.awaitText(ROWS, "expiry");
    browser.press("j", "j", Keys.ENTER);
    browser.awaitText("dialog[open]", Long.toString(story.head()), "position deletes");
    browser.press(Keys.ESCAPE);
    browser.eventually(() -> assertThat(browser.url()).endsWith("/history"));
    assertThat(browser.strings("return [document.activeElement.closest('tr').innerText]").get(0))
        .contains(Long.toString(story.head()));
  }

  @Test
  void backRestoresTheSearchWhileItsBoxHasTheFocus() {
    browser.open(http.url() + "/#/?search=story");
    browser.click("th a", "Health");
    browser.type("#search", "orders");
    browser.awaitText(ROWS, "demo.shop.orders");

    browser.back();
    browser.eventually(
        () -> assertThat(browser.texts(ROWS)).singleElement().asString().contains(STORY));
    assertThat(browser.valueOf("#search")).isEqualTo("story");
  }

  @Test
  void aTableOfTheDemoUpdatesByItself() throws IOException {
    String busiest = http.json("/api/tables?search=orders").at("/tables/0/table").asText();
    open(busiest, "history");
    browser.awaitText(".note", "delete files hide still count");
    String before = browser.text(".note");
    browser.eventually(() -> assertThat(browser.text(".note")).isNotEqualTo(before));

    assertThat(browser.texts(".chart .label"))
        .containsExactly("Total size", "Records", "Files", "Schema version");
    assertThat(browser.texts(".chart canvas")).hasSize(4);
    browser.screenshot("demo-history");
    browser.colorScheme("dark");
    open(busiest, "lineage");
    browser.awaitText(".graph .ref", "main");
    browser.screenshot("demo-lineage-dark");
  }

  @Test
  void theHistoryShowsWhatIcebergNoLongerDoes() throws IOException {
    open(STORY, "history");
    browser.awaitText(ROWS, "rollback");
    browser.screenshot("history");

    assertThat(browser.texts(".chart strong").subList(1, 4)).containsExactly("1,240", "125", "v1");
    assertThat(browser.text(".note")).startsWith("6 snapshots of main");
    assertThat(browser.texts(ROWS))
        .anyMatch(row -> row.contains(story.expired() + " expired"))
        .anyMatch(row -> row.contains(story.rolledBack() + " rolled back 123 −1 1,230 −10"))
        .anyMatch(row -> row.contains(story.staged() + " staged"))
        .anyMatch(
            row -> row.contains("Schema: note renamed to remark, amount added metadata only"));
    assertThat(browser.find("a.external").getDomAttribute("href"))
        .isEqualTo("http://localhost/history/app%201%2F2");

    browser.click("a.mark", "schema v1");
    browser.awaitText(
        "dialog .column-changes", "remark renamed note string remark string", "amount added");
    browser.awaitText("dialog", "region=asia +120");
    browser.eventually(() -> assertThat(browser.texts("dialog .files tbody tr")).hasSize(100));
    browser.screenshot("event");
    browser.click("dialog button", "Show more files");
    browser.eventually(() -> assertThat(browser.texts("dialog .files tbody tr")).hasSize(120));

    browser.open(browser.url());
    browser.awaitText("dialog[open]", "Schema v0 to v1");
  }

  @Test
  void aBranchAndATimeRangeNarrowTheHistory() {
    open(STORY, "history");
    browser.find("select[aria-label=Branch]").sendKeys("audit");
    browser.awaitText(".note", "2 snapshots of audit");
    assertThat(browser.text(ROWS))
        .contains(Long.toString(story.onBranch()))
        .doesNotContain(Long.toString(story.head()));

    open(STORY, "history");
    WebElement plot = browser.find(".u-over");
    int half = plot.getRect().width / 2;
    browser
        .act()
        .moveToElement(plot, 2 - half, 0)
        .clickAndHold()
        .moveToElement(plot, half / 4, 0)
        .release()
        .perform();
    browser.eventually(() -> assertThat(browser.url()).contains("from=", "to="));
    browser.eventually(
        () ->
            assertThat(browser.text(ROWS))
                .isNotEmpty()
                .doesNotContain(Long.toString(story.head())));

    open(STORY, "history?to=2001-01-01T00:00:00Z");
    browser.awaitText(".empty", "No events here");
    browser.click(".segments a", "24h");
    browser.awaitText(".note", "6 snapshots of main");
    browser.act().moveToElement(browser.find(".u-over"), half - 1, 0).click().perform();
    browser.awaitText("dialog[open]", Long.toString(story.head()));
  }

  @Test
  void aClickCopiesASnapshotsId() {
    open(STORY, "history");
    browser.click("button.copy", Long.toString(story.staged()));
    browser.awaitText("#toast", "Copied");
    browser.click("nav a", "Tables");
    browser.find("#search").sendKeys(Keys.chord(Keys.CONTROL, "v"));

    browser.awaitText(".empty", "No table matches");
    assertThat(browser.find("#search").getDomProperty("value"))
        .isEqualTo(Long.toString(story.staged()));
  }

  @Test
  void theLineageShowsRefsStagedAndRolledBackSnapshotsAndGaps() throws IOException {
    ConsoleLake torn = ConsoleLake.write(create("torn"));
    ConsoleLake.tearAGap(http, "demo.test.torn", torn.table());
    torn.table().updateProperties().remove("write.metadata.delete-after-commit.enabled").commit();
    IntStream.range(0, 8).forEach(commit -> Lake.append(torn.table(), "eu"));
    open("demo.test.torn", "lineage");
    browser.awaitText(
        ".graph tr",
        ConsoleLake.head(torn.table()) + " main",
        torn.onBranch() + " audit",
        torn.tagged() + " v1",
        torn.staged() + " staged",
        torn.rolledBack() + " rolled back");
    browser.screenshot("lineage");

    assertThat(browser.text(".refs")).contains("kept for 30 d", "at least 3 snapshots");
    assertThat(browser.texts(".graph tr.gap")).hasSize(1);
    assertThat(
            Set.copyOf(
                browser.strings(
                    "return [...document.querySelectorAll('circle.node')].map(node =>"
                        + " node.getAttribute('cx'))")))
        .hasSize(4);
    int folded = browser.texts("circle.node").size();
    browser.click(".graph button", "more appends");
    assertThat(browser.texts("circle.node")).hasSizeGreaterThan(folded);
  }

  @Test
  void timeTravelAndComparisonCanBeDownloaded() throws IOException {
    open(STORY, "files");
    browser.awaitText(".summary", Long.toString(story.head()), "125");
    browser.find("select[data-key=kind]").sendKeys("Snapshot");
    browser.find("input[data-key=snapshot]").sendKeys(" " + story.expired() + "  ", Keys.ENTER);
    browser.awaitText(".summary", story.expired() + " ", "Files 2 Records 20");
    assertThat(browser.text(".restore .copy"))
        .isEqualTo("snapfeed restore %s --snapshot=%d --to=./restored", STORY, story.expired());
    browser.screenshot("time-travel");

    open(STORY, "diff?from_ref=v1");
    browser.awaitText("main", "remark renamed", "region=asia +120", "Files +121");
    browser.screenshot("compare");
    assertThat(Files.readAllLines(browser.downloadCsv("Files"))).hasSize(1 + 121);

    open(STORY, "files?time=2001-01-01T00:00:00Z");
    browser.awaitText("[role=alert]", "Cannot", STORY);
  }

  @Test
  void markupInANameAPropertyAPathAndASummaryStaysText() throws IOException {
    String name = "<b onclick=alert(1)>a/b?#%";
    Table table = create(name);
    Lake.append(table, "eu");
    browser.open(http.url() + "/#/?search=onclick");
    browser.click("a.row-link", name);
    showsAsText("h1", name);
    browser.awaitText(ROWS, Long.toString(ConsoleLake.head(table)));
    browser.click("a", "Time travel");
    showsAsText(".restore", "snapfeed restore 'demo.test." + name + "' --ref=main --sequence=");

    open(STORY, "history");
    showsAsText(ROWS, "comment = " + ConsoleLake.MARKUP);
    browser.click("td.by .engine", "spark");
    showsAsText("dialog .path", ConsoleLake.MARKUP + ".parquet");
    showsAsText("dialog .key-values", "note " + ConsoleLake.MARKUP);
    open(STORY, "metadata");
    showsAsText(".key-values", "comment " + ConsoleLake.MARKUP);
    showsAsText(".schema", ConsoleLake.MARKUP);
    browser.screenshot("metadata");
    open(STORY, "files?ref=v1");
    showsAsText(".path", ConsoleLake.MARKUP + ".parquet");
    open(ConsoleLake.MARKUP, "history");
    showsAsText("[role=alert]", "The feed knows no table " + ConsoleLake.MARKUP);
  }

  @Test
  void aNarrowWindowNeedsNoScrollingSideways() throws IOException {
    browser.resize(400, 800);
    open(STORY, "history");
    browser.awaitText(ROWS, "rollback");
    browser.screenshot("narrow");

    assertThat(browser.strings("return [document.documentElement.scrollWidth <= innerWidth]"))
        .containsExactly("true");
  }

  @Test
  void anEventsChangedRowsAreMarkedAndStayText() throws IOException {
    RowTable table =
        new RowTable(lake.createTable(TableIdentifier.of("test", "rows"), RowTable.ORDERS));
    table.append(LongStream.range(10, 130).mapToObj(id -> table.row(id, "eu")).toList());
    table.append(
        table.row(1L, "eu"), table.row(2L, "", "gone"), table.row(Long.MAX_VALUE, "us", "x"));
    table.deleteByPosition(
        row -> !row.get(1).equals("eu") || row.get(0).equals(1L),
        table.row(1L, "eu", "null"),
        table.row(3L, "a\tb" + Character.toString(0x202E), "long ".repeat(300)),
        table.row(Long.MAX_VALUE, "apac", ConsoleLake.MARKUP));
    http.awaitVersion("demo.test.rows", table.table());

    open("demo.test.rows", "history");
    browser.click("a.row-link", "");
    browser.click("dialog[open] a", "Changed rows");
    browser.awaitText("main .card header", "4 changed rows", "1 created", "2 updated", "1 deleted");
    browser.screenshot("rows");

    assertThat(browser.texts("dialog[open]")).isEmpty();
    assertThat(browser.texts(".changed-rows del")).containsExactlyInAnyOrder("NULL", "us", "x");
    assertThat(browser.texts(".changed-rows ins .text"))
        .containsExactlyInAnyOrder("null", "apac", ConsoleLake.MARKUP);
    assertThat(browser.texts(".changed-rows tr.red .text")).containsExactly("", "gone");
    assertThat(browser.text(".changed-rows"))
        .contains("9223372036854775807", "cut: 500 more characters", "202e");
    showsAsText(".changed-rows", ConsoleLake.MARKUP);

    browser.colorScheme("dark");
    browser.resize(390, 800);
    browser.screenshot("rows-narrow-dark");
    assertThat(browser.strings("return [document.documentElement.scrollWidth <= innerWidth]"))
        .containsExactly("true");

    open("demo.test.rows", "rows?sequence=2");
    browser.awaitText("main h2", "Changes 1 to 100 of 120");
    browser.click(".pager a", "Next page");
    browser.awaitText("main h2", "Changes 101 to 120 of 120");
    assertThat(browser.texts(ROWS)).hasSize(20);

    open(STORY, "rows?sequence=2");
    browser.awaitText("main .notice", "rows.tables does not select it");
  }

  @Test
  void withATokenItExplainsAnEmptyFeedAndALostServer() throws IOException {
    String kafka = demo.awaitOutput("Kafka: +(\\S+)").group(1);
    try (Snapfeed apart =
        Snapfeed.start(
            folder,
            "console",
            "--kafka",
            kafka,
            "--set",
            "topic.prefix=unused",
            "--set",
            "http.token=open-sesame")) {
      browser.open(Http.of(apart).url().replace("//", "//anyone:open-sesame@"));
      browser.awaitText("main", "No tables yet", "The views wait for the topic unused.events");
      browser.screenshot("empty");
    }
    browser.awaitText("body", "Reconnecting", "The service cannot be reached");
  }

  private static Table create(String name) {
    return lake.createTable(
        TableIdentifier.of("test", name),
        Lake.SCHEMA,
        Lake.BY_REGION,
        Map.of("format-version", "2"));
  }

  private static void open(String table, String tab) {
    browser.open(http.page(table, tab));
  }

  private static void showsAsText(String selector, String text) {
    browser.eventually(
        () ->
            assertThat(
                    String.join(
                            "\n",
                            browser.strings(
                                "return [...document.querySelectorAll(arguments[0])].map(e =>"
                                    + " e.textContent)",
                                selector))
                        .replace(" ", ""))
                .contains(text.replace(" ", "")));
    assertThat(browser.texts("main img, main b")).isEmpty();
    assertThat(browser.title()).endsWith("snapfeed");
  }
}
