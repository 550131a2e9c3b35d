package io.snapfeed.iceberg.catalog.library;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.CatalogKeys;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.Sources;
import io.snapfeed.iceberg.catalog.folder.HadoopSource;
import io.snapfeed.iceberg.catalog.folder.MetadataFolder;
import io.snapfeed.iceberg.catalog.pointer.PointerCatalog;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.Closeables;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.NoSuchTableException;

/**
 * Opens tables with Iceberg's own library, for a listing that shares no code with the feed's, and
 * for writing a tag.
 */
public final class LibraryTables implements AutoCloseable {
  private final List<CatalogConfig> catalogs;
  private final Map<String, String> storageProperties;
  private final MetadataReader reader;
  private final Deque<Object> opened = new ArrayDeque<>();

  public LibraryTables(
      List<CatalogConfig> catalogs, Map<String, String> storageProperties, MetadataReader reader) {
    this.reader = reader;
    this.catalogs = catalogs;
    this.storageProperties = storageProperties;
  }

  /**
   * Loads a table by its name in the feed. One without a catalog is read-only, since nothing could
   * make a commit to it atomic.
   */
  public Table load(String table) {
    Optional<TableName> name = TableName.parse(table);
    try {
      return name.isPresent()
          ? fromCatalog(name.get())
          : byLocation(table, CatalogKeys.respell(storageProperties));
    } catch (NoSuchTableException e) {
      throw new ActionRequiredException(
          "There is no table " + table + ". Check its name and the catalog's settings.", e);
    } catch (SnapfeedException e) {
      throw e;
    } catch (RuntimeException e) {
      throw new RetryLaterException(
          "Cannot load " + table + ": " + SnapfeedException.rootMessage(e), e);
    }
  }

  /** The way to commit to a table. It fails where the table can only be read. */
  public TableOperations operations(String table) {
    if (load(table) instanceof HasTableOperations loaded
        && !(loaded.operations() instanceof StaticTableOperations)) {
      return loaded.operations();
    }
    throw new UsageException(
        "Cannot commit to "
            + table
            + ": snapfeed only reads a location, a Hadoop catalog and, without Hive's own client, a"
            + " metastore. Use your query engine, or see \"Writing\" in docs/catalogs.md.");
  }

  @Override
  public void close() {
    opened.forEach(Closeables::closeQuietly);
    opened.clear();
  }

  private Table fromCatalog(TableName table) {
    CatalogConfig config = catalogOf(table);
    if (config.type().equals("hadoop")) {
      return byLocation(
          HadoopSource.folderOf(Locations.normalize(config.require("warehouse")), table)
              .orElseThrow(() -> new NoSuchTableException("%s", table)),
          config.properties());
    } else if (config.type().equals("hive")) {
      // Iceberg's Hive client is not included.
      try (PointerCatalog pointers = Sources.pointers(config, Selection.ALL, RequestMeter.NONE)) {
        return readOnly(
            table.toString(),
            pointers.pointer(table).orElseThrow(() -> new NoSuchTableException("%s", table)),
            storage(config.properties()));
      }
    }
    Catalog catalog = LibraryCatalogs.open(config);
    opened.push(catalog);
    return catalog.loadTable(LibraryCatalogs.identifier(table));
  }

  private CatalogConfig catalogOf(TableName table) {
    for (CatalogConfig config : catalogs) {
      if (config.name().equals(table.catalog())) {
        return config;
      }
    }
    String advice =
        catalogs.isEmpty()
            ? "Pass its catalog." + table.catalog() + ".* settings with --config."
            : "A table's name starts with its catalog's, as in %s.%s."
                .formatted(catalogs.get(0).name(), table);
    throw new UsageException("The settings have no catalog " + table.catalog() + ". " + advice);
  }

  private Table byLocation(String folder, Map<String, String> properties) {
    Storage storage = storage(properties);
    MetadataFolder metadata =
        new MetadataFolder(folder + "/" + Locations.METADATA_FOLDER, storage, reader);
    String location =
        metadata.locationOf(
            metadata.current().orElseThrow(() -> new NoSuchTableException("%s", folder)));
    return readOnly(folder, location, storage);
  }

  private Storage storage(Map<String, String> properties) {
    Storage storage = new Storage(properties, List.of(), RequestMeter.NONE);
    opened.push(storage);
    return storage;
  }

  private static Table readOnly(String name, String location, Storage storage) {
    return new BaseTable(new StaticTableOperations(location, storage.io(location)), name);
  }
}
