package io.snapfeed.iceberg.catalog.library;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.storage.Closeables;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;

/** A name in a catalog that a table is to be registered under, with Iceberg's own client. */
public final class NewCatalogEntry {
  private final TableName name;
  private final CatalogConfig config;

  /** Refuses a catalog that has no client here. It contacts nothing yet. */
  public NewCatalogEntry(TableName name, CatalogConfig config) {
    if (config.type().equals("hadoop")) {
      throw new UsageException(
          "Cannot register %s: a Hadoop catalog finds a table by its folder. Leave out --register, and give the table's folder in the warehouse as --to."
              .formatted(name));
    } else if (config.type().equals("hive")) {
      throw new UsageException(
          "Cannot register %s: without Hive's own client, snapfeed only reads a metastore. Leave out --register and call your engine's register_table, or see \"Writing\" in docs/catalogs.md."
              .formatted(name));
    }
    Map<String, String> properties = new HashMap<>(config.properties());
    if (config.type().equals("jdbc")) {
      // The database may be new, if the catalog is what was lost.
      properties.putIfAbsent(LibraryCatalogs.INIT_JDBC_TABLES, "true");
    }
    this.name = name;
    this.config = new CatalogConfig(config.name(), properties);
  }

  public void requireFree() {
    if (call("", catalog -> catalog.tableExists(LibraryCatalogs.identifier(name)))) {
      throw new ActionRequiredException(
          "Cannot register %s: there is a table of that name, and restore never replaces one. Choose another name, or drop that table without purging it."
              .formatted(name));
    }
  }

  /** Creates the namespace if there is none. Catalogs refuse a name that is taken. */
  public void register(String metadataLocation) {
    var unused =
        call(
            " The table is written, at %s. Run the command again to register it."
                .formatted(metadataLocation),
            catalog -> {
              if (catalog instanceof SupportsNamespaces namespaces) {
                for (int depth = 1; depth <= name.namespace().size(); depth++) {
                  Namespace level = LibraryCatalogs.namespace(name.namespace().subList(0, depth));
                  if (!namespaces.namespaceExists(level)) {
                    namespaces.createNamespace(level);
                  }
                }
              }
              return catalog.registerTable(LibraryCatalogs.identifier(name), metadataLocation);
            });
  }

  /** Each call has a client of its own, since a copy of hours may lie between two. */
  private <T> T call(String advice, Function<Catalog, T> request) {
    Catalog catalog = null;
    try {
      catalog = LibraryCatalogs.open(config);
      return request.apply(catalog);
    } catch (RuntimeException e) {
      String why =
          e instanceof SnapfeedException ? e.getMessage() : SnapfeedException.rootMessage(e);
      throw new ActionRequiredException(
          "Cannot register %s: %s.%s"
              .formatted(name, String.valueOf(why).replaceFirst("\\.$", ""), advice),
          e);
    } finally {
      Closeables.closeQuietly(catalog);
    }
  }
}
