package io.snapfeed.replay;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Column;
import io.snapfeed.event.ColumnChange;
import io.snapfeed.event.TableSchema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Compares the schemas of two tables, in which the same column id means nothing. */
final class ColumnsByName {
  private ColumnsByName() {}

  /** As {@link ColumnChange#between}, but columns are matched by their paths. */
  static List<ColumnChange> between(TableSchema earlier, TableSchema later) {
    Map<String, Integer> laterIds = new HashMap<>();
    later.paths().forEach((id, path) -> laterIds.put(path, id));
    Map<Integer, Integer> newIds = new HashMap<>();
    // No real id is negative, so such a column matches none.
    earlier.paths().forEach((id, path) -> newIds.put(id, laterIds.getOrDefault(path, -1 - id)));

    Map<Column, Column> originals = new LinkedHashMap<>();
    earlier.columns().forEach(column -> originals.put(renumbered(column, newIds), column));
    TableSchema renumbered =
        new TableSchema(
            earlier.schemaId(),
            earlier.identifierFieldIds().stream().map(id -> newIds.getOrDefault(id, id)).toList(),
            List.copyOf(originals.keySet()));
    return ColumnChange.between(renumbered, later).stream()
        .map(
            change ->
                new ColumnChange(
                    change.path(), change.kinds(), originals.get(change.before()), change.after()))
        .toList();
  }

  private static Column renumbered(Column column, Map<Integer, Integer> newIds) {
    return new Column(
        requireNonNull(newIds.get(column.id())),
        newIds.get(column.parentId()),
        column.name(),
        column.type(),
        column.required(),
        column.doc(),
        column.initialDefault(),
        column.writeDefault());
  }
}
