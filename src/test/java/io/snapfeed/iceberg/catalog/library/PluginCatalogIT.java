package io.snapfeed.iceberg.catalog.library;

import static io.snapfeed.iceberg.catalog.Watching.with;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.CatalogContract;
import io.snapfeed.iceberg.catalog.TableSource;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.junit.jupiter.api.Test;

class PluginCatalogIT extends CatalogContract {
  /** A catalog of which the feed knows only Iceberg's interfaces. */
  public static final class Foreign extends JdbcCatalog {
    @Override
    public Table loadTable(TableIdentifier table) {
      if (table.name().equals("hangs")) {
        new CompletableFuture<>().completeOnTimeout(null, 5, TimeUnit.SECONDS).join();
      }
      return super.loadTable(table);
    }
  }

  @Override
  protected Map<String, String> properties() {
    return with(lake.properties(), "catalog-impl", Foreign.class.getName());
  }

  @Override
  protected Map<String, String> unreachable() {
    return with(properties(), "uri", "jdbc:sqlite:" + folder.resolve("no/such/folder.db"));
  }

  @Test
  void givesUpOnACallThatHangs() {
    TableSource source = watching.catalog(with(properties(), "request-timeout-ms", "200"));

    assertThatThrownBy(() -> source.lookup("lake.db.hangs", null))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContaining("no answer in 200 ms");
  }

  @Test
  void aMissingJarIsAnErrorOfTheSettings() {
    assertThatThrownBy(() -> watching.catalog(Map.of("type", "nessie")))
        .isInstanceOf(UsageException.class)
        .hasMessageContainingAll("NessieCatalog", "plugins folder");
  }
}
