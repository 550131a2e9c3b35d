package io.snapfeed.rows.layout;

import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Column;
import io.snapfeed.event.Glob;
import io.snapfeed.event.TableSchema;
import io.snapfeed.settings.Spelling;
import io.snapfeed.value.Columns;
import io.snapfeed.value.RowMask;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The settings that shape rows, and the layout that they give a table. */
public record ColumnRules(
    List<ColumnRule> keys, List<ColumnRule> excluded, List<ColumnRule> masked, String maskSecret) {
  public static final ColumnRules NONE = new ColumnRules(List.of(), List.of(), List.of(), "");

  private static final int FINGERPRINT_LENGTH = 16;

  /** Whether any rule is about this table. If not, its layout needs no schema but the current. */
  public boolean concern(String table) {
    return Stream.of(keys, excluded, masked).anyMatch(rules -> !of(rules, table).isEmpty());
  }

  /** Whether a rule names this table in full. */
  public boolean names(String table) {
    return Stream.of(keys, excluded, masked)
        .flatMap(rules -> of(rules, table).stream())
        .anyMatch(rule -> rule.tables().isExact());
  }

  /** Whether any column of any table is excluded or masked. */
  public boolean hideColumns() {
    return !excluded.isEmpty() || !masked.isEmpty();
  }

  /** The rules under which a renamed table goes on hiding what it hid under its former names. */
  public ColumnRules inheritedBy(String table, List<String> formerNames) {
    UnaryOperator<ColumnRule> widen =
        rule ->
            !rule.tables().matches(table) && formerNames.stream().anyMatch(rule.tables()::matches)
                ? new ColumnRule(new Glob("*"), rule.columns())
                : rule;
    return new ColumnRules(
        keys,
        excluded.stream().map(widen).toList(),
        masked.stream().map(widen).toList(),
        maskSecret);
  }

  /** Whether the layout was made by the same rules. */
  public boolean made(String table, RowLayout layout) {
    return layout.rules().equals(fingerprint(table));
  }

  /**
   * A rule holds for a column under any name that it has ever had, so that a rename uncovers
   * nothing.
   *
   * @param history the table's other schemas
   * @param earlier the same table's last layout, which remembers what expired schemas no longer do
   */
  public RowLayout layout(
      String table,
      TableSchema schema,
      Collection<TableSchema> history,
      @Nullable RowLayout earlier) {
    List<TableSchema> schemas = Stream.concat(Stream.of(schema), history.stream()).toList();
    RowLayout same = earlier != null && made(table, earlier) ? earlier : null;
    Set<Integer> hidden =
        matches("rows.columns.exclude", of(excluded, table), schemas, same != null);
    Set<Integer> masks = matches("rows.columns.mask", of(masked, table), schemas, same != null);
    if (same != null) {
      hidden.addAll(same.excluded());
      masks.addAll(same.masked());
    }
    Set<Integer> left = Columns.withDescendants(schema, withContainers(schema, hidden));
    List<Integer> key = key(table, schemas, same);
    for (int id : key) {
      if (left.contains(id)) {
        throw new ActionRequiredException(
            ("The key column %s is in rows.columns.exclude. Use rows.columns.mask for it instead,"
                    + " or name another key in rows.key.")
                .formatted(schema.paths().get(id)));
      }
    }
    return new RowLayout(
        new TableSchema(
            schema.schemaId(),
            key,
            schema.columns().stream().filter(column -> !left.contains(column.id())).toList()),
        List.copyOf(hidden),
        List.copyOf(masks),
        fingerprint(table),
        masks.isEmpty() ? "" : RowMask.of("snapfeed", maskSecret).substring(0, FINGERPRINT_LENGTH));
  }

  /** Hides the secret. */
  @Override
  public String toString() {
    return "ColumnRules" + List.of(keys, excluded, masked);
  }

  private static List<ColumnRule> of(List<ColumnRule> rules, String table) {
    return rules.stream().filter(rule -> rule.tables().matches(table)).toList();
  }

  /** The first rule that matches decides. */
  private List<Integer> key(String table, List<TableSchema> schemas, @Nullable RowLayout same) {
    TableSchema schema = schemas.get(0);
    Map<Integer, Column> columns = Columns.byId(schema);
    List<ColumnRule> rules = of(keys, table);
    if (rules.isEmpty()) {
      return schema.identifierFieldIds().stream().sorted().toList();
    } else if (same != null && columns.keySet().containsAll(same.keyIds())) {
      return same.keyIds();
    }
    Set<Integer> ids = new TreeSet<>();
    for (String name : rules.get(0).columns()) {
      Column column =
          named(name, schemas)
              .map(columns::get)
              .filter(Objects::nonNull)
              .findFirst()
              .orElseThrow(() -> unknown("rows.key", name, schema));
      if (!isFitForKey(column, columns)) {
        throw new ActionRequiredException(
            "The column %s cannot be in rows.key, since it is nested or inside a list or a map."
                .formatted(name));
      }
      ids.add(column.id());
    }
    return List.copyOf(ids);
  }

  private static boolean isFitForKey(Column column, Map<Integer, Column> columns) {
    Column parent = columns.get(column.parentId());
    while (parent != null && parent.type().equals("struct")) {
      parent = columns.get(parent.parentId());
    }
    return parent == null && !Set.of("struct", "list", "map", "variant").contains(column.type());
  }

  /**
   * A rule for one table must name a column that it has had, or a typing error would hide nothing.
   */
  private static Set<Integer> matches(
      String setting, List<ColumnRule> rules, List<TableSchema> schemas, boolean wasChecked) {
    Set<Integer> ids = new TreeSet<>();
    for (ColumnRule rule : rules) {
      for (String name : rule.columns()) {
        List<Integer> found = named(name, schemas).toList();
        if (found.isEmpty() && rule.tables().isExact() && !wasChecked) {
          throw unknown(setting, name, schemas.get(0));
        }
        ids.addAll(found);
      }
    }
    return ids;
  }

  /** Engines differ on case, so it is ignored. The best matches come first. */
  private static Stream<Integer> named(String name, List<TableSchema> schemas) {
    return schemas.stream()
        .flatMap(
            schema ->
                schema.paths().entrySet().stream()
                    .filter(column -> column.getValue().equalsIgnoreCase(name))
                    .sorted(Comparator.comparing(column -> !column.getValue().equals(name))))
        .map(Map.Entry::getKey);
  }

  /** A list cannot do without its element, nor a map without its key or value. */
  private static Set<Integer> withContainers(TableSchema schema, Set<Integer> ids) {
    Map<Integer, Column> columns = Columns.byId(schema);
    Set<Integer> all = new HashSet<>(ids);
    for (int i = schema.columns().size() - 1; i >= 0; i--) {
      Column column = schema.columns().get(i);
      Column parent = columns.get(column.parentId());
      if (all.contains(column.id()) && parent != null && !parent.type().equals("struct")) {
        all.add(parent.id());
      }
    }
    return all;
  }

  private static ActionRequiredException unknown(String setting, String name, TableSchema schema) {
    return new ActionRequiredException(
        "The table has no column %s, which %s names. %s"
            .formatted(
                name,
                setting,
                Spelling.nearest(name, schema.paths().values(), Math.max(2, name.length() / 3))
                    .map(near -> "Did you mean " + near + "?")
                    .orElse("Correct the setting.")));
  }

  private String fingerprint(String table) {
    List<List<List<String>>> columns =
        Stream.of(keys, excluded, masked)
            .map(rules -> of(rules, table).stream().map(ColumnRule::columns).toList())
            .toList();
    return HashChain.hash(Json.write(columns)).substring(0, FINGERPRINT_LENGTH);
  }
}
