package io.snapfeed.service;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.replay.Point;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.format.ChangeSource;
import io.snapfeed.rows.layout.ColumnRules;
import io.snapfeed.rows.query.RangeChanges;
import io.snapfeed.rows.query.SnapshotRange;
import io.snapfeed.rows.query.TablePoints;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.settings.Settings;
import org.jspecify.annotations.Nullable;

/** The row changes of one table between two points of its own metadata, without Kafka. */
public final class ChangeQuery implements AutoCloseable {
  private final OneTable table;
  private final RowDiffer differ;
  private final ColumnRules rules;
  private final MetadataReader metadata;

  /** What is compared, and the changes, which the caller must close. */
  public record Result(String table, SnapshotRange range, RangeChanges changes) {
    public ChangeSource source() {
      SnapshotInfo to = range.to();
      return new ChangeSource(
          table,
          to == null ? null : to.snapshotId(),
          null,
          range.schema().schemaId(),
          range.change(),
          to == null ? 0 : to.timestampMs());
    }
  }

  public ChangeQuery(Settings settings, String argument) {
    SourceContext context = TableSources.context(settings, RequestMeter.NONE);
    this.rules = RowSettings.columns(settings);
    this.metadata = context.metadata();
    this.table = OneTable.open(settings, argument, context);
    this.differ = MemoryBudget.rowDiffer(settings);
  }

  /** Without points it is the last commit, and with one it is all since. */
  public Result between(@Nullable Point from, @Nullable Point to) {
    if (!(table.source().lookup(table.name(), null) instanceof Lookup.Found found)) {
      throw new ActionRequiredException("There is no Iceberg table at " + table.name() + ".");
    }
    TablePoints points = new TablePoints(table.name(), found, metadata);
    SnapshotRange range =
        from == null
            ? points.lastCommit()
            : SnapshotRange.of(
                found.version(),
                find(from, points),
                find(requireNonNullElse(to, new Point.Latest(Ref.MAIN)), points));
    return new Result(
        table.name(), range, new RangeChanges(differ, rules, table.name(), found, range));
  }

  @Override
  public void close() {
    differ.close();
    table.close();
  }

  private static @Nullable SnapshotInfo find(Point point, TablePoints points) {
    if (point instanceof Point.Snapshot snapshot) {
      return points.snapshot(snapshot.id());
    } else if (point instanceof Point.Latest latest) {
      return points.ref(latest.ref());
    } else if (point instanceof Point.Time time && time.ref().equals(Ref.MAIN)) {
      return points.mainAt(time.instant());
    }
    throw new UsageException(
        "Cannot find %s in the table's own metadata, which has no feed sequence numbers, and has times only for main. Find the snapshot id with `snapfeed refs`, which reads the feed's log."
            .formatted(point));
  }
}
