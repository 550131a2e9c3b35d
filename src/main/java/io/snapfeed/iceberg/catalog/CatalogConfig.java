package io.snapfeed.iceberg.catalog;

import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.library.LibraryCatalogs;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogUtil;

/** One catalog's name in the feed, and its properties in the spelling of Iceberg's Java library. */
public record CatalogConfig(String name, Map<String, String> properties) {
  static final String TIMEOUT = "request-timeout-ms";

  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}(\\.\\d{1,3})?");
  private static final Duration USUAL_TIMEOUT = Duration.ofSeconds(30);
  private static final Map<String, String> CLASS_OF_TYPE =
      Map.of(
          "rest", CatalogUtil.ICEBERG_CATALOG_REST,
          "jdbc", CatalogUtil.ICEBERG_CATALOG_JDBC,
          "glue", CatalogUtil.ICEBERG_CATALOG_GLUE,
          "hive", CatalogUtil.ICEBERG_CATALOG_HIVE,
          "hadoop", CatalogUtil.ICEBERG_CATALOG_HADOOP,
          "nessie", CatalogUtil.ICEBERG_CATALOG_NESSIE,
          "bigquery", CatalogUtil.ICEBERG_CATALOG_BIGQUERY);

  /** Groups keys of the form {@code NAME.KEY} by catalog. */
  public static List<CatalogConfig> group(Map<String, String> settings) {
    Map<String, Map<String, String>> catalogs = new TreeMap<>();
    for (String key : settings.keySet()) {
      String[] nameAndKey = key.split("\\.", 2);
      if (nameAndKey.length < 2 || nameAndKey[0].isEmpty()) {
        String why = "a catalog's settings need its name, as in catalog.lake." + key;
        throw new UsageException("Cannot use catalog." + key + ": " + why + ".");
      }
      catalogs
          .computeIfAbsent(nameAndKey[0], name -> new TreeMap<>())
          .put(nameAndKey[1], settings.get(key));
    }
    return catalogs.entrySet().stream()
        .map(
            catalog -> new CatalogConfig(catalog.getKey(), CatalogKeys.respell(catalog.getValue())))
        .toList();
  }

  /** The kind of catalog, in lower case: as given, or implied by its class or its URI. */
  public String type() {
    String implementation = find("catalog-impl").orElse(null);
    if (implementation != null) {
      // Hive's own client is used where somebody has both named and installed it, as for Kerberos.
      boolean wantsPlugin =
          implementation.equals(CatalogUtil.ICEBERG_CATALOG_HIVE)
              && LibraryCatalogs.isInstalled(implementation);
      return CLASS_OF_TYPE.entrySet().stream()
          .filter(type -> type.getValue().equals(implementation) && !wantsPlugin)
          .map(Map.Entry::getKey)
          .findFirst()
          .orElse("custom");
    }
    String uri = properties.getOrDefault("uri", "");
    String implied =
        uri.startsWith("http")
            ? "rest"
            : uri.startsWith("jdbc:") ? "jdbc" : uri.startsWith("thrift:") ? "hive" : "";
    return find("type").orElse(implied).toLowerCase(Locale.ROOT);
  }

  /** The name under which writers know the catalog, which a JDBC catalog stores with each table. */
  public String storedName() {
    return properties.getOrDefault("name", name);
  }

  /**
   * The properties with the catalog's class in place of its type, which Iceberg's library cannot
   * tell from the URI.
   */
  public Map<String, String> libraryProperties() {
    Map<String, String> named = new TreeMap<>(properties);
    named.remove("type");
    named.put("catalog-impl", implementation());
    return named;
  }

  public String require(String key) {
    String value = properties.getOrDefault(key, "");
    if (value.isEmpty()) {
      throw new UsageException(
          "Catalog " + name + " of type " + type() + " needs catalog." + name + "." + key + ".");
    }
    return value;
  }

  /** The {@code uri}, which must match. A wrong one is not quoted, as it may hold a password. */
  public String requireUri(String pattern, String example) {
    String uri = require("uri");
    if (!uri.matches(pattern)) {
      throw unusable("uri", "for type " + type() + " it looks like " + example);
    }
    return uri;
  }

  public Optional<String> find(String key) {
    return Optional.ofNullable(properties.get(key)).filter(value -> !value.isEmpty());
  }

  public Optional<Double> positiveNumber(String key) {
    Optional<String> text = find(key);
    if (text.isPresent()
        && (!NUMBER.matcher(text.get()).matches() || Double.parseDouble(text.get()) == 0)) {
      throw unusable(key + "=" + text.get(), "expected a number above 0");
    }
    return text.map(Double::parseDouble);
  }

  /** How long a request waits for the catalog. */
  public Duration timeout() {
    return millis(TIMEOUT).orElse(USUAL_TIMEOUT);
  }

  public Optional<Duration> millis(String key) {
    return positiveNumber(key).map(millis -> Duration.ofMillis((long) Math.ceil(millis)));
  }

  /** The class by which Iceberg's library reaches this catalog. */
  public String implementation() {
    return find("catalog-impl")
        .or(() -> Optional.ofNullable(CLASS_OF_TYPE.get(type())))
        .orElseGet(() -> require("catalog-impl"));
  }

  private UsageException unusable(String key, String why) {
    return new UsageException("Cannot use catalog." + name + "." + key + ": " + why + ".");
  }

  /** Hides the secrets. */
  @Override
  public String toString() {
    return name + properties.keySet();
  }
}
