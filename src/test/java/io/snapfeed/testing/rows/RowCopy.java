package io.snapfeed.testing.rows;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import io.snapfeed.rows.stage.RowCommit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A consumer's copy of one table, which holds every record to the promises as it applies it. */
public final class RowCopy {
  private final boolean goesByName;
  private final Map<String, Integer> partitionsByKey = new HashMap<>();
  private final Map<String, Integer> idsByName = new HashMap<>();
  private Map<Map<Integer, Object>, Long> rows = new HashMap<>();
  private TableSchema schema;
  private String uuid;
  private long position;

  /** One that goes by name refuses a change of schema that a database sink could not follow. */
  public RowCopy(boolean goesByName) {
    this.goesByName = goesByName;
  }

  /** Applies the whole log, and shows the copy at each row commit. */
  public void apply(RowLog log, BiConsumer<RowCommit, Map<Map<Integer, Object>, Long>> atCommit) {
    List<RowLog.Change> changes = log.numbered();
    assertThat(changes)
        .map(RowLog.Change::position)
        .isEqualTo(LongStream.rangeClosed(1, changes.size()).boxed().toList());
    assertThat(log.commits()).map(RowCommit::sequence).isSorted();
    requireTombstones(log.changes());
    for (RowCommit commit : log.commits()) {
      List<RowLog.Change> own = changes.subList((int) position, (int) commit.position());
      position = commit.position();
      int start =
          IntStream.range(0, own.size()).filter(i -> own.get(i).op().equals("t")).max().orElse(-1)
              + 1;
      if (start > 0) {
        rows.clear();
        partitionsByKey.clear();
      }
      if (commit.schema() != null) {
        adopt(commit.schema(), !Objects.equals(uuid, commit.tableUuid()));
        uuid = commit.tableUuid();
      }
      applyCommit(own.subList(start, own.size()), commit);
      if (rows.isEmpty() && schema != null) {
        // No value of a dropped column is left, so its name may be used again.
        idsByName.keySet().retainAll(schema.paths().values());
      }
      atCommit.accept(commit, rows);
    }
  }

  private void applyCommit(List<RowLog.Change> changes, RowCommit commit) {
    Set<Object> removed = new HashSet<>();
    Set<Object> added = new HashSet<>();
    Map<String, Set<JsonNode>> keys = new HashMap<>();
    for (RowLog.Change change : changes) {
      JsonNode before = change.value().get("before");
      JsonNode after = change.value().get("after");
      assertThat(change.value().at("/source/sequence").asLong()).isEqualTo(commit.sequence());
      assertThat(List.of(before.isObject(), after.isObject()))
          .isEqualTo(List.of("ud".contains(change.op()), "rcu".contains(change.op())));
      if (before.isObject()) {
        Map<Integer, Object> row = RowValues.ofJson(schema, null, before);
        assertThat(rows.containsKey(row))
            .as("the copy has the row of change %s, %s", change.position(), change)
            .isTrue();
        rows.compute(row, (same, count) -> count == 1 ? null : count - 1);
        removed.add(row);
      }
      if (after.isObject()) {
        Map<Integer, Object> row = RowValues.ofJson(schema, null, after);
        rows.merge(row, 1L, Long::sum);
        added.add(row);
      }
      checkKey(change);
      keys.computeIfAbsent(change.op(), op -> new HashSet<>())
          .addAll(Stream.ofNullable(change.key()).toList());
    }
    assertThat(Collections.disjoint(removed, added)).as("no row is removed and added").isTrue();
    assertThat(
            Collections.disjoint(
                keys.getOrDefault("d", Set.of()), keys.getOrDefault("c", Set.of())))
        .as("no key is deleted and created")
        .isTrue();
    for (String op : List.of("c", "u", "d", "r")) {
      assertThat(commit.counts().get(op))
          .isEqualTo(changes.stream().filter(change -> change.op().equals(op)).count());
    }
  }

  private void checkKey(RowLog.Change change) {
    assertThat(change.key() == null).isEqualTo(schema.identifierFieldIds().isEmpty());
    if (change.key() != null) {
      Stream.of("before", "after")
          .map(change.value()::get)
          .filter(JsonNode::isObject)
          .forEach(
              row ->
                  change
                      .key()
                      .properties()
                      .forEach(
                          part -> assertThat(row.get(part.getKey())).isEqualTo(part.getValue())));
      String values = change.key().valueStream().toList().toString();
      assertThat(partitionsByKey.computeIfAbsent(values, first -> change.partition()))
          .isEqualTo(change.partition());
    }
  }

  /**
   * Another table's columns continue those with their names, and the same table's those with their
   * ids.
   */
  private void adopt(TableSchema next, boolean isOtherTable) {
    Map<Integer, String> oldPaths = rows.isEmpty() ? Map.of() : schema.paths();
    Map<Integer, Integer> oldIds = new HashMap<>();
    next.paths()
        .forEach(
            (id, path) ->
                oldPaths.forEach(
                    (oldId, oldPath) -> {
                      if (isOtherTable ? oldPath.equals(path) : oldId.equals(id)) {
                        oldIds.put(id, oldId);
                      }
                    }));
    if (rows.isEmpty()) {
      idsByName.clear();
      partitionsByKey.clear();
    }
    for (Column column : next.columns()) {
      String path = next.paths().get(column.id());
      Integer oldId = oldIds.get(column.id());
      if (goesByName && !rows.isEmpty()) {
        assertThat(idsByName.get(path))
            .as("the column that had the name %s", path)
            .isEqualTo(oldId);
        assertThat(oldId != null || column.initialDefault() == null)
            .as("%s has no new default", path)
            .isTrue();
      }
      idsByName.put(path, column.id());
    }
    Map<Map<Integer, Object>, Long> evolved = new HashMap<>();
    rows.forEach(
        (row, count) -> evolved.merge(RowValues.evolve(next, null, row, oldIds), count, Long::sum));
    rows = evolved;
    schema = next;
  }

  private static void requireTombstones(List<RowLog.Change> records) {
    for (List<RowLog.Change> partition :
        records.stream().collect(Collectors.groupingBy(RowLog.Change::partition)).values()) {
      JsonNode due = null;
      for (RowLog.Change record : partition) {
        assertThat(record.value() == null ? record.key() : null).isEqualTo(due);
        due = record.value() != null && record.op().equals("d") ? record.key() : null;
      }
      assertThat(due).isNull();
    }
  }
}
