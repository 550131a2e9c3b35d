package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.iceberg.catalog.rest.RestServer;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestS3;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console with the storage, catalogs, formats and proxies of production. */
class ConsoleSetupsIT extends InBrowser {
  private static final String TABLE = "lake.db.orders";

  private final KafkaAccess kafka = TestKafka.newFeed();
  @TempDir private Path own;

  @Test
  void historyThatOnlyAnArchiveOnS3StillHasIsShown() throws IOException {
    List<String> archive =
        List.of(
            "archive.location=" + TestS3.newBucket() + "/audit",
            "archive.s3.endpoint=" + TestS3.endpoint(),
            "archive.s3.region=us-east-1",
            "archive.s3.path-style-access=true",
            "archive.s3.access-key-id=" + TestS3.ACCESS_KEY,
            "archive.s3.secret-access-key=" + TestS3.SECRET_KEY,
            "archive.interval=200ms",
            "part.size=8KiB");
    try (Lake lake = Lake.onDisk(own);
        LiveConsole console =
            new LiveConsole(kafka, lake, own.resolve("data"), archive.toArray(String[]::new))) {
      Table table = lake.create("db.orders", 2);
      Lake.append(table, Collections.nCopies(130, "eu").toArray(String[]::new));
      String old = Long.toString(ConsoleLake.head(table));
      Lake.overwrite(table, 5);
      console.http.awaitVersion(TABLE, table);
      Snapfeed.run(
              own,
              "archive",
              TestKafka.flags(kafka),
              archive.stream().flatMap(line -> Stream.of("--set", line)).toList())
          .result();
      TestKafka.deleteRecords(kafka, kafka.topics().events());
      Lake.append(table, "us");
      console.http.awaitVersion(TABLE, table);

      browser.open(console.http.page(TABLE, "history"));
      browser.click(ROWS + " .delta", "+130");
      browser.awaitText("dialog .partitions", "region=eu +130");
      browser.click("dialog button", "Show more files");
      browser.eventually(
          () ->
              assertThat(browser.texts("dialog .files tbody tr"))
                  .hasSize(130)
                  .doesNotHaveDuplicates());
      browser.click("dialog a", "Files at this snapshot");
      browser.awaitText(".summary", old, "Files 130");
      assertThat(Files.readAllLines(browser.downloadCsv("Live files"))).hasSize(1 + 130);
      browser.open(console.http.page(TABLE, "diff?from_snapshot=" + old));
      browser.awaitText(".summary", "Files +2 −130");

      try (SyntheticConsole without = new SyntheticConsole(kafka, own.resolve("without"))) {
        without.http.awaitVersion(TABLE, table);
        browser.open(without.http.page(TABLE, "history?event=2"));
        browser.awaitText("dialog [role=alert]", "no longer holds that record", "archive.location");
      }
    }
  }

  @Test
  void aTableOfFormatV3InARestCatalogShowsItsVectorsDefaultsAndRows() throws Exception {
    try (Lake lake = Lake.onDisk(own);
        RestServer rest = new RestServer(lake.catalog())) {
      RowTable orders = RowTable.create(lake, "db.orders", 3);
      orders.append(orders.row(1L, "eu", "kept"), orders.row(2L, "eu", "gone"));
      orders
          .table()
          .updateSchema()
          .addColumn("channel", Types.StringType.get(), Literal.of("web"))
          .commit();
      orders.deleteByPosition(row -> row.get(0).equals(2L));
      try (LiveConsole console =
          new LiveConsole(
              kafka,
              Map.of("type", "rest", "uri", rest.uri()),
              own.resolve("data"),
              "rows.tables=*",
              "rows.enabled=false")) {
        console.http.awaitVersion(TABLE, orders.table());
        browser.open(console.http.url());
        browser.click("a.row-link", TABLE);
        browser.awaitText(".subtitle", "Format v3");
        browser.click(".tabs a", "Metadata");
        browser.awaitText(".schema", "channel string default \"web\"");

        browser.click(".tabs a", "History");
        browser.click("a.row-link", "");
        browser.awaitText("dialog .files", "deletion vector");
        browser.click("dialog a", "Changed rows");
        browser.awaitText(".changed-rows", "deleted 2", "gone", "web");
        assertThat(browser.text(".changed-rows")).doesNotContain("kept");

        browser.click(".tabs a", "Time travel");
        browser.choose("main select[name=content]", "Position deletes and vectors");
        browser.awaitText("main h2", "Live files 1 of 2");
      }
    }
  }

  @Test
  void behindAProxyWithTlsAndAPathItLoadsUpdatesAndDownloads() throws Exception {
    try (Lake lake = Lake.onDisk(own);
        LiveConsole console =
            new LiveConsole(kafka, lake, own.resolve("data"), "http.token=open-sesame");
        TlsProxy proxy = new TlsProxy(own, console.http.url())) {
      Table table = lake.create("db.orders", 2);
      Lake.append(table, "eu");
      browser.open(proxy.url("open-sesame"));
      browser.click("a.row-link", TABLE);
      browser.awaitText(".note", "1 snapshot of main");
      Lake.append(table, "us");
      browser.awaitText(".note", "2 snapshots of main");

      browser.click(".tabs a", "Time travel");
      assertThat(Files.readAllLines(browser.downloadCsv("Live files"))).hasSize(1 + 2);
      assertThat(
              browser.strings(
                  "return performance.getEntriesByType('resource').map(entry => entry.name)"))
          .anyMatch(url -> url.contains("/console/uplot.js"))
          .allMatch(url -> url.matches("https://[^/]+/tools/snapfeed/.+"));
      browser.click("nav a", "API");
      browser.awaitText("body", "listTables");
      // A browser asks the root of the site for the icon of what is no page.
      assertThat(browser.errors())
          .allMatch(error -> error.contains("favicon.ico") || error.contains("/api/"));
    }
  }
}
