package io.snapfeed.iceberg.catalog.pointer;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A catalog of databases, one level deep, whose tables of any format have parameters: Glue or Hive.
 */
public interface Metastore extends AutoCloseable {
  List<String> databases();

  /** The parameters of a database's tables, by name. Empty if there is no such database. */
  Map<String, Map<String, String>> tables(String database);

  /**
   * A table's parameters. Empty only if the catalog says definitely that there is no such table.
   */
  Optional<Map<String, String>> table(String database, String name);

  @Override
  void close();
}
