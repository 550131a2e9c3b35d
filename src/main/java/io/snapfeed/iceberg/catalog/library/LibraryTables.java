package io.snapfeed.iceberg.catalog.library;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.CatalogKeys;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.Sources;
import io.snapfeed.iceberg.catalog.folder.FolderTable;
import io.snapfeed.iceberg.catalog.folder.HadoopSource;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.AwsSignIn;
import io.snapfeed.iceberg.storage.Closeables;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.MetadataLoad;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.iceberg.storage.Storage;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens tables with Iceberg's own library, for a listing that shares no code with the feed's, and
 * for writing a tag.
 */
public final class LibraryTables implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LibraryTables.class);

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
    return hasClient(table) ? fromClient(table) : readOnly(table, lookup(table, null));
  }

  /**
   * A table as the library sees it. Where its client for the catalog fails, it is given the
   * metadata file that the feed finds, so that an answer which only the client refuses hides no
   * table.
   *
   * @param lastSeen a metadata file of the table, beside which later ones are looked for too
   * @throws LibraryFailedException if the feed reads that file and the library does not
   */
  public TableListing listing(String table, String lastSeen) {
    if (hasClient(table)) {
      try {
        return new LibraryListing(table, fromClient(table));
      } catch (ActionRequiredException | RetryLaterException e) {
        LOG.debug("Iceberg's client cannot load {}", table, e);
      }
    }
    return new LibraryListing(table, readOnly(table, lookup(table, lastSeen)));
  }

  /** The same table as the feed sees it. */
  public TableListing ownListing(String table, String lastSeen) {
    return new OwnListing(lookup(table, lastSeen), reader.memory());
  }

  /** The way to commit to a table. It fails where the table can only be read. */
  public TableOperations operations(String table) {
    try {
      if (hasClient(table)
          && fromClient(table) instanceof HasTableOperations loaded
          && !(loaded.operations() instanceof StaticTableOperations)) {
        return loaded.operations();
      }
    } catch (LibraryFailedException e) {
      throw new ActionRequiredException(
          "Cannot commit to %s. %s Fix that problem, or use the engine that writes the table."
              .formatted(table, e.getMessage()),
          e);
    }
    throw new UsageException(
        "Cannot commit to "
            + table
            + ": snapfeed only reads tables at a location, in a Hadoop catalog, or in a Hive"
            + " metastore without Hive's own client. Use your query engine, or see \"Writing\" in"
            + " docs/catalogs.md.");
  }

  @Override
  public void close() {
    opened.forEach(Closeables::closeQuietly);
    opened.clear();
  }

  /** Iceberg's clients for Hadoop and Hive are not included. */
  private boolean hasClient(String table) {
    return TableName.parse(table)
        .filter(name -> !Set.of("hadoop", "hive").contains(catalogOf(name).type()))
        .isPresent();
  }

  private Table fromClient(String table) {
    TableName name = TableName.parse(table).orElseThrow();
    Catalog catalog = own(LibraryCatalogs.open(catalogOf(name)));
    try {
      return MetadataLoad.withOneRetry(() -> catalog.loadTable(LibraryCatalogs.identifier(name)));
    } catch (NoSuchTableException e) {
      throw new ActionRequiredException(noSuchTable(table), e);
    } catch (MetadataLoad.Abandoned e) {
      throw new LibraryFailedException(e.location(), e);
    } catch (SnapfeedException e) {
      throw e;
    } catch (RuntimeException e) {
      String attempt = "Cannot load " + table + ": ";
      throw AwsSignIn.explain(attempt, "the catalog's keys", e)
          .orElseGet(() -> new RetryLaterException(attempt + SnapfeedException.rootMessage(e), e));
    }
  }

  /** Finds a table as the feed does. */
  private Lookup.Found lookup(String table, @Nullable String lastSeen) {
    TableName name = TableName.parse(table).orElse(null);
    Lookup lookup;
    if (name == null) {
      lookup = inFolder(table, CatalogKeys.respell(storageProperties), lastSeen);
    } else if (catalogOf(name).type().equals("hadoop")) {
      CatalogConfig config = catalogOf(name);
      lookup =
          HadoopSource.folderOf(Locations.normalize(config.require("warehouse")), name)
              .map(folder -> inFolder(folder, config.properties(), lastSeen))
              .orElse(Lookup.Nothing.NOT_FOUND);
    } else {
      SourceContext context = new SourceContext(Selection.ALL, reader, RequestMeter.NONE);
      lookup = own(Sources.of(catalogOf(name), context)).lookup(table, null);
    }
    if (lookup instanceof Lookup.Found found) {
      return found;
    }
    throw new ActionRequiredException(noSuchTable(table));
  }

  private Lookup inFolder(
      String folder, Map<String, String> properties, @Nullable String lastSeen) {
    FolderTable table =
        new FolderTable(folder, own(new Storage(properties, List.of(), RequestMeter.NONE)), reader);
    // The feed may have found the table's metadata path elsewhere in its warehouse.
    if (lastSeen != null) {
      table.includeIfOwn(Locations.parent(lastSeen));
    }
    return table.lookup(null);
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
            : "A table's name starts with its catalog's name, as in %s.%s."
                .formatted(catalogs.get(0).name(), table);
    throw new UsageException("The settings have no catalog " + table.catalog() + ". " + advice);
  }

  private <T> T own(T resource) {
    opened.push(resource);
    return resource;
  }

  private static Table readOnly(String name, Lookup.Found found) {
    FileIO io = new TableFilesIO(found.files());
    String location = found.version().location();
    try {
      return new BaseTable(
          new StaticTableOperations(TableMetadataParser.read(io, location), io), name);
    } catch (RuntimeException e) {
      throw new LibraryFailedException(location, e);
    }
  }

  private static String noSuchTable(String table) {
    return "There is no table " + table + ". Check its name and the catalog's settings.";
  }
}
