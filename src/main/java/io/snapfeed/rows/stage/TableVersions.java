package io.snapfeed.rows.stage;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Column;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.storage.FileGoneException;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.diff.Side;
import io.snapfeed.rows.diff.SideGoneException;
import io.snapfeed.rows.diff.TableSide;
import io.snapfeed.rows.layout.ColumnRules;
import io.snapfeed.rows.layout.LayoutChange;
import io.snapfeed.rows.layout.RowLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The two versions of one attempt, the copy's and the log's last, and the way to their files. It
 * asks the catalog at most once, and only if that is needed. For one thread.
 */
final class TableVersions {
  private final RowStage stage;
  private final String table;
  private final RowCursor cursor;
  private @Nullable Lookup current;
  private Lookup.@Nullable Found target;
  private @Nullable RowLayout layout;
  private @Nullable LayoutChange change;

  TableVersions(RowStage stage, String table, RowCursor cursor) {
    this.stage = stage;
    this.table = table;
    this.cursor = cursor;
  }

  /** Whether the catalog has no later version than the log. */
  boolean isCurrent() {
    return current() instanceof Lookup.Found found
        && TableVersion.sameFile(found.version().location(), cursor.log().metadataLocation());
  }

  /**
   * Whether the table still has the snapshot of the log's last commit, so that its files should
   * exist.
   */
  boolean holdsTarget() {
    return holds(cursor.log().main());
  }

  boolean holdsCopy() {
    return cursor.copy() == null || holds(cursor.copy().snapshot());
  }

  /** The layout of the log's last commit. */
  RowLayout layout() {
    if (layout == null) {
      ColumnRules rules =
          stage
              .options()
              .columns()
              .inheritedBy(table, Stream.ofNullable(cursor.log().formerName()).toList());
      RowCursor.Shape shape = cursor.shape();
      RowLayout earlier = shape != null && isSameTable() ? shape.layout() : null;
      TableSchema schema = description().schema();
      boolean needsHistory =
          rules.concern(table)
              && !(shape != null
                  && earlier != null
                  && rules.made(table, earlier)
                  && shape.description().schema().equals(schema));
      layout =
          rules.layout(
              table,
              schema,
              needsHistory ? target().version().schemas().values() : List.of(),
              earlier);
    }
    return layout;
  }

  /** From the copy's layout to that. */
  LayoutChange layoutChange() {
    if (change == null) {
      change = new LayoutChange(requireNonNull(cursor.shape()).layout(), layout(), !isSameTable());
    }
    return change;
  }

  /** The shape of a copy that has followed to the log's last commit, or has started again there. */
  RowCursor.Shape shape(boolean followed) {
    RowCursor.Shape before = followed ? cursor.shape() : null;
    int highest = description().schema().columns().stream().mapToInt(Column::id).max().orElse(0);
    return new RowCursor.Shape(
        description(),
        layout(),
        before == null ? List.of() : layoutChange().formerNames(before.formerNames()),
        before == null || !isSameTable() ? highest : Math.max(highest, before.highestFieldId()));
  }

  /** Whether files that both versions have may show other values now. */
  boolean mayRebind() {
    RowCursor.Shape shape = requireNonNull(cursor.shape());
    return layoutChange().mayUncoverValues(shape.highestFieldId())
        || !DataReader.nameMapping(shape.description())
            .equals(DataReader.nameMapping(description()));
  }

  /** The log's last commit against nothing. */
  RowDiffer.Request wholeTable() {
    TableSide side = targetSide();
    return new RowDiffer.Request(side.emptied(), side, layout().keyOf(side.row()), false);
  }

  /** The log's last commit against the copy. */
  RowDiffer.Request sinceCopy() {
    TableSide side = targetSide();
    RowCursor.Copy copy = requireNonNull(cursor.copy());
    TableDescription old = requireNonNull(cursor.shape()).description();
    Lookup.Found found = isSameTable() ? target() : former(Side.BASE, copy.metadataLocation());
    // Both sides must spell a partition of one table in one way.
    TableDescription spelled = isSameTable() ? withSchema(old, description().schema()) : old;
    TableSide base =
        new TableSide(
            found.files(),
            types(spelled, old.schema(), found),
            copy.snapshot(),
            layoutChange().oldRowsAsNew(),
            () -> stage.inventories().at(table, copy.sequence()));
    return new RowDiffer.Request(base, side, layout().keyOf(side.row()), mayRebind());
  }

  /**
   * Only a commit that is half published is worth a replay of the log; any other is passed over.
   */
  private TableSide targetSide() {
    LoggedTable log = cursor.log();
    RowCursor.Shape shape = cursor.shape();
    TableSchema other =
        shape != null && isSameTable() ? shape.description().schema() : description().schema();
    return new TableSide(
        target().files(),
        types(description(), other, target()),
        log.main(),
        layout().row(),
        () ->
            cursor.sent().open() == null
                ? Optional.empty()
                : stage.inventories().at(table, log.sequence()));
  }

  private TableDescription description() {
    return requireNonNull(cursor.description());
  }

  private boolean isSameTable() {
    return cursor.copy() != null && cursor.copy().belongsTo(cursor.log().uuid());
  }

  private boolean holds(@Nullable SnapshotPointer snapshot) {
    return snapshot == null
        || (current() instanceof Lookup.Found found && found.version().holds(snapshot));
  }

  private Lookup.Found target() {
    if (target == null) {
      target =
          current() instanceof Lookup.Found found
                  && found.version().isSameTable(cursor.log().uuid())
              ? found
              : former(Side.TARGET, cursor.log().metadataLocation());
    }
    return target;
  }

  /**
   * The rights to a table's files often end with the table, and then its files are as good as gone.
   */
  private Lookup.Found former(Side side, String metadataLocation) {
    try {
      return source().lookupFormer(metadataLocation);
    } catch (FileGoneException | ActionRequiredException e) {
      throw new SideGoneException(side, metadataLocation, e);
    }
  }

  private Lookup current() {
    if (current == null) {
      current = source().lookup(table, null);
    }
    return current;
  }

  private TableSource source() {
    return stage.sources().stream()
        .filter(source -> source.selects(table))
        .findFirst()
        .orElseThrow(
            () ->
                new ActionRequiredException(
                    "No catalog or location of this instance has the table. Give this instance the"
                        + " feed's catalog or location settings, or leave the table out of"
                        + " rows.tables."));
  }

  private static TableTypes types(
      TableDescription description, TableSchema other, Lookup.Found found) {
    List<TableSchema> schemas = new ArrayList<>(List.of(other));
    schemas.addAll(found.version().schemas().values());
    return new TableTypes(description, schemas, found.version().snapshots());
  }

  private static TableDescription withSchema(TableDescription table, TableSchema schema) {
    return new TableDescription(
        table.tableFormatVersion(),
        table.location(),
        schema,
        table.defaultSpecId(),
        table.partitionSpecs(),
        table.sortOrder(),
        table.properties(),
        table.statistics());
  }
}
