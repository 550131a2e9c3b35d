package io.snapfeed.iceberg.catalog;

import static io.snapfeed.iceberg.catalog.Watching.found;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.EventType;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.library.LibraryFailedException;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.catalog.library.NewCatalogEntry;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.OddMetadata;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.testing.rows.TableChanges;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What every kind of catalog must do. The commits are made by Iceberg's library. */
public abstract class CatalogContract {
  public final Watching watching = new Watching();
  @TempDir public Path folder;
  public Lake lake;

  /** The feed's properties for the catalog. */
  protected abstract Map<String, String> properties();

  /** The same, for a catalog that is out of reach. */
  protected abstract Map<String, String> unreachable();

  protected Lake openLake() throws Exception {
    return Lake.onDisk(folder);
  }

  /** Brings the catalog under test up to date with the lake, where it is not the lake itself. */
  protected void publish() throws Exception {}

  /** How many levels of namespaces the catalog has, and so how freely it takes names. */
  protected boolean isFlat() {
    return false;
  }

  @BeforeEach
  void open() throws Exception {
    lake = openLake();
  }

  @AfterEach
  void close() throws Exception {
    watching.close();
    if (lake != null) {
      lake.close();
    }
  }

  public Table create(String... parts) throws Exception {
    Table table =
        lake.catalog().createTable(TableIdentifier.of(parts), Lake.SCHEMA, Lake.BY_REGION);
    publish();
    return table;
  }

  /** For a catalog that takes new tables: what {@code restore --register} asks of it. */
  protected void checkRegistering() throws Exception {
    String metadata = Lake.metadataLocation(create("db", "orders"));
    NewCatalogEntry entry =
        new NewCatalogEntry(
            TableName.parse("lake.audit.orders").orElseThrow(),
            new CatalogConfig("lake", CatalogKeys.respell(properties())));

    entry.requireFree();
    entry.register(metadata);

    assertThat(watching.catalog(properties()).lookup("lake.audit.orders", null))
        .isInstanceOfSatisfying(
            Lookup.Found.class,
            found -> assertThat(found.version().location()).isEqualTo(metadata));
    assertThatThrownBy(entry::requireFree).hasMessageContaining("never replaces");
    assertThatThrownBy(() -> entry.register(metadata)).hasMessageContaining("already exists");
  }

  @Test
  void listsWhatTheGlobsAndNamesSelect() throws Exception {
    create("db", "orders");
    create("db", "users");
    create("web", "clicks");

    assertThat(watching.catalog(properties()).list())
        .containsExactlyInAnyOrder("lake.db.orders", "lake.db.users", "lake.web.clicks");
    assertThat(watching.catalog(properties(), "lake.db.*", "-*.users").list())
        .containsExactly("lake.db.orders");
    assertThat(watching.catalog(properties(), "lake.w*", "lake.db.users", "other.db.*").list())
        .containsExactlyInAnyOrder("lake.web.clicks", "lake.db.users");
    assertThat(watching.catalog(properties(), "lake.nowhere.*").list()).isEmpty();
  }

  @Test
  void anExactNameNeedsNoListing() {
    assertThat(watching.catalog(properties(), "lake.db.later").list())
        .containsExactly("lake.db.later");
    assertThat(watching.takeRequests()).isEmpty();
  }

  @Test
  void takesEveryNameThatTheCatalogDoes() throws Exception {
    List<TableName> names =
        isFlat()
            ? List.of(new TableName("lake", List.of("db"), "2024_orders"))
            : List.of(
                new TableName("lake", List.of("a", "b", "c"), "deep"),
                new TableName("lake", List.of("a"), "v1.2"),
                new TableName("lake", List.of("größe"), "two words+más"));
    for (TableName name : names) {
      create(name.parts().stream().skip(1).toArray(String[]::new));
    }
    TableSource source = watching.catalog(properties());

    assertThat(source.list())
        .containsExactlyInAnyOrderElementsOf(names.stream().map(TableName::toString).toList());
    assertThat(names)
        .allSatisfy(
            name ->
                assertThat(found(source, name.toString()).version().description().location())
                    .endsWith(name.name()));
  }

  @Test
  void aTableIsUnchangedUntilACommitAtTheCostOfOneRequest() throws Exception {
    Table table = create("db", "orders");
    TableSource source = watching.catalog(properties());
    String token = found(source, "lake.db.orders").token();
    watching.takeRequests();

    assertThat(source.lookup("lake.db.orders", token)).isEqualTo(Lookup.Nothing.UNCHANGED);
    assertThat(watching.takeRequests()).hasSizeLessThan(2);

    Lake.append(table, "eu");
    publish();
    Lookup.Found next = (Lookup.Found) source.lookup("lake.db.orders", token);
    assertThat(next.version().location()).isEqualTo(Lake.metadataLocation(table));
    assertThat(Watching.manifests(next))
        .containsExactly(table.currentSnapshot().allManifests(table.io()).get(0).path());
    assertThat(source.tokens())
        .isEqualTo(source.hasBulkTokens() ? Map.of("lake.db.orders", next.token()) : Map.of());
  }

