package io.snapfeed.iceberg.catalog.pointer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.iceberg.catalog.CatalogContract;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.testing.Lake;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * A metastore into which the lake's pointers are copied, in the parameters that Iceberg's clients
 * write.
 */
public abstract class MetastoreContract extends CatalogContract {
  private final Map<TableIdentifier, String> published = new HashMap<>();
  private final Set<TableIdentifier> others = new HashSet<>();

  /** Creates the database too, if need be. */
  protected abstract void put(TableIdentifier table, Map<String, String> parameters)
      throws Exception;

  protected abstract void remove(TableIdentifier table) throws Exception;

  @Override
  protected boolean isFlat() {
    return true;
  }

  @Override
  protected void publish() throws Exception {
    Map<TableIdentifier, String> current =
        lake.catalog().listNamespaces().stream()
            .flatMap(namespace -> lake.catalog().listTables(namespace).stream())
            .collect(
                Collectors.toMap(
                    table -> table,
                    table -> Lake.metadataLocation(lake.catalog().loadTable(table))));
    for (TableIdentifier table : Set.copyOf(published.keySet())) {
      if (!published.get(table).equals(current.get(table))) {
        remove(table);
        published.remove(table);
      }
    }
    for (var table : current.entrySet()) {
      if (published.putIfAbsent(table.getKey(), table.getValue()) == null) {
        put(table.getKey(), Map.of("table_type", "ICEBERG", "metadata_location", table.getValue()));
      }
    }
  }

  @Override
  protected void createView(String name) throws Exception {
    putOther(
        name,
        Map.of("table_type", "ICEBERG-VIEW", "metadata_location", "/nowhere/view.metadata.json"));
    putOther("plain_parquet", Map.of("classification", "parquet"));
  }

  void putOther(String name, Map<String, String> parameters) throws Exception {
    others.add(TableIdentifier.of("db", name));
    put(TableIdentifier.of("db", name), parameters);
  }

  @AfterEach
  void emptyTheSharedServer() throws Exception {
    others.addAll(published.keySet());
    for (TableIdentifier table : others) {
      remove(table);
    }
  }

  @Test
  void aSweepOfADatabaseReadsNoTableOnItsOwn() throws Exception {
    for (int i = 0; i < 105; i++) {
      putOther("t" + i, Map.of("table_type", "iceberg", "metadata_location", "/nowhere/" + i));
    }

    assertThat(watching.catalog(properties(), "lake.db.*").tokens())
        .hasSize(105)
        .containsEntry("lake.db.t104", "/nowhere/104");
    assertThat(watching.takeRequests()).hasSizeLessThan(4).containsOnly("catalog list");
  }

  @Test
  void aSweepNoticesANamedTableOutsideTheGlobs() throws Exception {
    TableSource source = watching.catalog(properties(), "lake.db.*", "lake.web.clicks");
    assertThat(source.tokens()).isEmpty();

    create("web", "clicks");

    assertThat(source.tokens()).containsOnlyKeys("lake.web.clicks");
  }

  @Test
  void anIcebergTableWithoutAPointerIsNoDrop() throws Exception {
    putOther("broken", Map.of("table_type", "ICEBERG"));

    assertThatThrownBy(() -> watching.catalog(properties()).lookup("lake.db.broken", null))
        .hasMessageContaining("no metadata_location");
  }
}
