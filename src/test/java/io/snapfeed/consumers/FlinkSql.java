package io.snapfeed.consumers;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.ManyTypes;
import io.snapfeed.testing.rows.RowTable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/flink-sql.md with Flink's {@code debezium-json}. Only .ci/consumers runs it. */
class FlinkSql {
  private static final Guide GUIDE = new Guide("flink-sql.md");
  private static final String ORDERS = "lake.shop.orders";
  private static final String IDS = "SELECT id FROM orders";
  private static final List<Types.NestedField> COLUMNS =
      List.of(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(3, "total", Types.DecimalType.of(10, 2)),
          optional(4, "placed_at", Types.TimestampType.withZone()));

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private Lake lake;

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void followsUpdatesDeletesAndARollbackPassesTombstonesAndFailsAtATruncation() throws Exception {
    RowTable orders = threeOrders(Set.of(1));
    try (TestFeed feed = startFeed("rows.on-schema=restate");
        FlinkJob job = new FlinkJob(table(), GUIDE.block("GROUP BY"))) {
      updateDeleteAndRollBack(orders, feed, job);
      assertThat(feed.rows(ORDERS).changes()).anyMatch(change -> change.value() == null);

      orders.table().updateSchema().renameColumn("placed_at", "ordered_at").commit();

      assertThat(job.awaitFailure()).contains("Corrupt Debezium JSON message", "\"op\":\"t\"");
    }
  }

  @Test
  void followsATableWithoutAKey() throws Exception {
    RowTable orders = threeOrders(Set.of());
    try (TestFeed feed = startFeed();
        FlinkJob job = new FlinkJob(table(), GUIDE.block("GROUP BY"))) {
      updateDeleteAndRollBack(orders, feed, job);
    }
  }

  @Test
  void ignoringParseErrorsSkipsATruncationAndDoublesTheRows() throws Exception {
    RowTable orders = threeOrders(Set.of(1));
    String lenient =
        table().replace("WITH (", "WITH ('debezium-json.ignore-parse-errors' = 'true',");
    try (TestFeed feed = startFeed("rows.on-schema=restate");
        FlinkJob job = new FlinkJob(lenient, IDS)) {
      orders.table().updateSchema().renameColumn("placed_at", "ordered_at").commit();
      feed.catchUpRows(ORDERS);

      job.awaitResult("[1]", "[2]", "[3]", "[1]", "[2]", "[3]");
    }
  }

  @Test
  void readsManyTypes() throws Exception {
    ManyTypes.create(lake, "shop.orders");
    String table =
        """
        CREATE TABLE orders (
          id BIGINT, flag BOOLEAN, `Item Count` INT, ratio FLOAT, `ceiling` DOUBLE, missing DOUBLE,
          total DECIMAL(38, 2), born DATE, opens TIME, seen TIMESTAMP(6), seen_tz TIMESTAMP_LTZ(6),
          seen_ns TIMESTAMP(9), seen_tz_ns TIMESTAMP_LTZ(9), note STRING, token STRING, photo BYTES,
          extra STRING, later STRING, tags ARRAY<STRING>, sizes ARRAY<BIGINT>,
          labels MAP<STRING, STRING>, place ROW<city STRING>
        """
            + table().substring(table().indexOf(") WITH"));
    try (TestFeed feed = startFeed();
        FlinkJob job = new FlinkJob(table, "SELECT * FROM orders")) {
      job.awaitResult(
          "[1, true, 7, 0.1, Infinity, NaN, -123456789012345678901234567890.50, 1969-07-20,"
              + " 23:59, 2024-03-01T10:11:12.000001, 2024-03-01T10:11:12.000001Z,"
              + " 2024-03-01T10:11:12.123456389, 2024-03-01T10:11:12.123456389Z, a \"b\","
              + " f79c3e09-677c-4bbd-a479-3f349cb785e7, [1, -1], 42, null, [a, b], [1, 2], {k=v},"
              + " +I[Oslo]]",
          "[2" + ", null".repeat(21) + "]");
    }
  }

  private static void updateDeleteAndRollBack(RowTable orders, TestFeed feed, FlinkJob job) {
    job.awaitResult("[eu, 2, 30.00]", "[us, 1, 5.25]");
    orders.rewrite(row -> row.get(0).equals(2L) ? row.copy("region", "us") : row);
    job.awaitResult("[eu, 1, 10.00]", "[us, 2, 25.25]");
    orders.deleteByPosition(row -> row.get(0).equals(1L));
    job.awaitResult("[us, 2, 25.25]");
    orders.rollBack();
    job.awaitResult("[eu, 1, 10.00]", "[us, 2, 25.25]");
    orders.deleteByEquality(
        List.of("id"), List.of(orders.row(3L)), List.of(order(orders, 4, "eu", "0.50")));
    feed.catchUpRows(ORDERS);
    job.awaitResult("[eu, 2, 10.50]", "[us, 1, 20.00]");
  }

  private RowTable threeOrders(Set<Integer> key) {
    RowTable orders =
        RowTable.create(
            lake, "shop.orders", 2, new Schema(COLUMNS, key), PartitionSpec.unpartitioned());
    return orders.append(
        order(orders, 1, "eu", "10.00"),
        order(orders, 2, "eu", "20.00"),
        order(orders, 3, "us", "5.25"));
  }

  private static Record order(RowTable orders, long id, String region, String total) {
    return orders.row(
        id, region, new BigDecimal(total), OffsetDateTime.parse("2024-03-01T10:11:12Z"));
  }

  private TestFeed startFeed(String... settings) {
    return new TestFeed(kafka, lake, GUIDE.feedSettings(settings)).catchUpRows(ORDERS);
  }

  private String table() {
    return GUIDE
        .block("CREATE TABLE")
        .replace("'snapfeed.", "'" + kafka.topics().prefix() + ".")
        .replace("localhost:9092", TestKafka.address());
  }
}
