package io.snapfeed.service;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Glob;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.layout.ColumnRules;
import io.snapfeed.rows.query.RangeChanges;
import io.snapfeed.rows.query.SnapshotRange;
import io.snapfeed.rows.stage.RowStage;
import io.snapfeed.service.settings.ConsoleSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.web.EventRows;
import io.snapfeed.web.RowRefusals;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Finds an event's snapshots in its table as that is now, and compares their rows for the console.
 *
 * @param maxBytes the most data that one request may have to read
 */
record ConsoleRows(
    List<Glob> tables,
    ColumnRules rules,
    List<TableSource> sources,
    RowDiffer differ,
    long maxBytes)
    implements EventRows {
  /** To {@code snapfeed changes}, a time before the first snapshot is the table without rows. */
  private static final String BEFORE_ANY_SNAPSHOT = "1970-01-01T00:00:00Z";

  /** Shares the memory and the connections of the row changes, if they run in this process. */
  static ConsoleRows of(Service service) {
    Settings settings = service.settings();
    Optional<RowStage> stage = service.rowStage();
    return new ConsoleRows(
        settings.get(RowSettings.TABLES),
        RowSettings.columns(settings),
        stage.map(RowStage::sources).orElseGet(() -> ownSources(service)),
        stage.map(RowStage::differ).orElseGet(() -> ownDiffer(service)),
        settings.get(ConsoleSettings.MAX_DATA_SIZE));
  }

  @Override
  public void requireShown(String table) {
    var unused = sourceOf(table);
  }

  @Override
  public Changes open(
      CommitRecord event, @Nullable SnapshotPointer snapshot, List<String> formerNames) {
    Lookup.Found found = lookUp(event);
    TableVersion version = found.version();
    if (snapshot != null && !version.holds(snapshot)) {
      throw RowRefusals.expired(event, snapshot.snapshotId());
    }
    SnapshotRange range =
        SnapshotRange.asWritten(
            version,
            find(event.baseSnapshotId(), version, event),
            find(event.snapshotId(), version, event));
    RangeChanges changes =
        new RangeChanges(
            differ, rules.inheritedBy(event.table(), formerNames), event.table(), found, range);
    if (changes.bytes() > maxBytes) {
      changes.close();
      throw RowRefusals.of(
          event,
          "that may read %s of data files, and console.max-data-size allows %s. `%s` has no limit"
              .formatted(Units.bytes(changes.bytes()), Units.bytes(maxBytes), command(event)));
    }
    return new TextChanges(range.schema(), changes);
  }

  private TableSource sourceOf(String table) {
    if (tables.stream().noneMatch(glob -> glob.matches(table))) {
      throw new ActionRequiredException(
          ("The rows of %s are not shown, since rows.tables does not select it on this instance."
                  + " Add the table to rows.tables to let the console read its data files.")
              .formatted(table));
    }
    return sources.stream()
        .filter(source -> source.selects(table))
        .findFirst()
        .orElseThrow(
            () ->
                new ActionRequiredException(
                    ("Cannot read the rows of %s: no catalog or location of this instance has the"
                         + " table. Give this instance the feed's catalog.*, locations, storage.*"
                         + " and rows.* settings.")
                        .formatted(table)));
  }

  private Lookup.Found lookUp(CommitRecord event) {
    if (!(sourceOf(event.table()).lookup(event.table(), null) instanceof Lookup.Found found)) {
      throw RowRefusals.of(
          event,
          "the table has since been dropped or renamed. If it has a new name, give that to `"
              + command(event)
              + "`");
    } else if (!found.version().isSameTable(event.tableUuid())) {
      throw RowRefusals.of(
          event,
          "the name now belongs to another table, with another UUID. Open an event of that table");
    }
    return found;
  }

  private static @Nullable SnapshotInfo find(
      @Nullable Long id, TableVersion version, CommitRecord event) {
    if (id == null) {
      return null;
    }
    return Optional.ofNullable(version.snapshots().get(id))
        .orElseThrow(() -> RowRefusals.expired(event, id));
  }

  private static String command(CommitRecord event) {
    String table = event.table();
    return "snapfeed changes %s %s %s"
        .formatted(
            table.matches("[\\w./:-]+") ? table : "'" + table.replace("'", "'\\''") + "'",
            Objects.toString(event.baseSnapshotId(), BEFORE_ANY_SNAPSHOT),
            Objects.toString(event.snapshotId(), event.ref()));
  }

  private static List<TableSource> ownSources(Service service) {
    Settings settings = service.settings();
    if (settings.get(RowSettings.TABLES).isEmpty()
        || (TableSettings.catalogs(settings).isEmpty()
            && settings.get(TableSettings.LOCATIONS).isEmpty())) {
      return List.of();
    }
    return TableSources.of(settings).stream().map(service::own).toList();
  }

  private static RowDiffer ownDiffer(Service service) {
    return service.own(
        MemoryBudget.rowDiffer(
            service.settings(),
            service.data().folder("scratch"),
            /* cacheBytes= */ 0,
            bytes -> {}));
  }
}
