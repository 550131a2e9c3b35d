package io.snapfeed.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestPostgres;
import io.snapfeed.testing.rows.ManyTypes;
import io.snapfeed.testing.rows.RowTable;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Follows docs/postgres-copy.md with Debezium's JDBC sink. Only .ci/consumers runs it. */
class PostgresCopy {
  private static final Guide GUIDE = new Guide("postgres-copy.md");
  private static final String ORDERS = "lake.shop.orders";
  private static ConnectWorker worker;

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();

  /** Of the connector, and of its table in PostgreSQL. */
  private final String name = kafka.topics().prefix().replace('-', '_');

  private Lake lake;

  @BeforeAll
  static void startServers() throws Exception {
    TestPostgres.execute(
        "CREATE USER copier PASSWORD 'secret'; GRANT CREATE ON SCHEMA public TO copier;"
            + " CREATE EXTENSION hstore");
    worker = new ConnectWorker(GUIDE.properties("# worker.properties"));
  }

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
  }

  @AfterEach
  void stop() throws Exception {
    worker.stop(name);
    lake.close();
  }

  @Test
  void followsUpdatesDeletesAndARollback() throws Exception {
    RowTable orders = threeOrders();
    try (TestFeed feed = startCopy(Map.of())) {
      awaitCopyOf(orders, feed);
      updateDeleteAndRollBack(orders, feed);
    }
  }

  @Test
  void followsARenamedColumnANameUsedAgainAndANewDefault() throws Exception {
    RowTable orders = threeOrders();
    Table table = orders.table();
    try (TestFeed feed = startCopy(Map.of())) {
      awaitCopyOf(orders, feed);

      table.updateSchema().renameColumn("region", "area").commit();
      awaitCopyOf(orders, feed);
      assertThat(select("region")).as("The old column stays, empty").containsOnly(cells("null"));

      table.updateSchema().deleteColumn("note").commit();
      orders.append(orders.row(4L, "eu"));
      awaitCopyOf(orders, feed);
      assertThat(select("note")).as("A dropped column keeps its values").contains(cells("gift"));

      table.updateSchema().addColumn("note", Types.StringType.get()).commit();
      awaitCopyOf(orders, feed);

      table
          .updateSchema()
          .addRequiredColumn("rank", Types.IntegerType.get(), Literal.of(5))
          .commit();
      orders.append(orders.row(5L, "us", "new", 1));
      awaitCopyOf(orders, feed);
      assertThat(select("rank")).contains(cells("5"), cells("1"));
    }
  }

  @Test
  void theSinkDoesNotWidenAColumn() throws Exception {
    RowTable orders = threeOrders();
    orders.table().updateSchema().addColumn("ratio", Types.FloatType.get()).commit();
    try (TestFeed feed = startCopy(Map.of())) {
      orders.append(orders.row(4L, "eu", null, 0.5f));
      awaitCopyOf(orders, feed);

      orders.table().updateSchema().updateColumn("ratio", Types.DoubleType.get()).commit();
      orders.append(orders.row(5L, "eu", null, 0.123456789012));

      awaitCopy(() -> assertThat(select("id, ratio")).contains(cells("5", "0.12345679")));
    }
  }

  @Test
  void aDroppedTableEmptiesItsCopy() throws Exception {
    RowTable orders = threeOrders();
    try (TestFeed feed = startCopy(Map.of())) {
      awaitCopyOf(orders, feed);

      lake.catalog().dropTable(TableIdentifier.of("shop", "orders"), /* purge= */ false);

      awaitCopy(() -> assertThat(select("id")).isEmpty());
    }
  }

  @Test
  void withoutTruncateEnabledTheSinkIgnoresATruncation() throws Exception {
    keepsARowThatOnlyATruncationRemoves(Map.of("truncate.enabled", "false"));
  }

  @Test
  void copiesManyTypes() throws Exception {
    ManyTypes.create(lake, "shop.orders");
    Map<String, String> expected = new LinkedHashMap<>();
    expected.put("flag", "boolean true");
    expected.put("Item Count", "integer 7");
    expected.put("ratio", "real 0.1");
    expected.put("ceiling", "double precision Infinity");
    expected.put("missing", "double precision null");
    expected.put("total", "numeric -123456789012345678901234567890.50");
    expected.put("born", "date 1969-07-20");
    expected.put("opens", "time without time zone 23:59:00.123456");
    expected.put("seen", "timestamp without time zone 2024-03-01 10:11:12.000001");
    expected.put("seen_tz", "timestamp with time zone 2024-03-01 10:11:12.000001+00");
    expected.put("seen_ns", "timestamp without time zone 2024-03-01 10:11:12.123456");
    expected.put("seen_tz_ns", "timestamp with time zone 2024-03-01 10:11:12.123456+00");
    expected.put("note", "text a \"b\"");
    expected.put("token", "uuid f79c3e09-677c-4bbd-a479-3f349cb785e7");
    expected.put("photo", "bytea \\x01ff");
    expected.put("extra", "json 42");
    expected.put("later", "text null");
    expected.put("tags", "text[] {a,b}");
    expected.put("sizes", "bigint[] {1,2}");
    expected.put("labels", "hstore \"k\"=>\"v\"");

    try (TestFeed feed = startCopy(Map.of(), "rows.columns.exclude=place")) {
      feed.catchUpRows(ORDERS);
      awaitCopy(() -> assertThat(select("id")).hasSize(2));
    }

    Map<String, String> copied = new LinkedHashMap<>();
    for (String column : expected.keySet()) {
      List<List<String>> rows = select("pg_typeof(\"%1$s\"), \"%1$s\"::text".formatted(column));
      copied.put(column, String.join(" ", rows.get(0)));
      assertThat(rows.get(1)).endsWith("null");
    }
    assertThat(copied).isEqualTo(expected);
  }

  @Test
  void theSinkRefusesAStruct() throws Exception {
    ManyTypes.create(lake, "shop.orders");

    try (TestFeed feed = startCopy(Map.of())) {
      feed.catchUpRows(ORDERS);
      assertThat(
              await()
                  .atMost(Snapfeed.PATIENCE)
                  .until(() -> worker.failure(name), trace -> !trace.isEmpty()))
          .contains("Failed to resolve column type for schema: STRUCT", "place");
    }
  }

  @Test
  void extractNewRecordStateFollowsUpdatesDeletesAndARollback() throws Exception {
    RowTable orders = threeOrders();
    try (TestFeed feed = startCopy(GUIDE.properties("ExtractNewRecordState"))) {
      awaitCopyOf(orders, feed);
      updateDeleteAndRollBack(orders, feed);
    }
  }

  @Test
  void extractNewRecordStateDropsATruncation() throws Exception {
    keepsARowThatOnlyATruncationRemoves(GUIDE.properties("ExtractNewRecordState"));
  }

  private RowTable threeOrders() {
    RowTable orders = RowTable.create(lake, "shop.orders", 3);
    return orders.append(orders.row(1L, "eu", "gift"), orders.row(2L, "eu"), orders.row(3L, "us"));
  }

  private void updateDeleteAndRollBack(RowTable orders, TestFeed feed) {
    orders.rewrite(row -> row.get(0).equals(1L) ? row.copy("note", null) : row);
    awaitCopyOf(orders, feed);
    orders.deleteByPosition(row -> row.get(0).equals(3L), orders.row(4L, "us"));
    awaitCopyOf(orders, feed);
    orders.rollBack();
    awaitCopyOf(orders, feed);
    orders.deleteByEquality(
        List.of("id"), List.of(orders.row(1L), orders.row(2L)), List.of(orders.row(2L, "us")));
    awaitCopyOf(orders, feed);
    assertThat(select("id, region")).containsExactly(cells("2", "us"), cells("3", "us"));
  }

  /** One commit deletes a row and renames a column, so the row gets no {@code d}. */
  private void keepsARowThatOnlyATruncationRemoves(Map<String, String> sink) throws Exception {
    RowTable orders = threeOrders();
    try (TestFeed feed = startCopy(sink)) {
      awaitCopyOf(orders, feed);

      Transaction both = orders.table().newTransaction();
      both.updateSchema().renameColumn("region", "area").commit();
      both.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      both.commitTransaction();
      feed.catchUpRows(ORDERS);
      orders.append(orders.row(4L, "eu"));

      awaitCopy(() -> assertThat(select("id")).contains(cells("4")));
      assertThat(select("id")).hasSize(4);
    }
  }

  private TestFeed startCopy(Map<String, String> sinkSettings, String... feedSettings)
      throws Exception {
    Map<String, String> sink = GUIDE.properties("# orders.properties");
    sink.put("name", name);
    sink.put("collection.name.format", name);
    sink.put("topics", sink.get("topics").replace("snapfeed", kafka.topics().prefix()));
    sink.put("connection.url", "jdbc:postgresql://" + TestPostgres.address());
    sink.putAll(sinkSettings);
    TestFeed feed = new TestFeed(kafka, lake, GUIDE.feedSettings(feedSettings)).catchUpRows(ORDERS);
    worker.start(sink);
    return feed;
  }

  /** Compares the columns that the table has now with a scan by Iceberg's library. */
  private void awaitCopyOf(RowTable table, TestFeed feed) {
    feed.catchUpRows(ORDERS);
    List<String> columns =
        table.table().schema().columns().stream().map(Types.NestedField::name).toList();
    List<List<String>> rows =
        table.scan().stream()
            .map(row -> columns.stream().map(column -> "" + row.getField(column)).toList())
            .toList();
    awaitCopy(
        () ->
            assertThat(select(String.join(", ", columns)))
                .containsExactlyInAnyOrderElementsOf(rows));
  }

  /** The sink may not have made the table or a column yet. */
  private void awaitCopy(ThrowingRunnable assertion) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(300))
        .failFast(() -> assertThat(worker.failure(name)).isEmpty())
        .ignoreException(IllegalStateException.class)
        .untilAsserted(assertion);
  }

  private List<List<String>> select(String columns) {
    try (var connection = TestPostgres.connect();
        var statement = connection.createStatement()) {
      statement.execute("SET TIME ZONE 'UTC'");
      ResultSet result =
          statement.executeQuery("SELECT " + columns + " FROM " + name + " ORDER BY id");
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(String.valueOf(result.getString(i)));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<String> cells(String... cells) {
    return List.of(cells);
  }
}
