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

/** The Iceberg tables among those of a {@link Metastore}. */
public final class MetastorePointers implements PointerCatalog {
  private final String name;
  private final Metastore metastore;
  private final Selection selection;
  private final NamespaceWalk namespaces;

  public MetastorePointers(String name, Metastore metastore, Selection selection) {
    this.name = name;
    this.metastore = metastore;
    this.selection = selection;
    this.namespaces = new NamespaceWalk(name, selection);
  }

  @Override
  public Map<TableName, String> pointers() {
    Map<TableName, String> pointers = new HashMap<>();
    Set<List<String>> swept = new HashSet<>();
    namespaces.walk(
        parent ->
            parent.isEmpty() ? metastore.databases().stream().map(List::of).toList() : List.of(),
        namespace -> {
          if (namespace.size() == 1) {
            metastore
                .tables(namespace.get(0))
                .forEach(
                    (table, parameters) ->
                        location(parameters)
                            .ifPresent(
                                location ->
                                    pointers.put(new TableName(name, namespace, table), location)));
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
    Optional<Map<String, String>> parameters =
        table.namespace().size() == 1
            ? metastore.table(table.namespace().get(0), table.name())
            : Optional.empty();
    return parameters
        .filter(MetastorePointers::isIceberg)
        .map(
            iceberg ->
                location(iceberg)
                    .orElseThrow(
                        () ->
                            new ActionRequiredException(
                                "Catalog "
                                    + name
                                    + " has no metadata_location for "
                                    + table
                                    + ". Repair the table's entry, or leave it out with"
                                    + " tables.exclude.")));
  }

  @Override
  public List<String> omissions() {
    return namespaces.omissions();
  }

  @Override
  public void close() {
    metastore.close();
  }

  private static boolean isIceberg(Map<String, String> parameters) {
    return "iceberg".equalsIgnoreCase(parameters.get("table_type"));
  }

  private static Optional<String> location(Map<String, String> parameters) {
    return Optional.ofNullable(parameters.get("metadata_location"))
        .filter(location -> isIceberg(parameters) && !location.isEmpty());
  }
}
