package io.snapfeed.iceberg.catalog.jdbc;

import static io.snapfeed.iceberg.catalog.Watching.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.catalog.CatalogContract;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.tag.TagTarget;
import io.snapfeed.iceberg.tag.Tags;
import io.snapfeed.testing.Lake;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SqliteCatalogIT extends CatalogContract {
  @Override
  protected Map<String, String> properties() {
    return lake.properties();
  }

  @Override
  protected Map<String, String> unreachable() {
    return Map.of("uri", "jdbc:sqlite:" + folder.resolve("mistyped.db"));
  }

  @Test
  void aMistypedPathCreatesNoDatabase() {
    assertThatThrownBy(watching.catalog(unreachable())::list)
        .isInstanceOf(ActionRequiredException.class);
    assertThat(folder.resolve("mistyped.db")).doesNotExist();
  }

  @Test
  void readsACatalogWithoutViewsByPyIcebergsSettings() throws Exception {
    create("db", "orders");
    try (var connection = DriverManager.getConnection(properties().get("uri"));
        var statement = connection.createStatement()) {
      statement.execute("ALTER TABLE iceberg_tables DROP COLUMN iceberg_type");
    }

    assertThat(
            watching
                .catalog(Map.of("type", "sql", "uri", "sqlite:///" + folder.resolve("catalog.db")))
                .list())
        .containsExactly("lake.db.orders");
  }

  @Test
  void commitsToATableWhosePointerIsAFileUri() throws Exception {
    Lake.append(create("db", "orders"), "eu");
    try (var connection = DriverManager.getConnection(properties().get("uri"));
        var statement = connection.createStatement()) {
      statement.execute(
          "UPDATE iceberg_tables SET metadata_location = 'file://' || metadata_location");
    }

    try (LibraryTables library = Watching.library(properties())) {
      new Tags("lake.db.orders", library.operations("lake.db.orders"))
          .create("q1", new TagTarget.Current(), Optional.empty(), Tags.IfExists.FAIL);
    }

    assertThat(Watching.found(watching.catalog(properties()), "lake.db.orders").version().refs())
        .containsKey("q1");
  }

  @Test
  void saysUnderWhichNameTheWritersKeepTheirTables() throws Exception {
    create("db", "orders");
    TableSource source = watching.catalog(with(properties(), "name", "default"));

    assertThat(source.list()).isEmpty();
    assertThat(source.omissions())
        .singleElement()
        .asString()
        .contains("only under lake", "catalog.lake.name");
  }

  @Test
  void spacesRequestsByTheBudget() {
    TableSource source = watching.catalog(with(properties(), "requests-per-second", "20"));
    long start = System.nanoTime();

    IntStream.range(0, 11).parallel().forEach(i -> source.lookup("lake.db.orders", null));

    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(495));
  }
}
