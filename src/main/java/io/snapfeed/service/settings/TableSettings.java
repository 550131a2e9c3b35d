package io.snapfeed.service.settings;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Glob;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.CatalogKeys;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Spelling;
import io.snapfeed.settings.Values;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** Which tables the feed watches, and how it reaches them. */
public final class TableSettings {
  static final Setting<String> CATALOGS =
      Setting.family(
          "catalog.",
          "`catalog.NAME.KEY` sets one of Iceberg's own catalog properties, such as `type`, `uri`,"
              + " `warehouse` or `s3.endpoint`. You can also paste lines from Spark"
              + " (`spark.sql.catalog.NAME.*`) or Kafka Connect (`iceberg.catalog.*`), and use the"
              + " property names of Flink and PyIceberg. The feed adds three properties."
              + " `requests-per-second` limits the requests of each instance (no limit by default)."
              + " `request-timeout-ms` is 30000 by default. `name` is the name that the writers use"
              + " for a JDBC catalog. See [catalogs](catalogs.md).");
  public static final Setting<List<String>> LOCATIONS =
      new Setting<>(
          "locations",
          "",
          TableSettings::splitLocations,
          "Table folders or whole warehouses to watch without a catalog, separated by commas."
              + " Locations given as arguments of `run` replace this setting.");
  public static final Setting<String> STORAGE =
      Setting.family(
          "storage.",
          "Iceberg `FileIO` properties for tables that are opened by location, such as"
              + " `storage.s3.endpoint` and `storage.client.region`. If not set, the AWS SDK's"
              + " usual variables and profiles apply.");
  public static final Setting<List<Glob>> TABLES =
      new Setting<>(
          "tables",
          "*",
          TableSettings::globs,
          "Names or globs of the catalog tables to watch, separated by commas, such as `lake.db.*`."
              + " A `*` also matches dots. For an exact name, the feed does not need the right to"
              + " list tables.");
  public static final Setting<List<Glob>> EXCLUDE =
      new Setting<>(
          "tables.exclude",
          "",
          TableSettings::globs,
          "Names, locations or globs of the tables not to watch.");

  static final List<Setting<?>> ALL = List.of(CATALOGS, TABLES, EXCLUDE, LOCATIONS, STORAGE);

  private TableSettings() {}

  /** The value of {@link #LOCATIONS} for locations that may hold commas. */
  public static String joinLocations(List<String> locations) {
    return locations.stream()
        .map(location -> "`" + location.replace("`", "``") + "`")
        .collect(Collectors.joining(","));
  }

  public static List<CatalogConfig> catalogs(Settings settings) {
    List<CatalogConfig> catalogs = CatalogConfig.group(settings.family(CATALOGS));
    for (CatalogConfig catalog : catalogs) {
      // A plug-in may have any keys.
      if (!catalog.type().equals("custom")) {
        String prefix = "catalog." + catalog.name() + ".";
        catalog.properties().keySet().forEach(key -> checkSpelling(prefix, key));
      }
    }
    settings.family(STORAGE).keySet().forEach(key -> checkSpelling("storage.", key));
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

  private static List<String> splitLocations(String text) {
    return Values.list(text).stream()
        .map(
            item ->
                item.matches("(?s)`.*`")
                    ? item.substring(1, item.length() - 1).replace("``", "`")
                    : item)
        .toList();
  }

  /** The globs of a setting that has a {@code NAME}, each with its key. */
  static List<Map.Entry<String, Glob>> globsByKey(Settings settings, Setting<List<Glob>> named) {
    return settings.names(named).stream()
        .map(named::named)
        .flatMap(
            setting ->
                settings.find(setting).orElse(List.of()).stream()
                    .map(glob -> Map.entry(setting.key(), glob)))
        .toList();
  }

  static List<Glob> globs(String text) {
    return Values.list(text).stream().map(TableArgument::name).map(Glob::new).toList();
  }
}
