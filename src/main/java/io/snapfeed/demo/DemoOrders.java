package io.snapfeed.demo;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.snapfeed.demo.DemoFiles.LiveRow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;

/** The jobs that write {@code shop.orders}. It stays small enough to read every change of it. */
final class DemoOrders {
  static final String REGION = "region";

  private static final String AMOUNT = "amount_cents";
  private static final String STATUS = "status";
  private static final String COUPON = "coupon";
  private static final List<String> REGIONS = List.of("eu", "us", "apac", "latam");
  private static final int KEPT_PER_REGION = 2;

  static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, DemoFiles.ID, Types.LongType.get()),
              required(2, REGION, Types.StringType.get()),
              optional(3, AMOUNT, Types.LongType.get()),
              optional(4, STATUS, Types.StringType.get())),
          Set.of(1));

  private final DemoTable orders;
  private final Random random;
  private long lastId;

  /** A table that release 0.1.0 made is given the column that it lacks. */
  DemoOrders(Table table, Random random) {
    this.orders = new DemoTable(new DemoFiles(table));
    this.random = random;
    addColumn(STATUS, "Placed or shipped");
    this.lastId = REGIONS.stream().flatMap(this::rows).mapToLong(DemoTable::id).max().orElse(1000);
  }

  Table table() {
    return orders.table();
  }

  /** Two new orders in each region, not yet committed. */
  AppendFiles append(String... regions) {
    AppendFiles append = table().newAppend();
    for (String region : regions) {
      append.appendFile(orders.files().write(List.of(newOrder(region), newOrder(region))));
    }
    return append;
  }

  void load(String... regions) {
    DemoTable.commit(append(regions), "load-orders", "etl");
  }

  /** A copy-on-write update: a whole file is replaced, and one row changes. */
  void ship(String region) {
    newest(region)
        .map(live -> DemoTable.id(live.row()))
        .ifPresent(
            id ->
                DemoTable.commit(
                    orders.copyOnWrite(
                        rows ->
                            rows.stream()
                                .map(
                                    row ->
                                        DemoTable.id(row) == id ? row.copy(STATUS, "shipped") : row)
                                .toList()),
                    "ship-orders",
                    "warehouse"));
  }

  /** A merge-on-read update. */
  void discount(String region) {
    newest(region)
        .ifPresent(
            live -> {
              Record row = live.row().copy(AMOUNT, (Long) live.row().getField(AMOUNT) * 9 / 10);
              if (table().schema().findField(COUPON) != null) {
                row.setField(COUPON, "SAVE10");
              }
              DemoTable.commit(orders.mergeOnRead(live, row), "apply-discount", "support");
            });
  }

  /** An equality delete of the oldest order. */
  void erase(String region) {
    rows(region)
        .findFirst()
        .ifPresent(
            row ->
                DemoTable.commit(
                    table().newRowDelta().addDeletes(orders.files().equalityDelete(row)),
                    "erase-customer",
                    "privacy"));
  }

  void deleteAll(String region) {
    DemoTable.commit(
        table().newDelete().deleteFromRowFilter(Expressions.equal(REGION, region)),
        "cleanup",
        "analyst");
  }

  void compact(String region) {
    orders.compact(region).ifPresent(same -> DemoTable.commit(same, "compact", "maintenance"));
  }

  /** Overwrites a whole partition with the same rows, but for a correction of the first. */
  void restate(String region) {
    List<Record> rows = new ArrayList<>(rows(region).toList());
    if (!rows.isEmpty()) {
      rows.set(0, rows.get(0).copy(AMOUNT, (Long) rows.get(0).getField(AMOUNT) + 100));
      DemoTable.commit(
          table().newReplacePartitions().addFile(orders.files().write(rows)),
          "restate-" + region,
          "etl");
    }
  }

  /** A copy-on-write delete of all but the newest orders. */
  void archive() {
    Set<Long> old =
        REGIONS.stream()
            .flatMap(
                region ->
                    rows(region)
                        .map(DemoTable::id)
                        .sorted(Comparator.reverseOrder())
                        .skip(KEPT_PER_REGION))
            .collect(Collectors.toSet());
    if (!old.isEmpty()) {
      DemoTable.commit(
          orders.copyOnWrite(
              rows -> rows.stream().filter(row -> !old.contains(DemoTable.id(row))).toList()),
          "archive-orders",
          "maintenance");
    }
  }

  /** The column stays, since a copy by name could not follow if it came and went. */
  void addCoupons() {
    addColumn(COUPON, "The code entered at checkout");
  }

  private void addColumn(String name, String doc) {
    if (table().schema().findField(name) == null) {
      table().updateSchema().addColumn(name, Types.StringType.get(), doc).commit();
    }
  }

  private Record newOrder(String region) {
    Record row = GenericRecord.create(table().schema());
    row.setField(DemoFiles.ID, ++lastId);
    row.setField(REGION, region);
    row.setField(AMOUNT, 500L + 50L * random.nextInt(190));
    row.setField(STATUS, "placed");
    return row;
  }

  private Stream<Record> rows(String region) {
    return orders.rows(region).stream().map(LiveRow::row);
  }

  private Optional<LiveRow> newest(String region) {
    return orders.rows(region).stream().reduce((older, newer) -> newer);
  }
}
