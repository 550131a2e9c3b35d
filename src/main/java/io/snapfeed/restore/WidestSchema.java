package io.snapfeed.restore;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** A schema with the dropped columns added that partition specs and equality deletes still name. */
final class WidestSchema {
  private final TableSchema schema;
  private final Map<Integer, Column> known;
  private final Map<Integer, Column> columns = new LinkedHashMap<>();

  private WidestSchema(TableSchema schema, Map<Integer, Column> known) {
    this.schema = schema;
    this.known = known;
    schema.columns().forEach(column -> columns.put(column.id(), column));
  }

  /**
   * Returns the schema itself if it has all that are needed.
   *
   * @param known by id; it has each needed column and those that hold it
   */
  static TableSchema of(TableSchema schema, Set<Integer> needed, Map<Integer, Column> known) {
    WidestSchema widest = new WidestSchema(schema, known);
    needed.forEach(widest::add);
    return widest.result();
  }

  /** Stands in for a source column of which only its partition values are left. */
  static Column standIn(int id, String transform) {
    boolean isTime = Set.of("year", "month", "day", "hour").contains(transform);
    return new Column(
        id, null, "dropped_" + id, isTime ? "timestamp" : "string", false, null, null, null);
  }

  private void add(int id) {
    if (columns.containsKey(id)) {
      return;
    }
    Column old = requireNonNull(known.get(id));
    if (old.parentId() != null) {
      add(old.parentId());
    }
    // Later files lack the column, and a later column may have its name.
    boolean isNameTaken =
        columns.values().stream()
            .anyMatch(
                other ->
                    Objects.equals(other.parentId(), old.parentId())
                        && other.name().equalsIgnoreCase(old.name()));
    columns.put(
        id,
        new Column(
            id,
            old.parentId(),
            isNameTaken ? old.name() + "_dropped_" + id : old.name(),
            old.type(),
            /* required= */ false,
            old.doc(),
            old.initialDefault(),
            old.writeDefault()));
  }

  private TableSchema result() {
    return columns.size() == schema.columns().size()
        ? schema
        : new TableSchema(
            schema.schemaId() == 0 ? 1 : schema.schemaId() - 1,
            List.of(),
            List.copyOf(columns.values()));
  }
}
