package io.snapfeed.service.check;

import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableSchema;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.diff.TableSide;
import io.snapfeed.rows.layout.ColumnRules;
import io.snapfeed.rows.layout.RowLayout;
import io.snapfeed.rows.stage.RowOptions;
import io.snapfeed.value.Columns;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** Tries the rules for columns on the tables of one source, and reads a row of one of them. */
record RowCheck(TableSource source, RowOptions options, RowDiffer differ, Findings findings) {
  /** How many tables are loaded, besides those that a rule names in full. */
  private static final int MAX_SAMPLES = 20;

  /** Returns how many of these tables have row changes. */
  int run(Set<String> tables) {
    List<String> selected = tables.stream().filter(options::selects).toList();
    ColumnRules rules = options.columns();
    List<String> tried =
        Stream.concat(
                selected.stream().filter(rules::names),
                selected.stream()
                    .sorted(Comparator.comparing(table -> !rules.concern(table)))
                    .limit(MAX_SAMPLES))
            .distinct()
            .toList();
    AtomicBoolean hasRead = new AtomicBoolean();
    for (String table : tried) {
      findings.attempt(
          table,
          () -> {
            if (source.lookup(table, null) instanceof Lookup.Found found) {
              inspect(table, found.version());
              hasRead.set(hasRead.get() || readsRow(table, found));
            }
          });
    }
    if (!tried.isEmpty() && !hasRead.get()) {
      findings.warn(
          source.name(), "No row was read here, so the right to read data files is unchecked.");
    }
    return selected.size();
  }

  private void inspect(String table, TableVersion version) {
    TableSchema schema = version.description().schema();
    RowLayout layout = options.columns().layout(table, schema, version.schemas().values(), null);
    var unused = layout.row();
    Set<Integer> hidden =
        Columns.withDescendants(
            schema, Stream.concat(layout.excluded().stream(), layout.masked().stream()).toList());
    version.description().partitionSpecs().stream()
        .flatMap(spec -> spec.fields().stream())
        .flatMap(field -> field.sourceIds().stream())
        .filter(hidden::contains)
        .distinct()
        .forEach(
            id ->
                findings.warn(
                    table,
                    "It is partitioned by %s, so the events topic shows values that the table's row changes hide."
                        .formatted(schema.paths().get(id))));
  }

  /** False for a table without a data file. */
  private boolean readsRow(String table, Lookup.Found found) {
    TableVersion version = found.version();
    SnapshotInfo head = version.head(Ref.MAIN);
    RowLayout layout =
        options
            .columns()
            .layout(table, version.description().schema(), version.schemas().values(), null);
    Optional<String> read =
        differ.probe(
            new TableSide(
                found.files(),
                new TableTypes(version),
                head == null ? null : head.pointer(),
                layout.row()));
    read.ifPresent(format -> findings.ok(table, "Read a row of a data file (" + format + ")."));
    return read.isPresent();
  }
}
