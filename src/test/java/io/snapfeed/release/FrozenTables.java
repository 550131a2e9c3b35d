package io.snapfeed.release;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.snapfeed.testing.Lake;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ImmutableGenericPartitionStatisticsFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;

/** The commits of the frozen feed, chosen so that every kind of stored state occurs. */
final class FrozenTables {
  /** A path of this length makes a record that {@link Freeze} does not let Kafka take. */
  static final int LONG_PATH = 40_000;

  private static final long CENTURY_MS = 100L * 365 * 24 * 60 * 60 * 1000;
  private static final Schema NESTED =
      new Schema(
          List.of(
              required(1, "id", Types.LongType.get(), "Schlüssel"),
              optional(2, "region", Types.StringType.get()),
              optional(
                  3, "price", Types.StructType.of(required(6, "net", Types.DecimalType.of(9, 2)))),
              optional(4, "notes", Types.ListType.ofOptional(7, Types.StringType.get())),
              optional(
                  5,
                  "counts",
                  Types.MapType.ofRequired(8, 9, Types.StringType.get(), Types.IntegerType.get()))),
          Set.of(1));

  private final Lake lake;
  private final Table orders;
  private final Table torn;
  private final Table paused;
  private final Table late;

  /** Makes the tables that exist before the feed first runs. */
  FrozenTables(Lake lake) {
    this.lake = lake;
    orders =
        lake.catalog()
            .createTable(
                TableIdentifier.of("db", "orders"),
                NESTED,
                PartitionSpec.builderFor(NESTED).identity("region").build(),
                Map.of("format-version", "3", "owner", "etl"));
    torn = lake.create("db.torn", 2);
    paused =
        lake.catalog()
            .buildTable(TableIdentifier.of("db", "a b.c"), Lake.SCHEMA)
            .withPartitionSpec(Lake.BY_REGION)
            .withLocation(lake.warehouse() + "/db/paused")
            .create();
    for (Table table :
        List.of(
            orders, torn, paused, lake.create("db.dropped", 2), lake.create("db.unwatched", 1))) {
      Lake.append(table, "eu", "größe");
    }
    late = lake.create("db.late", 2);
    late.updateProperties()
        .set("write.metadata.delete-after-commit.enabled", "true")
        .set("write.metadata.previous-versions-max", "1")
        .commit();
    appendWithLongPath(late);
    for (String region : List.of("eu", "us", "apac")) {
      Lake.append(late, region);
    }
    // One record of the cursor holds 128 known snapshots.
    Transaction history = lake.create("db.long", 2).newTransaction();
    for (int i = 0; i < 130; i++) {
      history.newFastAppend().commit();
    }
    Lake.append(history.table(), "eu");
    history.commitTransaction();
  }

  /** Commits that the feed publishes whole. */
  void commitHistory() {
    long first = orders.currentSnapshot().snapshotId();
    DataFile us = Lake.append(orders, "us").get(0);
    orders.newRowDelta().addDeletes(Lake.deletesOf(orders, us)).set("user", "etl").commit();
    long kept = orders.currentSnapshot().snapshotId();
    orders
        .manageSnapshots()
        .createTag("v1", kept)
        .setMaxRefAgeMs("v1", CENTURY_MS)
        .createBranch("dev", kept)
        .setMaxRefAgeMs("dev", CENTURY_MS)
        .setMaxSnapshotAgeMs("dev", CENTURY_MS)
        .setMinSnapshotsToKeep("dev", 2)
        .createBranch("unfollowed", kept)
        .commit();
    orders.newAppend().appendFile(Lake.dataFile(orders, "apac")).toBranch("dev").commit();
    orders.newAppend().appendFile(Lake.dataFile(orders, "eu")).stageOnly().commit();
    orders.newDelete().deleteFromRowFilter(Expressions.equal("region", "eu")).commit();
    orders.manageSnapshots().rollbackTo(kept).commit();

    Transaction changes = orders.newTransaction();
    changes.updateSchema().addColumn("rank", Types.IntegerType.get(), Literal.of(7)).commit();
    changes.updateSpec().addField("area", Expressions.truncate("region", 8)).commit();
    changes.replaceSortOrder().asc("id").desc("price.net").commit();
    String statistics = orders.location() + "/metadata/statistics";
    changes
        .updateStatistics()
        .setStatistics(new GenericStatisticsFile(kept, statistics + ".puffin", 90, 40, List.of()))
        .commit();
    changes
        .updatePartitionStatistics()
        .setPartitionStatistics(
            ImmutableGenericPartitionStatisticsFile.builder()
                .snapshotId(kept)
                .path(statistics + ".parquet")
                .fileSizeInBytes(80)
                .build())
        .commit();
    changes.commitTransaction();
    Lake.append(orders, "latam");
    orders.expireSnapshots().expireSnapshotId(first).cleanExpiredFiles(false).commit();

    lake.catalog().dropTable(TableIdentifier.of("db", "dropped"), /* purge= */ false);
  }

  /** Commits that the feed publishes in part, or not at all. */
  void commitUnfinished() {
    Lake.append(paused, "us");
    appendWithLongPath(orders);
    appendWithLongPath(torn);
  }

  /** Expires the snapshot of an open event, which can then only be aborted. */
  void loseHistory() {
    long current = torn.currentSnapshot().snapshotId();
    Lake.append(torn, "us");
    torn.expireSnapshots().expireSnapshotId(current).commit();
  }

  /** A snapshot whose metadata version is gone, so that a start there owes a gap. */
  long startOfLate() {
    return late.history().get(0).snapshotId();
  }

  private static void appendWithLongPath(Table table) {
    AppendFiles append = table.newFastAppend();
    for (int i = 0; i < 6; i++) {
      DataFile file = Lake.dataFile(table, "eu");
      append.appendFile(
          i != 4
              ? file
              : DataFiles.builder(table.spec())
                  .copy(file)
                  .withPath(table.location() + "/data/" + "x".repeat(LONG_PATH) + ".parquet")
                  .build());
    }
    append.commit();
  }
}
