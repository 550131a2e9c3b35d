package io.snapfeed.iceberg.catalog.pointer;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.TableName;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.remote.NamespaceWalk;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Glue or Hive: one level of databases, whose tables of any format have parameters. */
public abstract class Metastore implements PointerCatalog {
  protected final String name;
  private final Selection selection;
  private final NamespaceWalk namespaces;

  protected Metastore(String name, Selection selection) {
    this.name = name;
    this.selection = selection;
    this.namespaces = new NamespaceWalk(name, selection);
  }

  protected abstract List<String> databases();

  /** The parameters of a database's tables, by name. Empty if there is no such database. */
  protected abstract Map<String, Map<String, String>> tablesOf(String database);

  /** A table's parameters. Empty only if the catalog says definitely that there is none. */
  protected abstract Optional<Map<String, String>> table(String database, String name);

  @Override
  public Map<TableName, String> pointers() {
    Map<TableName, String> pointers = new HashMap<>();
    Set<List<String>> swept = new HashSet<>();
    namespaces.walk(
        parent -> parent.isEmpty() ? databases().stream().map(List::of).toList() : List.of(),
        namespace -> {
          if (namespace.size() == 1) {
            for (var table : tablesOf(namespace.get(0)).entrySet()) {
              TableName found = new TableName(name, namespace, table.getKey());
              location(table.getValue()).ifPresent(location -> pointers.put(found, location));
            }
            swept.add(namespace);
          }
        });
    // A table that is named in full must be noticed when it appears, also where no glob reaches.
    for (String exact : selection.exactNames(name)) {
      TableName table = TableName.parse(exact).orElseThrow();
      try {
        if (!swept.contains(table.namespace())) {
          pointer(table).ifPresent(location -> pointers.put(table, location));
        }
      } catch (ActionRequiredException e) {
        // The table's own lookup reports it.
      }
    }
    return pointers;
  }

  @Override
  public Optional<String> pointer(TableName table) {
    Map<String, String> parameters =
        table.namespace().size() == 1
            ? table(table.namespace().get(0), table.name()).orElse(Map.of())
            : Map.of();
    Optional<String> location = location(parameters);
    if (location.isEmpty() && isIceberg(parameters)) {
      throw new ActionRequiredException(
          String.format(
              "Catalog %s has no metadata_location for %s. Repair the table's entry, or leave it"
                  + " out with tables.exclude.",
              name, table));
    }
    return location;
  }

  @Override
  public List<String> omissions() {
    return namespaces.omissions();
  }

  private static boolean isIceberg(Map<String, String> parameters) {
    return "iceberg".equalsIgnoreCase(parameters.get("table_type"));
  }

  private static Optional<String> location(Map<String, String> parameters) {
    return Optional.ofNullable(parameters.get("metadata_location"))
        .filter(location -> isIceberg(parameters) && !location.isEmpty());
  }
}
