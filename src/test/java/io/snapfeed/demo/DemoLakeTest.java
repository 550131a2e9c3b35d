package io.snapfeed.demo;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.iceberg.storage.LocalFileIO;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo's commits, as Iceberg's own reader sees them. */
class DemoLakeTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("shop", "orders");

  @TempDir Path folder;

  @Test
  void itCarriesOnFromTheReleasesLakeAndAnInterruptedRoundWithoutDamage() throws IOException {
    Map<String, String> properties = new HashMap<>(DemoLake.onDisk(folder));
    properties.put("io-impl", LocalFileIO.class.getName());
    try (JdbcCatalog catalog =
        (JdbcCatalog) CatalogUtil.buildIcebergCatalog("demo", properties, null)) {
      writeAsTheReleaseDid(catalog);
      try (DemoLake interrupted = new DemoLake("demo", properties)) {
        assertThat(interrupted.isNew()).isFalse();
        LongStream.range(0, 5).forEach(step -> interrupted.step());
      }
      try (DemoLake lake = new DemoLake("demo", properties)) {
        LongStream.range(0, lake.roundLength()).forEach(step -> lake.step());
      }

      Table orders = catalog.loadTable(ORDERS);
      assertThat(rows(orders, orders.currentSnapshot().snapshotId())).hasSize(8);
      assertThat(orders.snapshots())
          .allSatisfy(
              snapshot ->
                  assertThat(rows(orders, snapshot.snapshotId()))
                      .map(row -> row.getField("id"))
                      .doesNotHaveDuplicates());
      assertCompactionsKeepRows(orders);
      assertCompactionsKeepRows(catalog.loadTable(TableIdentifier.of("shop", "clicks")));
    }
  }

  /** Avro, an equality delete that has more than the id, no identifier fields and no status. */
  private static void writeAsTheReleaseDid(JdbcCatalog catalog) {
    Schema schema =
        new Schema(
            Types.NestedField.required(1, "id", Types.LongType.get()),
            Types.NestedField.required(2, "region", Types.StringType.get()),
            Types.NestedField.optional(3, "amount_cents", Types.LongType.get()));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("region").build();
    RowTable old = new RowTable(catalog.createTable(ORDERS, schema, spec)).writing(FileFormat.AVRO);
    old.append(
        LongStream.range(0, 40).mapToObj(id -> old.row(id, id < 20 ? "eu" : "us", 100L)).toList());
    old.deleteByEquality(List.of("id", "region"), List.of(old.row(25L, "us")), List.of());
  }

  private static void assertCompactionsKeepRows(Table table) throws IOException {
    List<Snapshot> compactions = new ArrayList<>();
    table.snapshots().forEach(compactions::add);
    compactions.removeIf(snapshot -> !snapshot.operation().equals(DataOperations.REPLACE));
    assertThat(compactions).isNotEmpty();
    for (Snapshot compaction : compactions) {
      assertThat(rows(table, compaction.snapshotId()))
          .containsExactlyInAnyOrderElementsOf(rows(table, compaction.parentId()));
    }
  }

  private static List<Record> rows(Table table, long snapshotId) throws IOException {
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> scan =
        IcebergGenerics.read(table).useSnapshot(snapshotId).project(table.schema()).build()) {
      // Where there are deletes, the reader adds a column for the position.
      for (Record found : scan) {
        Record row = GenericRecord.create(table.schema());
        table
            .schema()
            .columns()
            .forEach(column -> row.setField(column.name(), found.getField(column.name())));
        rows.add(row);
      }
    }
    return rows;
  }
}
