package io.snapfeed.service;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.IgnoredKeys;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.Sources;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the settings into the places where tables are found. */
public final class TableSources {

  private TableSources() {}

  /** The catalogs, then the locations. Nothing is contacted yet. */
  public static List<TableSource> of(Settings settings) {
    return of(settings, context(settings, RequestMeter.NONE));
  }

  /** What the settings ask of a catalog or of storage, and the feed does not do. */
  public static List<String> warnings(Settings settings) {
    return Stream.concat(
            TableSettings.catalogs(settings).stream()
                .map(
                    catalog ->
                        IgnoredKeys.warnings(
                            "catalog." + catalog.name() + ".", catalog.properties())),
            Stream.of(IgnoredKeys.warnings("storage.", settings.family(TableSettings.STORAGE))))
        .flatMap(List::stream)
        .toList();
  }

  /** The same, with a meter of the caller's. */
  public static List<TableSource> of(Settings settings, SourceContext context) {
    requireNamed(settings);
    List<CatalogConfig> catalogs = TableSettings.catalogs(settings);
    List<String> locations = settings.get(TableSettings.LOCATIONS);
    context.selection().include().forEach(glob -> requireCatalogFor("tables", glob, catalogs));
    return Stream.concat(
            catalogs.stream().map(catalog -> Sources.of(catalog, context)),
            locations.stream()
                .map(
                    location ->
                        Sources.at(location, settings.family(TableSettings.STORAGE), context)))
        .toList();
  }

  /** Whether the settings name a catalog or a location. */
  public static boolean areNamed(Settings settings) {
    return !TableSettings.catalogs(settings).isEmpty()
        || !settings.get(TableSettings.LOCATIONS).isEmpty();
  }

  static void requireNamed(Settings settings) {
    if (!areNamed(settings)) {
      throw new UsageException(
          "There is nothing to watch. Name a table folder or a warehouse, as in `snapfeed run"
              + " /data/warehouse`, or a catalog, as in `--set"
              + " catalog.lake.uri=https://catalog.example.com`.");
    }
  }

  static SourceContext context(Settings settings, RequestMeter meter) {
    Selection selection =
        new Selection(settings.get(TableSettings.TABLES), settings.get(TableSettings.EXCLUDE));
    return new SourceContext(
        selection,
        new MetadataReader(FeedSettings.redaction(settings), MemoryBudget.pool()),
        meter);
  }

  /** What decides which tables are watched, in one spelling and without secrets. */
  public static String scope(Settings settings) {
    return Stream.of(
            TableSettings.catalogs(settings).stream()
                .map(
                    catalog ->
                        catalog.name()
                            + " "
                            + catalog.properties().get("uri")
                            + " "
                            + catalog.properties().get("warehouse")),
            settings.get(TableSettings.LOCATIONS).stream()
                .map(location -> "at " + Locations.normalize(location)),
            settings.get(TableSettings.TABLES).stream().map(glob -> "+" + glob),
            settings.get(TableSettings.EXCLUDE).stream().map(glob -> "-" + glob))
        .flatMap(lines -> lines)
        .map(settings.secrets()::scrub)
        .sorted()
        .collect(Collectors.joining("\n"));
  }

  /** The same tables through Iceberg's own library. */
  public static LibraryTables library(Settings settings) {
    return new LibraryTables(
        TableSettings.catalogs(settings),
        settings.family(TableSettings.STORAGE),
        context(settings, RequestMeter.NONE).metadata());
  }

  /** Refuses a pattern that chooses among the watched tables, and can match none. */
  static void checkGlobs(Settings settings) {
    List<CatalogConfig> catalogs = TableSettings.catalogs(settings);
    AllSettings.globs(settings).stream()
        .filter(named -> !TableName.isLocation(named.getValue().pattern()))
        .forEach(named -> requireCatalogFor(named.getKey(), named.getValue(), catalogs));
  }

  /** A pattern that lacks its catalog would quietly select nothing. */
  private static void requireCatalogFor(String key, Glob glob, List<CatalogConfig> catalogs) {
    String literal = glob.literalPrefix();
    List<String> names = catalogs.stream().map(CatalogConfig::name).toList();
    if (!literal.isEmpty()
        && names.stream()
            .noneMatch(
                name ->
                    literal.startsWith(name + ".")
                        || (!glob.isExact() && name.startsWith(literal)))) {
      throw new UsageException(
          "Cannot use "
              + key
              + "="
              + glob
              + ": "
              + (names.isEmpty()
                  ? "it selects among a catalog's tables, and no catalog is set. "
                      + (key.equals("tables")
                          ? "Narrow a location with tables.exclude."
                          : "A table without a catalog is named by its folder, as in */"
                              + glob.pattern().replace('.', '/')
                              + ".")
                  : "a table's name starts with its catalog's name, as in "
                      + names.get(0)
                      + "."
                      + glob
                      + "."));
    }
  }
}