  @Test
  void aDropIsNotFoundAndASuccessorHasItsOwnUuid() throws Exception {
    create("db", "other");
    create("db", "orders");
    TableSource source = watching.catalog(properties());
    String token = found(source, "lake.db.orders").token();

    lake.catalog().dropTable(TableIdentifier.of("db", "orders"), /* purge= */ true);
    publish();
    assertThat(source.lookup("lake.db.orders", token)).isEqualTo(Lookup.Nothing.NOT_FOUND);
    assertThat(source.lookup("lake.nowhere.orders", null)).isEqualTo(Lookup.Nothing.NOT_FOUND);
    assertThat(source.list()).containsExactly("lake.db.other");

    Table successor = create("db", "orders");
    assertThat(((Lookup.Found) source.lookup("lake.db.orders", token)).version().uuid())
        .isEqualTo(successor.uuid().toString());
  }

  @Test
  void itsTablesRowsCanBeRead() throws Exception {
    RowTable orders = new RowTable(create("db", "orders"));
    orders.append(orders.row(1L, "eu")).rewrite(row -> row.copy("note", "gift"));
    publish();

    assertThat(TableChanges.of(properties(), "lake.db.orders", "rows.key=id").last())
        .containsExactly("u [1,\"eu\",null] [1,\"eu\",\"gift\"]");
    assertThat(
            Watching.manifests(
                watching.catalog(properties()).lookupFormer(Lake.metadataLocation(orders.table()))))
        .isNotEmpty();
  }

  @Test
  void aRenameKeepsTheUuid() throws Exception {
    Table table = create("db", "before");
    String uuid = table.uuid().toString();
    TableSource source = watching.catalog(properties());

    rename("before", "after");
    publish();

    assertThat(source.lookup("lake.db.before", null)).isEqualTo(Lookup.Nothing.NOT_FOUND);
    assertThat(found(source, "lake.db.after").version().uuid()).isEqualTo(uuid);
  }

  protected void rename(String from, String to) throws IOException {
    lake.catalog().renameTable(TableIdentifier.of("db", from), TableIdentifier.of("db", to));
  }

  @Test
  void skipsViews() throws Exception {
    createView("report");
    create("db", "orders");
    TableSource source = watching.catalog(properties());

    assertThat(source.list()).containsExactly("lake.db.orders");
    assertThat(source.lookup("lake.db.report", null)).isEqualTo(Lookup.Nothing.NOT_FOUND);
  }

  protected void createView(String name) throws Exception {
    lake.catalog()
        .buildView(TableIdentifier.of("db", name))
        .withSchema(Lake.SCHEMA)
        .withDefaultNamespace(Namespace.of("db"))
        .withQuery("spark", "select 1")
        .create();
  }

  @Test
  void aCatalogOutOfReachIsAFailureAndNeverADrop() {
    TableSource source = watching.catalog(unreachable());

    assertThatThrownBy(source::list).isInstanceOf(SnapfeedException.class);
    assertThatThrownBy(() -> source.lookup("lake.db.orders", null))
        .isInstanceOf(SnapfeedException.class);
  }

  @Test
  void theFeedPublishesItsCommitsAndItsDrop() throws Exception {
    create("db", "other");
    Table table = create("db", "orders");
    Lake.append(table, "eu");
    Lake.append(table, "us");
    publish();

    try (TestFeed feed =
        new TestFeed(TestKafka.newFeed(), properties(), Clock.systemUTC(), source -> source)) {
      feed.catchUp("lake.db.orders");
      // Without a purge, a warehouse would still hold the table.
      lake.catalog().dropTable(TableIdentifier.of("db", "orders"), /* purge= */ true);
      publish();

      await()
          .atMost(Snapfeed.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(feed.records("lake.db.orders"))
                      .extracting(record -> record.envelope().type())
                      .containsSubsequence(
                          EventType.TABLE_DISCOVERED,
                          EventType.SNAPSHOT_COMMITTED,
                          EventType.SNAPSHOT_COMMITTED,
                          EventType.TABLE_DROPPED));
    }
  }

  @Test
  void theFeedReadsATableThatTheLibraryRefuses() throws Exception {
    Table table = create("db", "orders");
    Lake.append(table, "eu");
    publish();
    OddMetadata.setClockBack(table);
    String location = Lake.metadataLocation(table);
    serveAsWritten(location);

    assertThat(found(watching.catalog(properties()), "lake.db.orders").version().location())
        .isEqualTo(location);
    try (LibraryTables library = Watching.library(properties())) {
      assertThatThrownBy(() -> library.listing("lake.db.orders", location))
          .isInstanceOf(LibraryFailedException.class)
          .hasMessageContainingAll(location, "Invalid update timestamp");
      assertThat(library.ownListing("lake.db.orders", location).main().head())
          .isEqualTo(table.currentSnapshot().snapshotId());
    }
  }

  /** Makes a catalog that parses metadata itself hand this file on unread. */
  protected void serveAsWritten(String metadataLocation) throws Exception {}

  @Test
  void icebergsLibraryOpensTheSameTable() throws Exception {
    Table table = create("db", "orders");
    Lake.append(table, "eu");
    publish();

    try (LibraryTables library = Watching.library(properties())) {
      long head = table.currentSnapshot().snapshotId();
      assertThat(Lake.liveIds(library.load("lake.db.orders"), head))
          .isEqualTo(Lake.liveIds(table, head));
    }
  }
}
