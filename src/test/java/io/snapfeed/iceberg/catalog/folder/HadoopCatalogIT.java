package io.snapfeed.iceberg.catalog.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.CatalogContract;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * The lake's folders are laid out as a Hadoop catalog's are. WarehouseContract has its file names.
 */
class HadoopCatalogIT extends CatalogContract {
  @Override
  protected Map<String, String> properties() {
    return Map.of("type", "hadoop", "warehouse", "file://" + lake.warehouse() + "/");
  }

  @Override
  protected Map<String, String> unreachable() {
    return Map.of("type", "hadoop", "warehouse", folder.resolve("unmounted").toString());
  }

  @Override
  protected void rename(String from, String to) throws IOException {
    Files.move(Path.of(lake.warehouse(), "db", from), Path.of(lake.warehouse(), "db", to));
  }

  /** A Hadoop catalog has no views, but its warehouse may hold other formats. */
  @Override
  protected void createView(String name) throws IOException {
    Files.createDirectories(Path.of(lake.warehouse(), "db", name, "_delta_log"));
  }

  @Test
  void refusesToCommit() throws Exception {
    create("db", "orders");

    try (LibraryTables library = Watching.library(properties())) {
      assertThatThrownBy(() -> library.operations("lake.db.orders"))
          .isInstanceOf(UsageException.class)
          .hasMessageContaining("only reads tables at a location, in a Hadoop catalog");
    }
  }

  @Test
  void aNameCannotLeadOutOfTheWarehouse() throws Exception {
    create("db", "orders");
    create("web", "clicks");
    TableSource source =
        watching.catalog(Map.of("type", "hadoop", "warehouse", lake.warehouse() + "/web"));

    assertThat(source.lookup("lake.`..`.db.orders", null)).isEqualTo(Lookup.Nothing.NOT_FOUND);
  }
}
