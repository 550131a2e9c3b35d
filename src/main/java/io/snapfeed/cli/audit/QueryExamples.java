package io.snapfeed.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import io.snapfeed.event.TableName;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** How to read a restored table in each engine, ready to paste. */
final class QueryExamples {
  private QueryExamples() {}

  /** By the engine's name. */
  static Map<String, String> of(String metadataLocation, @Nullable String registeredAs) {
    String file = pythonText(metadataLocation);
    Map<String, String> queries = new LinkedHashMap<>();
    queries.put(
        "Spark",
        registeredAs == null
            ? "spark.read.format(\"iceberg\").load(" + file + ").show()"
            : "SELECT * FROM " + sparkName(registeredAs) + ";");
    queries.put(
        "DuckDB", "SELECT * FROM iceberg_scan('" + metadataLocation.replace("'", "''") + "');");
    queries.put(
        "PyIceberg",
        "from pyiceberg.table import StaticTable; StaticTable.from_metadata("
            + file
            + ").scan().to_arrow()");
    return queries;
  }

  /** Python and Scala both read a JSON string. */
  private static String pythonText(String text) {
    return new String(Json.write(text), UTF_8);
  }

  private static String sparkName(String name) {
    return TableName.split(name).stream()
        .map(part -> part.matches("[A-Za-z_]\\w*") ? part : "`" + part.replace("`", "``") + "`")
        .collect(Collectors.joining("."));
  }
}
