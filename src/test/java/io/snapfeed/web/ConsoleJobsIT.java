package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** What users come to the console for, over real commits. */
class ConsoleJobsIT extends InBrowser {
  private static final String FILES = "dialog .files tbody tr";

  private static Lake lake;
  private static LiveConsole console;

  @BeforeAll
  static void start() {
    lake = Lake.onDisk(folder);
    console = new LiveConsole(TestKafka.newFeed(), lake, folder.resolve("data"), "part.size=64KiB");
  }

  @AfterAll
  static void stop() {
    console.close();
    lake.close();
  }

  @Test
  void aCommitsShownTimeIncludesThatCommit() {
    Table table = lake.create("db.timed", 2);
    Lake.append(table, "eu");
    Lake.append(table, "us");
    String id = Long.toString(ConsoleLake.head(table));
    open("timed", table, "history?range=custom");
    browser.awaitText(ROWS, id);
    String copied = browser.texts(ROWS + " time").get(0);

    browser.type("input[aria-label=From]", copied);
    browser.type("input[aria-label=To]", copied, Keys.ENTER);
    browser.eventually(() -> assertThat(browser.url()).contains("to="));
    browser.open(browser.url());
    browser.awaitText(ROWS, id);
    assertThat(browser.valueOf("input[aria-label=To]")).isEqualTo(copied);

    browser.click(".tabs a", "Time travel");
    browser.choose("select[data-key=kind]", "At a time");
    browser.type("input[aria-label='Point: time']", copied, Keys.ENTER);
    browser.eventually(() -> assertThat(browser.url()).contains("time="));
    browser.open(browser.url());
    browser.awaitText(".summary", id, "Files 2");
  }

  @Test
  void aComparisonsColumnsAndSortedPartitionsAreDownloadsNamedByItsPoints() throws IOException {
    Table table = lake.create("db.wide", 2);
    Lake.append(table, "eu");
    table.manageSnapshots().createTag("q1-close", ConsoleLake.head(table)).commit();
    table.updateSchema().renameColumn("note", "=remark").commit();
    Lake.append(
        table, IntStream.range(0, 1100).mapToObj(n -> "" + n * 7 % 1100).toArray(String[]::new));
    String now =
        shown(table.currentSnapshot().timestampMillis()).replace(":", "").replaceAll("[ +]+", "_");
    open("wide", table, "diff?from_ref=q1-close");
    browser.awaitText("main h2", "Partitions 1,100", "Files 1,100");

    for (int listed : List.of(500, 1000)) {
      browser.eventually(() -> assertThat(browser.texts(".partitions td.share")).hasSize(listed));
      browser.click("button", "Show more partitions");
    }
    List<String> inOrder = IntStream.range(0, 1100).mapToObj(n -> "region=" + n).toList();
    browser.eventually(() -> assertThat(browser.texts(".partitions td.share")).isEqualTo(inOrder));

    Path columns = browser.downloadCsv("Columns");
    assertThat(columns).hasFileName("lake.db.wide-columns-from-q1-close-to-main-" + now + ".csv");
    assertThat(Files.readAllLines(columns))
        .containsExactly(
            "column,changes,before_name,before_type,before_required,before_default,before_doc,after_name,after_type,after_required,after_default,after_doc",
            "'=remark,renamed,note,string,false,,,'=remark,string,false,,");
    Path partitions = browser.downloadCsv("Partitions");
    assertThat(partitions)
        .hasFileName("lake.db.wide-partitions-from-q1-close-to-main-" + now + ".csv");
    assertThat(Files.readAllLines(partitions))
        .hasSize(1 + 1100)
        .element(3)
        .asString()
        .startsWith("0,\"{\"\"region\"\":\"\"2\"\"}\",1,0,10,0,");
  }

  @Test
  void aComparisonAcrossADropSaysThatTheseAreTwoTables() {
    Table first = lake.create("db.again", 2);
    Lake.append(first, "eu");
    console.http.awaitVersion("lake.db.again", first);
    long dropped = ConsoleLake.head(first);
    lake.catalog().dropTable(TableIdentifier.parse("db.again"), false);
    Schema other =
        new Schema(
            Types.NestedField.optional(1, "note", Types.StringType.get()),
            Types.NestedField.optional(2, "total", Types.DoubleType.get()));
    Table second = lake.catalog().createTable(TableIdentifier.parse("db.again"), other);

    open("again", second, "diff?from_snapshot=" + dropped);
    browser.awaitText(".notice", "These are two tables");
    assertThat(browser.texts(".column-changes tbody tr"))
        .containsExactly(
            "total added – total double",
            "id dropped id long not null –",
            "region dropped region string –");
  }

