package io.snapfeed.service.settings;

import io.snapfeed.event.Glob;
import io.snapfeed.settings.Setting;
import io.snapfeed.settings.Values;
import java.util.List;
import java.util.stream.Collectors;

/** Which tables the feed watches, and how it reaches them. */
public final class TableSettings {
  public static final Setting<String> CATALOGS =
      Setting.family(
          "catalog.",
          "`catalog.NAME.KEY` is Iceberg's own catalog property, such as `type`, `uri`, `warehouse`"
              + " or `s3.endpoint`. Lines pasted from Spark (`spark.sql.catalog.NAME.*`) or Kafka"
              + " Connect (`iceberg.catalog.*`) work too, as do Flink's and PyIceberg's spellings."
              + " The feed adds `requests-per-second` (a budget for each instance; none by"
              + " default), `request-timeout-ms` (30000) and `name` (the writers' name for a JDBC"
              + " catalog). See [catalogs](catalogs.md).");
  public static final Setting<List<String>> LOCATIONS =
      new Setting<>(
          "locations",
          "",
          TableSettings::splitLocations,
          "Table folders or whole warehouses to watch without a catalog, separated by commas. The"
              + " arguments of `run` replace it.");
  public static final Setting<String> STORAGE =
      Setting.family(
          "storage.",
          "Iceberg `FileIO` properties for what is opened by location, such as"
              + " `storage.s3.endpoint` and `storage.client.region`. Without them the AWS SDK's"
              + " usual variables and profiles apply.");
  public static final Setting<List<Glob>> TABLES =
      new Setting<>(
          "tables",
          "*",
          TableSettings::globs,
          "Names or globs of the catalogs' tables to watch, separated by commas, such as"
              + " `lake.db.*`. A `*` also crosses dots. An exact name needs no right to list.");
  public static final Setting<List<Glob>> EXCLUDE =
      new Setting<>(
          "tables.exclude", "", TableSettings::globs, "Names, locations or globs to leave out.");

  public static final List<Setting<?>> ALL = List.of(CATALOGS, TABLES, EXCLUDE, LOCATIONS, STORAGE);

  private TableSettings() {}

  /** The value of {@link #LOCATIONS} for locations that may hold commas. */
  public static String joinLocations(List<String> locations) {
    return locations.stream()
        .map(location -> "`" + location.replace("`", "``") + "`")
        .collect(Collectors.joining(","));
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

  private static List<Glob> globs(String text) {
    return Values.list(text).stream().map(TableArgument::name).map(Glob::new).toList();
  }
}
