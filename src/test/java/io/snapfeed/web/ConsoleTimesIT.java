package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.Change;
import io.snapfeed.event.Ref;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.SyntheticTable;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** Times, gaps and long lineages in the console, over logs with exact times. */
class ConsoleTimesIT extends InBrowser {
  /** Berlin's clocks went back from 03:00 to 02:00 at this instant. */
  private static final long CLOCK_CHANGE = Instant.parse("2025-10-26T01:00:00Z").getEpochSecond();

  private static final long NOON = Instant.parse("2025-07-01T10:00:00Z").getEpochSecond();
  private static final String TIME = "input[aria-label='Point: time']";

  private static EventsTopic log;
  private static SyntheticConsole console;

  @BeforeAll
  static void start() {
    KafkaAccess kafka = TestKafka.newFeed();
    log = new EventsTopic(kafka, 1);
    console = new SyntheticConsole(kafka, folder.resolve("console"));
    publish(
        new SyntheticTable("torn")
            .at(NOON - 60)
            .discover()
            .at(NOON)
            .commit(1, "+a")
            .at(NOON + 7200)
            .gap(NOON, 2L)
            .at(NOON + 3600)
            .commit(3, "+b")
            .at(NOON + 7200)
            .unseen(3L, 4, "+c")
            .baseline(4)
            .unseen(null, 9, "+old")
            .tag("old", 9L));
  }

  @AfterAll
  static void stop() {
    console.close();
    log.close();
  }

  @Test
  void aTimeInTheRepeatedHourStaysTheSameInstant() {
    publish(
        new SyntheticTable("night")
            .at(CLOCK_CHANGE - 7200)
            .discover()
            .at(CLOCK_CHANGE - 1800)
            .commit(1, "+a")
            .at(CLOCK_CHANGE + 1800)
            .commit(2, "+b"));
    open("night", "history");
    browser.awaitText(ROWS, "2025-10-26 02:30:00 +02:00", "2025-10-26 02:30:00 +01:00");

    for (var typed :
        Map.of("2025-10-26 02:30:00 +01:00", "2", "2025-10-26 02:30", "1").entrySet()) {
      open("night", "files");
      browser.choose("select[data-key=kind]", "At a time");
      browser.type(TIME, typed.getKey(), Keys.ENTER);
      browser.eventually(
          () -> assertThat(browser.texts(".position .copy")).containsExactly(typed.getValue()));
      String address = browser.url();

      browser.open(address);
      browser.click("form button", "Show files");
      browser.eventually(
          () -> assertThat(browser.texts(".position .copy")).containsExactly(typed.getValue()));
      assertThat(browser.url()).isEqualTo(address);
    }
  }

  @Test
  void whatIsNoTimeIsRefusedInTheForm() {
    open("torn", "files?time=2025-07-01T10:00:00Z");
    String address = browser.url();
    for (String text : List.of("yesterday", "2025-02-30 12:00:00", "2025-07-01 25:00")) {
      browser.type(TIME, text, Keys.ENTER);

      assertThat(browser.find(TIME).getDomProperty("validationMessage"))
          .contains("2026-03-01 12:00:00");
      assertThat(browser.url()).isEqualTo(address);
    }
  }

  @Test
  void aTimeInsideAGapOffersTheNearestPointsInThePagesZone() throws IOException {
    open("torn", "files?time=2025-07-01T10:30:00Z");
    browser.awaitText(
        "[role=alert]", "inside a gap", "(2025-07-01 12:00:00)", "(2025-07-01 14:00:00)");
    browser.screenshot("gap");
    browser.click(".nearest a", "2025-07-01 14:00:00");
    browser.awaitText(".summary", "Files 3");

    open("torn", "diff?from_sequence=2&to_time=2025-07-01T10:30:00Z");
    browser.click(".nearest a", "2025-07-01 14:00:00");
    browser.awaitText(".summary", "Files +2");
    assertThat(browser.url()).contains("from_sequence=2").doesNotContain("to_time");
  }

  @Test
  void aSnapshotsFilesAreOfferedWhereverTheLogHasThemAndOtherwiseTheReasonIs() {
    open("torn", "lineage");
    browser.click(".graph a.row-link", "2025-07-01 13:00:00");
    browser.click("dialog a", "Files at this snapshot");
    browser.awaitText(".summary", "State at 3", "Files 2");

    open("torn", "lineage");
    browser.awaitText(".refs", "old Files not in the log");
    browser.click(".graph .ref", "old");
    browser.awaitText("dialog .notice", "cannot be shown", "no complete list of the files");
    assertThat(browser.text("dialog a")).doesNotContain("Files at this snapshot", "Compare");
  }

  @Test
  void aRangeWithoutSnapshotsShowsTheTotalsThatHeldUnlessAGapHidesThem() throws IOException {
    open("torn", "history?from=2025-08-01T00:00:00Z&to=2025-08-02T00:00:00Z");
    browser.awaitText(".note", "totals that held then, which date from 2025-07-01 14:00:00");
    assertThat(browser.texts(".chart strong").get(2)).isEqualTo("3");
    browser.screenshot("empty-range");

    open("torn", "history?range=1h");
    browser.awaitText(".note", "totals that held then");

    open("torn", "history?from=2025-07-01T10:10:00Z&to=2025-07-01T10:20:00Z");
    browser.awaitText(".note", "ends inside a gap");
    assertThat(browser.texts(".chart strong")).containsOnly("–");
  }

