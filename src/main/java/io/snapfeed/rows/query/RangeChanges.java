package io.snapfeed.rows.query;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableSchema;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.rows.RowChange;
import io.snapfeed.rows.diff.Bookmark;
import io.snapfeed.rows.diff.ChangeStream;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.diff.RowDifference;
import io.snapfeed.rows.diff.RowMemory;
import io.snapfeed.rows.diff.SideGoneException;
import io.snapfeed.rows.diff.TableSide;
import io.snapfeed.rows.layout.ColumnRules;
import io.snapfeed.rows.layout.LayoutChange;
import io.snapfeed.rows.layout.RowLayout;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowMask;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The row changes of a range, with the table's rules applied. When it is made only manifests have
 * been read. For one thread, but for {@link #progress}.
 */
public final class RangeChanges implements AutoCloseable {
  private final String table;
  private final RowMemory memory;
  private final RowMask mask;
  private final RowLayout layout;
  private final RowDifference difference;

  public RangeChanges(
      RowDiffer differ, ColumnRules rules, String table, Lookup.Found found, SnapshotRange range) {
    TableVersion version = found.version();
    this.table = table;
    this.memory = differ.memory();
    this.layout = rules.layout(table, range.schema(), version.schemas().values(), null);
    this.mask = layout.mask(rules.maskSecret());
    RowField row = layout.row();
    Stream.of(range.from(), range.to())
        .filter(Objects::nonNull)
        .forEach(
            snapshot -> requireReadableAs(SnapshotRange.schemaOf(version, snapshot), snapshot));
    Function<@Nullable SnapshotInfo, TableSide> side =
        snapshot ->
            new TableSide(
                found.files(),
                new TableTypes(version),
                snapshot == null ? null : snapshot.pointer(),
                row);
    RowDiffer.Request request =
        new RowDiffer.Request(
            side.apply(range.from()), side.apply(range.to()), layout.keyOf(row), false);
    this.difference = explained(table, () -> differ.compare(request));
  }

  /** The type of the changes' rows. */
  public RowField row() {
    return mask.type();
  }

  /** Their key's part of it; null without a key. */
  public @Nullable RowField key() {
    return layout.keyOf(row());
  }

  /** Whether a field of {@link #row}, or any inside it, is masked. */
  public boolean masks(RowField field) {
    return field.withDescendants().anyMatch(inner -> layout.masked().contains(inner.id()));
  }

  /** The size of the data files that may have to be read. */
  public long bytes() {
    return difference.bytes();
  }

  /** How much of the reading is done, from 0 to 1. */
  public double progress() {
    return difference.progress();
  }

  /**
   * Hands the changes over in their fixed order, for as long as the sink returns true. It can be
   * called once.
   *
   * @throws RetryLaterException if other large reads have the memory
   */
  public void read(Predicate<RowChange> sink) {
    try (RowMemory.Lease lease =
        memory
            .lease(bytes())
            .orElseThrow(
                () ->
                    new RetryLaterException(
                        "Other large reads are using the memory for rows. Try again shortly."))) {
      var unused = explained(table, () -> difference.settle(lease.budget()));
      try (ChangeStream changes =
          explained(table, () -> difference.read(lease.budget(), Bookmark.START))) {
        Supplier<@Nullable RowChange> next = changes::next;
        RowChange change = explained(table, next);
        while (change != null && sink.test(change.map(mask::apply))) {
          change = explained(table, next);
        }
      }
    }
  }

  @Override
  public void close() {
    difference.close();
  }

  /** {@code REPLACE TABLE} may give a field id any other type. */
  private void requireReadableAs(TableSchema written, SnapshotInfo snapshot) {
    Set<Integer> shown = layout.schema().paths().keySet();
    TableSchema shared =
        new TableSchema(
            written.schemaId(),
            List.of(),
            written.columns().stream().filter(column -> shown.contains(column.id())).toList());
    new LayoutChange(RowLayout.plain(shared), RowLayout.plain(layout.schema()), /* byName= */ false)
        .obstacle()
        .ifPresent(
            why -> {
              throw new ActionRequiredException(
                  ("Cannot compare the rows of %s: since snapshot %s %s, so no schema fits both"
                       + " snapshots. Compare two snapshots that are both before or both after that"
                       + " change.")
                      .formatted(table, snapshot.snapshotId(), why));
            });
  }

  private static <T extends @Nullable Object> T explained(String table, Supplier<T> read) {
    try {
      return read.get();
    } catch (SideGoneException e) {
      throw new ActionRequiredException(
          ("Cannot compare the rows of %s: the file %s does not exist. If its snapshot has expired,"
                  + " compare later snapshots. Otherwise restore the file.")
              .formatted(table, e.location()),
          e);
    }
  }
}