  @Test
  void aLargeCommitsFilesAreCountedSearchedFilteredAndDownloaded() throws IOException {
    Table table = lake.create("db.large", 2);
    List<DataFile> old = Lake.append(table, "old", "old", "kept");
    var change =
        table
            .newRowDelta()
            .removeRows(old.get(0))
            .removeRows(old.get(1))
            .addDeletes(Lake.deletesOf(table, old.get(2)));
    IntStream.range(0, 3000)
        .forEach(n -> change.addRows(Lake.dataFile(table, n % 20 == 0 ? "Rare" : "usual")));
    change.validateFromSnapshot(ConsoleLake.head(table)).commit();
    open("large", table, "history");
    browser.click("a.row-link", "");
    browser.awaitText("dialog h2", "Files 3,003");

    browser.type("dialog input[name=search]", "region=rare");
    browser.awaitText("dialog h2", "Files 150 of 3,003");
    browser.click("dialog button", "Show more files");
    browser.eventually(
        () ->
            assertThat(browser.texts(FILES))
                .hasSize(150)
                .doesNotHaveDuplicates()
                .allMatch(row -> row.contains("Rare")));
    browser.screenshot("event-search");
    assertThat(Files.readAllLines(browser.downloadCsv("Files"))).hasSize(1 + 150);
    browser.open(browser.url());
    browser.awaitText("dialog h2", "Files 150 of 3,003");

    browser.type("dialog input[name=search]", " ");
    browser.choose("dialog select[name=action]", "Only removed (2)");
    browser.awaitText("dialog h2", "Files 2 of 3,003");
    browser.choose("dialog select[name=content]", "Position deletes and vectors");
    browser.awaitText("dialog .empty", "No file matches");
    browser.choose("dialog select[name=action]", "All changes");
    browser.awaitText("dialog h2", "Files 1 of 3,003");

    browser.click("dialog a", "Files at this snapshot");
    browser.awaitText("main h2", "Live files 3,002");
    browser.type("main input[name=search]", "kept");
    browser.awaitText("main h2", "Live files 2 of 3,002");
  }

  @Test
  void theLineageHasARowForARollbackAndFoldsOnlyPlainAppends() throws IOException {
    Table table = lake.create("db.undone", 2);
    List<DataFile> files = Lake.append(table, Collections.nCopies(6, "eu").toArray(String[]::new));
    files.forEach(file -> table.newDelete().deleteFile(file).commit());
    long target = ConsoleLake.head(table);
    IntStream.range(0, 7).forEach(commit -> Lake.append(table, "eu"));
    long left = ConsoleLake.head(table);
    table.manageSnapshots().rollbackTo(target).commit();
    IntStream.range(0, 9).forEach(commit -> Lake.append(table, "us"));
    open("undone", table, "lineage");

    browser.awaitText(".graph tr.move", "main was rolled back from " + left + " to " + target);
    browser.screenshot("lineage-rollback");
    assertThat(browser.texts(".graph .mark.red")).hasSize(7);
    assertThat(browser.texts(".graph .badge.red")).hasSize(6).containsOnly("delete");
    assertThat(browser.texts(".graph button.link")).containsExactly("6 more appends");
  }

  @Test
  void aSideBranchsRollbackIsShownAndItsFastForwardIsNoRow() {
    Table table = lake.create("db.side", 2);
    Lake.append(table, "eu");
    long fork = ConsoleLake.head(table);
    table.manageSnapshots().createBranch("dev", fork).commit();
    IntStream.range(0, 8)
        .forEach(
            commit ->
                table.newAppend().appendFile(Lake.dataFile(table, "us")).toBranch("dev").commit());
    table.manageSnapshots().replaceBranch("dev", fork).commit();
    Lake.append(table, "eu");
    table.manageSnapshots().fastForwardBranch("dev", "main").commit();
    open("side", table, "lineage");

    browser.awaitText(".graph tr.move", "dev was rolled back");
    assertThat(browser.texts(".graph tr.move")).hasSize(1);
    assertThat(browser.texts(".graph .mark")).hasSize(8).containsOnly("rolled back");
  }

  @Test
  void aRemovedTagCanBeChosen() {
    Table table = lake.create("db.untagged", 2);
    Lake.append(table, "eu");
    long tagged = ConsoleLake.head(table);
    table.manageSnapshots().createTag("march", tagged).commit();
    Lake.append(table, "us", "us");
    table.manageSnapshots().removeTag("march").commit();

    open("untagged", table, "files");
    browser.choose("select[data-key=ref]", "march (removed)");
    browser.click("form button", "Show files");
    browser.awaitText(".summary", Long.toString(tagged), "march", "Files 1");

    browser.click(".tabs a", "Compare");
    browser.choose("select[data-key=from_kind]", "Latest");
    browser.choose("select[data-key=from_ref]", "march (removed)");
    browser.click("form button", "Compare");
    browser.awaitText(".summary", Long.toString(tagged), "Files +2");
  }

  @Test
  void aNestedColumnIsNamedByItsWholePath() {
    Schema schema =
        new Schema(
            Types.NestedField.optional(
                1,
                "buyer",
                Types.StructType.of(
                    Types.NestedField.optional(2, "country", Types.StringType.get()),
                    Types.NestedField.optional(3, "id", Types.LongType.get()))));
    PartitionSpec spec =
        PartitionSpec.builderFor(schema).identity("buyer.country").bucket("buyer.id", 8).build();
    Table table = lake.catalog().createTable(TableIdentifier.parse("db.nested"), schema, spec);
    table.replaceSortOrder().desc("buyer.id").commit();
    table.updateSchema().renameColumn("buyer.country", "nation").commit();

    open("nested", table, "metadata");
    browser.awaitText(
        ".facts", "Partitioned by buyer.nation, bucket[8](buyer.id)", "Sorted by buyer.id desc");
    browser.click(".tabs a", "History");
    browser.awaitText(ROWS, "buyer.country renamed to nation");
  }

  private static void open(String name, Table table, String tab) {
    console.http.awaitVersion("lake.db." + name, table);
    browser.open(console.http.page("lake.db." + name, tab));
  }
}
