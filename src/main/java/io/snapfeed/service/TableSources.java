package io.snapfeed.service;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.CatalogKeys;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.Sources;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.library.LibraryTables;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns the settings into the places where tables are found. */
public final class TableSources {
  private TableSources() {}

  /** The catalogs, then the locations. Nothing is contacted yet. */
  public static List<TableSource> of(Settings settings, RequestMeter meter) {
    SourceContext context = context(settings, meter);
    List<CatalogConfig> catalogs = catalogs(settings);
    List<String> locations = settings.get(TableSettings.LOCATIONS);
    if (catalogs.isEmpty() && locations.isEmpty()) {
      throw new UsageException(
          "There is nothing to watch. Name a table folder or a warehouse, as in `snapfeed run"
              + " /data/warehouse`, or a catalog, as in `--set"
              + " catalog.lake.uri=https://catalog.example.com`.");
    }
    context.selection().include().forEach(glob -> requireCatalogFor(glob, catalogs));
    return Stream.concat(
            catalogs.stream().map(catalog -> Sources.of(catalog, context)),
            locations.stream()
                .map(
                    location ->
                        Sources.at(location, settings.family(TableSettings.STORAGE), context)))
        .toList();
  }

  public static SourceContext context(Settings settings, RequestMeter meter) {
    Selection selection =
        new Selection(settings.get(TableSettings.TABLES), settings.get(TableSettings.EXCLUDE));
    List<Glob> secretKeys =
        Stream.of(FeedSettings.REDACT, FeedSettings.REDACT_EXTRA)
            .flatMap(keys -> settings.get(keys).stream())
            .toList();
    return new SourceContext(
        selection, new MetadataReader(new Redaction(secretKeys), MemoryBudget.pool()), meter);
  }

  /** What decides which tables are watched, in one spelling and without secrets. */
  public static String scope(Settings settings) {
    return Stream.of(
            catalogs(settings).stream()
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
        catalogs(settings),
        settings.family(TableSettings.STORAGE),
        context(settings, RequestMeter.NONE).metadata());
  }

  public static List<CatalogConfig> catalogs(Settings settings) {
    List<CatalogConfig> catalogs = CatalogConfig.group(settings.family(TableSettings.CATALOGS));
    for (CatalogConfig catalog : catalogs) {
      // A plug-in may have any keys.
      if (!catalog.type().equals("custom")) {
        catalog
            .properties()
            .keySet()
            .forEach(key -> checkSpelling("catalog." + catalog.name() + ".", key));
      }
    }
    settings.family(TableSettings.STORAGE).keySet().forEach(key -> checkSpelling("storage.", key));
    return catalogs;
  }

  /** The catalog of the settings with whose name this table's starts. */
  public static Optional<CatalogConfig> catalogOf(String table, Settings settings) {
    return TableName.parse(table)
        .flatMap(
            name ->
                catalogs(settings).stream()
                    .filter(catalog -> catalog.name().equals(name.catalog()))
                    .findFirst());
  }

  /**
   * Unknown keys are passed through, so only one that is very near a usual key of its own family is
   * refused.
   */
  private static void checkSpelling(String prefix, String key) {
    String family = key.substring(0, key.indexOf('.') + 1);
    List<String> peers =
        CatalogKeys.WELL_KNOWN.stream()
            .filter(known -> known.substring(0, known.indexOf('.') + 1).equals(family))
            .toList();
    if (!peers.contains(key)) {
      Spelling.nearest(key, peers, key.length() - family.length() < 8 ? 1 : 2)
          .ifPresent(
              near -> {
                throw new UsageException(
                    "Unknown setting " + prefix + key + ". Did you mean " + prefix + near + "?");
              });
    }
  }

  /** A pattern that lacks its catalog would quietly select nothing. */
  private static void requireCatalogFor(Glob glob, List<CatalogConfig> catalogs) {
    String literal = glob.literalPrefix();
    List<String> names = catalogs.stream().map(CatalogConfig::name).toList();
    if (!literal.isEmpty()
        && names.stream()
            .noneMatch(
                name ->
                    literal.startsWith(name + ".")
                        || (!glob.isExact() && name.startsWith(literal)))) {
      throw new UsageException(
          "Cannot use tables="
              + glob
              + ": "
              + (names.isEmpty()
                  ? "it selects among a catalog's tables, and no catalog is set. Narrow a location"
                      + " with tables.exclude."
                  : "a table's name starts with its catalog's, as in "
                      + names.get(0)
                      + "."
                      + glob
                      + "."));
    }
  }
}
