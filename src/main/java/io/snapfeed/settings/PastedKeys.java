package io.snapfeed.settings;

import java.util.Optional;
import java.util.Set;

/** Translates catalog settings pasted from Spark, Kafka Connect or PyIceberg into snapfeed's. */
final class PastedKeys {
  private static final String SPARK = "spark.sql.catalog.";
  private static final String CONNECT = "iceberg.catalog.";

  /** The name that Kafka Connect's sink gives its catalog. */
  private static final String CONNECT_CATALOG = "iceberg";

  private static final Set<String> MEANINGLESS =
      Set.of("spark.sql.extensions", "spark.sql.defaultCatalog", "default-catalog", "max-workers");

  private PastedKeys() {}

  /** Whether a key is a YAML section of such settings, as spark.sql and catalog.lake are. */
  static boolean isSection(String key) {
    return SPARK.startsWith(key + ".")
        || CONNECT.startsWith(key + ".")
        || key.matches("catalog\\.[^.]+");
  }

  /** The key to use, or empty for a line that comes along in a paste and means nothing here. */
  static Optional<String> translate(String key) {
    if (key.startsWith(SPARK)) {
      String rest = key.substring(SPARK.length());
      boolean namesSparkClass = !rest.contains(".");
      return namesSparkClass ? Optional.empty() : Optional.of("catalog." + rest);
    } else if (key.startsWith(CONNECT)) {
      return Optional.of("catalog." + CONNECT_CATALOG + "." + key.substring(CONNECT.length()));
    } else if (MEANINGLESS.contains(key)) {
      return Optional.empty();
    }
    return Optional.of(key);
  }
}
