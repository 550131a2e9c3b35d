package io.snapfeed.value;

import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Parts of a {@link TableSchema}, whose columns are a flat list with parents before children. */
public final class Columns {
  private Columns() {}

  /** These ids, and those of all columns inside them. */
  public static Set<Integer> withDescendants(TableSchema schema, Collection<Integer> ids) {
    Set<Integer> all = new TreeSet<>();
    for (Column column : schema.columns()) {
      if (ids.contains(column.id())
          || (column.parentId() != null && all.contains(column.parentId()))) {
        all.add(column.id());
      }
    }
    return all;
  }

  /** The schema with only these columns, those inside them, and those that they are inside. */
  public static TableSchema withAncestors(TableSchema schema, Collection<Integer> ids) {
    Set<Integer> kept = withDescendants(schema, ids);
    for (int i = schema.columns().size() - 1; i >= 0; i--) {
      Column column = schema.columns().get(i);
      if (kept.contains(column.id()) && column.parentId() != null) {
        kept.add(column.parentId());
      }
    }
    return new TableSchema(
        schema.schemaId(),
        List.of(),
        schema.columns().stream().filter(column -> kept.contains(column.id())).toList());
  }

  public static Map<Integer, Column> byId(TableSchema schema) {
    Map<Integer, Column> columns = new LinkedHashMap<>();
    schema.columns().forEach(column -> columns.put(column.id(), column));
    return columns;
  }
}
