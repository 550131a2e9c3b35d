package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.SyntheticTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What the console says of the times when the feed was not there: before its start, stopped or
 * frozen.
 */
class ConsoleAbsenceIT extends InBrowser {
  private static final String TABLE = "lake.db.orders";

  private final KafkaAccess kafka = TestKafka.newFeed();
  @TempDir private Path own;

  @Test
  void refsFromBeforeTheStartAreFirstSeenAndHaveTotalsOrTheReason() throws IOException {
    try (Lake lake = Lake.onDisk(own)) {
      Table table = lake.create("db.orders", 2);
      Lake.append(table, "eu");
      String made = shown(table.currentSnapshot().timestampMillis());
      table.manageSnapshots().createBranch("behind", ConsoleLake.head(table)).commit();
      Lake.append(table, "eu", "us");
      table.manageSnapshots().createBranch("level", ConsoleLake.head(table)).commit();

      try (LiveConsole console =
          new LiveConsole(kafka, lake, own.resolve("data"), "start=current")) {
        console.http.awaitVersion(TABLE, table);
        table.manageSnapshots().createTag("later", ConsoleLake.head(table)).commit();
        console.http.awaitVersion(TABLE, table);
        String seen =
            shown(console.http.json(Http.path(TABLE) + "/events/1").get("observed_at_ms").asLong());
        browser.open(console.http.page(TABLE, "history"));
        browser.awaitText(ROWS, "later");
        browser.screenshot("first-seen");
        assertThat(browser.texts(ROWS))
            .filteredOn(row -> row.contains("Created"))
            .singleElement()
            .asString()
            .contains("later");
        assertThat(browser.texts(ROWS))
            .filteredOn(row -> row.startsWith("by ") && row.contains("First seen " + seen))
            .hasSize(4)
            .anyMatch(row -> row.contains("baseline"))
            .anyMatch(row -> row.contains("behind") && row.contains("snapshot made " + made));
        browser.click(ROWS + " .ref", "behind");
        browser.awaitText("dialog .facts", "First seen " + seen, "Snapshot made " + made);

        browser.open(console.http.page(TABLE, "history?ref=level"));
        browser.awaitText(".note", "1 snapshot of level");
        assertThat(browser.texts(".chart strong").get(2)).isEqualTo("3");
        browser.choose("select[aria-label=Branch]", "behind");
        browser.awaitText(".notice", "no totals for behind", "follow=main,behind");
      }

      try (LiveConsole console =
          new LiveConsole(kafka, lake, own.resolve("data"), "follow=main,behind")) {
        browser.open(console.http.page(TABLE, "history?ref=behind"));
        browser.eventually(() -> assertThat(browser.texts(".chart strong")).contains("10", "1"));
        assertThat(browser.text("main")).doesNotContain("no totals");
      }
    }
  }

  @Test
  void aDropWhileTheFeedIsStoppedIsASpan() {
    try (Lake lake = Lake.onDisk(own)) {
      Lake.append(lake.create("db.orders", 2), "eu");
      long existed;
      try (TestFeed feed = new TestFeed(kafka, lake)) {
        List<FeedRecord> records = feed.catchUp(TABLE).records(TABLE);
        existed = records.get(records.size() - 1).envelope().observedAtMs();
      }
      lake.catalog().dropTable(TableIdentifier.parse("db.orders"), false);

      try (LiveConsole console = new LiveConsole(kafka, lake, own.resolve("data"))) {
        JsonNode drop =
            console
                .http
                .await(
                    Http.path(TABLE) + "/events",
                    page -> page.at("/events/0/type").asText().equals("table.dropped"))
                .at("/events/0");
        String span =
            "between " + shown(existed) + " and " + shown(drop.get("observed_at_ms").asLong());
        assertThat(drop.get("existed_at_ms").asLong()).isEqualTo(existed);
        browser.open(console.http.page(TABLE, "history"));
        browser.click(ROWS + " .clip", "The table was dropped " + span);
        browser.awaitText("dialog .facts", "Dropped " + span);
      }
    }
  }

  @Test
  void aFrozenServerShowsAndAfterARestartThePageGoesOnByItself() throws IOException {
    try (Lake lake = Lake.onDisk(own)) {
      Table table = lake.create("db.orders", 2);
      Lake.append(table, "eu");
      List<Object> run =
          Stream.of(
                  List.of(
                      "run", "--set", "start=earliest", "--set", "http.port=" + Scratch.freePort()),
                  TestKafka.flags(kafka),
                  lake.flags())
              .<Object>flatMap(List::stream)
              .toList();
      try (Snapfeed service = Snapfeed.start(own, run)) {
        Http http = Http.of(service);
        http.awaitVersion(TABLE, table);
        for (String page : List.of(http.url(), http.page(TABLE, "history"))) {
          browser.open(page);
          browser.awaitText("main .health", "healthy");
          service.signal("STOP");
          browser.awaitText(
              "body", "Out of date", "This page is out of date: it was last updated at");
          assertThat(browser.text("body")).doesNotContain("Live", "healthy");
          browser.screenshot("frozen");
          service.signal("CONT");
          browser.awaitText("body", "Live", "healthy");
        }
        browser.awaitText(ROWS, "append");
      }

      browser.click("a.row-link", "");
      browser.awaitText("dialog .notice", "cannot be reached", "Trying again");
      try (Snapfeed again = Snapfeed.start(own, run)) {
        Http.of(again);
        Set<String> shownMeanwhile = new HashSet<>();
        browser.eventually(
            () -> {
              shownMeanwhile.add(browser.text("main"));
              assertThat(browser.text("dialog .files")).contains("region=eu");
            });
        assertThat(shownMeanwhile)
            .allMatch(text -> text.contains("Events") && !text.contains("No history"));
        browser.awaitText("#live", "Live");
      }
    }
  }

  @Test
  void whileTheViewsStartThePageSaysSoAndTriesAgain() {
    try (SyntheticConsole console = new SyntheticConsole(kafka, own)) {
      browser.open(console.http.page("late", "history?event=2"));
      browser.awaitText("dialog .notice", "The views", "Trying again");
      browser.awaitText("#out-of-date", "The views", "Trying again");

      try (EventsTopic log = new EventsTopic(kafka, 1)) {
        log.commit(new SyntheticTable("late").discover().commit(1, "+a").take());
      }
      browser.awaitText(".note", "1 snapshot of main");
      browser.awaitText("dialog h2", "Files 1");
    }
  }
}
