package io.snapfeed.service;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.Sources;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The one table that a command's argument names, and its source. */
record OneTable(TableSource source, String name) implements AutoCloseable {
  private static final int MAX_NAMES = 3;

  /** Takes a name in a catalog of the settings, a table's folder or one of its metadata files. */
  static OneTable open(Settings settings, String argument, SourceContext context) {
    Optional<CatalogConfig> catalog =
        TableSettings.catalogOf(TableArgument.name(argument), settings);
    if (catalog.isPresent()) {
      return new OneTable(Sources.of(catalog.get(), context), TableArgument.name(argument));
    }
    TableSource source = Sources.at(argument, settings.family(TableSettings.STORAGE), context);
    try {
      return new OneTable(source, onlyTable(source));
    } catch (RuntimeException e) {
      source.close();
      throw e;
    }
  }

  @Override
  public void close() {
    source.close();
  }

  private static String onlyTable(TableSource source) {
    Set<String> tables = source.list();
    if (tables.isEmpty()) {
      throw new ActionRequiredException(
          "There is no Iceberg table at "
              + source.name()
              + ": no metadata folder there holds a *.metadata.json file. If the table has a"
              + " write.metadata.path, name that folder.");
    } else if (!tables.contains(source.name())) {
      throw new UsageException(
          source.name()
              + " is not a table, but holds "
              + Units.count(tables.size(), "table")
              + ". Name one, such as "
              + tables.stream().sorted().limit(MAX_NAMES).collect(Collectors.joining(" or ")));
    }
    return source.name();
  }
}