  @Test
  void totalsAreNotSaidToHoldAfterADropOrAmongAGapsSurvivorsOrUnwatched() {
    publish(
        new SyntheticTable("ended")
            .at(NOON)
            .discover()
            .commit(1, "+a")
            .commit(Ref.branch("dev"), 1L, 2, "+b")
            .at(NOON + 7200)
            .drop());
    publish(
        new SyntheticTable("left")
            .at(NOON)
            .discover()
            .commit(1, "+a")
            .at(NOON + 7200)
            .gap(NOON)
            .at(NOON + 60)
            .commit(2, "+b")
            .commit(3, "+c")
            .at(NOON + 7200)
            .baseline(3)
            .unwatch());
    String noonish = "from=2025-07-01T10:30:00Z&to=2025-07-01T11:00:00Z";

    open("ended", "history?ref=dev&" + noonish);
    browser.awaitText(".note", "totals that held then", "it may have been gone already");
    for (List<String> asked :
        List.of(
            List.of("ended", "ref=dev&range=1h", "no snapshot at which dev stood"),
            List.of("left", noonish, "inside a gap"),
            List.of("left", "range=1h", "stopped watching"))) {
      open(asked.get(0), "history?" + asked.get(1));
      browser.awaitText(".note", asked.get(2));
      assertThat(browser.texts(".chart strong")).containsOnly("–");
    }
    assertThat(console.get("left", "/totals").get("doubt").asText()).isEqualTo("unwatched");
    assertThat(
            console
                .get("ended", "/totals?ref=dev&time=" + NOON * 1000)
                .at("/point/totals/data_files")
                .asInt())
        .isEqualTo(2);
  }

  @Test
  void aPointUnderAFormerNameCanBeSearchedAndDownloaded() throws IOException {
    SyntheticTable before =
        new SyntheticTable("before")
            .lag(1)
            .at(NOON)
            .discover()
            .at(NOON + 600)
            .commit(1, "+one", "+two");
    SyntheticTable after =
        new SyntheticTable("after").at(NOON + 901).takeUp(before.at(NOON + 900).leave());
    publish(before);
    publish(after);

    open("after", "diff?from_time=2025-07-01T10:05:00Z");
    browser.type("main input[name=search]", "two");
    browser.awaitText("main h2", "Files 1 of 2");
    assertThat(Files.readAllLines(browser.downloadCsv("Files"))).hasSize(1 + 1);
  }

  @Test
  void aChartOfOnePointSpansMinutes() {
    open("torn", "history?to=2025-07-01T10:00:00Z");
    browser.awaitText(".note", "1 snapshot of main");

    browser.eventually(
        () ->
            assertThat(browser.find(".plot").getDomAttribute("aria-description"))
                .isEqualTo("From 2025-07-01 11:59:00 to 2025-07-01 12:01:00"));
  }

  @Test
  void branchesKeepTheirNamesAndColoursOnOlderPagesOfTheLineage() throws IOException {
    SyntheticTable table = new SyntheticTable("forked").at(NOON).discover().commit(1, "+a");
    // Main later takes this snapshot over, which only the newest page can tell.
    table.commit(Ref.branch("draft"), 1L, 2, "+b").tag("draft", null).moveMain(Change.APPEND, 2);
    table.commit(Ref.branch("beta"), 1L, 3, "+c").commit(Ref.branch("alpha"), 1L, 4, "+d");
    IntStream.range(10, 320).forEach(id -> table.commit(id, "+" + id));
    table.commit(Ref.branch("alpha"), 4L, 5, "+e").commit(Ref.branch("beta"), 3L, 6, "+f");
    publish(table);
    open("forked", "lineage");
    browser.awaitText(".graph tr", "6 beta", "5 alpha", "319 main");
    List<String> newest = nodeTones();

    browser.click(".pager a", "Older");
    browser.awaitText(".graph tr", "4 on alpha", "3 on beta", "on main");
    browser.screenshot("lineage-older");
    List<String> older = nodeTones();

    assertThat(newest.subList(0, 3)).containsExactly("violet", "green", "blue");
    assertThat(older.subList(older.size() - 4, older.size()))
        .containsExactly("green", "violet", "blue", "blue");
    assertThat(browser.text(".legend")).contains("main", "alpha", "beta").doesNotContain("draft");
  }

  private static List<String> nodeTones() {
    return browser.strings(
        "return [...document.querySelectorAll('circle.node')].map(node => node.classList[1])");
  }

  private static void publish(SyntheticTable table) {
    log.commit(table.take());
    console.await(table.table(), table.end().sequence());
  }

  private static void open(String table, String tab) {
    browser.open(console.http.page(table, tab));
  }
}
