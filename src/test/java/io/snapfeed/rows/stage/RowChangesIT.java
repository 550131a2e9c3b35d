package io.snapfeed.rows.stage;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.FeedRecord;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.PlainFiles;
import io.snapfeed.testing.rows.RowLog;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.value.RowMask;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each kind of commit publishes. */
class RowChangesIT {
  private static final String ORDERS = "lake.db.orders";
  private static final String USERS = "lake.db.users";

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
  void updatesDeletesAndARollbackAreWhatChanged() {
    RowTable orders = RowTable.create(lake, "db.orders", 3);
    orders.append(orders.row(1L, "eu"), orders.row(2L, "eu"), orders.row(3L, "us"));
    orders.rewrite(row -> row.get(0).equals(2L) ? row.copy("note", "gift") : row);
    orders.deleteByPosition(row -> row.get(0).equals(3L));
    orders.rollBack();
    orders.deleteByEquality(List.of("id"), List.of(orders.row(1L)), List.of(orders.row(1L, "us")));
    orders.compact(rows -> rows);

    try (TestFeed feed = new TestFeed(kafka, lake, "rows.tables=*", "rows.start=earliest")) {
      RowLog log = feed.catchUpRows(ORDERS).rows(ORDERS);

      assertThat(log.changes())
          .map(Object::toString)
          .containsExactly(
              "c [1,\"eu\",null]",
              "c [2,\"eu\",null]",
              "c [3,\"us\",null]",
              "u [2,\"eu\",null] [2,\"eu\",\"gift\"]",
              "d [3,\"us\",null]",
              "tombstone {\"id\":3}",
              "c [3,\"us\",null]",
              "u [1,\"eu\",null] [1,\"us\",null]");
      assertThat(log.numbered())
          .map(change -> change.value().at("/source/change").asText())
          .containsExactly(
              "append", "append", "append", "overwrite", "delete", "rollback", "overwrite");
      assertThat(log.commits())
          .map(RowCommit::position)
          .containsExactly(0L, 3L, 4L, 5L, 6L, 7L, 7L);
      assertThat(log.commits())
          .map(RowCommit::sequence)
          .isEqualTo(
              feed.records(ORDERS).stream()
                  .filter(record -> record.part().endOfCommit())
                  .map(FeedRecord::sequence)
                  .toList());
      assertThat(log.commits())
          .filteredOn(commit -> commit.schema() != null)
          .containsExactly(log.commits().get(0));
      assertThat(log.lastCommit().metadataLocation())
          .isEqualTo(Lake.metadataLocation(orders.table()));
    }
  }

  @Test
  void aFeedWithoutRowsMakesNoTopicAndNeedsNoResetToGetThem() {
    RowTable orders = RowTable.create(lake, "db.orders", 2);
    RowTable users = RowTable.create(lake, "db.users", 2);
    orders
        .append(orders.row(1L), orders.row(2L))
        .rewrite(row -> row.get(0).equals(1L) ? null : row);
    users.append(users.row(1L));
    try (TestFeed feed = new TestFeed(kafka, lake);
        Admin admin = kafka.admin()) {
      feed.catchUp(ORDERS, USERS);
      assertThat(KafkaAccess.result(admin.listTopics().names()))
          .filteredOn(topic -> topic.startsWith(kafka.topics().prefix()))
          .containsExactlyInAnyOrderElementsOf(kafka.topics().all());
      assertThat(feed.metrics().find("snapfeed.rows.read").counter()).isNull();
    }

    try (TestFeed feed = new TestFeed(kafka, lake, "rows.tables=" + ORDERS)) {
      feed.catchUpRows(ORDERS);
      orders.append(orders.row(3L));
      users.append(users.row(2L));
      assertThat(feed.catchUpRows().rows(ORDERS).lines())
          .containsExactly("r [2,null,null]", "c [3,null,null]");
      assertThat(feed.rows(USERS).commits()).isEmpty();
    }

    orders.append(orders.row(4L));
    try (TestFeed feed = new TestFeed(kafka, lake, "rows.tables=*", "rows.start=now")) {
      feed.catchUpRows(ORDERS, USERS);
      users.append(users.row(3L));
      RowTable later = RowTable.create(lake, "db.later", 2);
      later.append(later.row(1L));
      feed.catchUpRows("lake.db.later");

      assertThat(feed.rows(ORDERS).lines())
          .containsExactly("r [2,null,null]", "c [3,null,null]", "c [4,null,null]");
      assertThat(feed.rows(USERS).lines()).containsExactly("c [3,null,null]");
      assertThat(feed.rows(USERS).lastCommit().schema()).isNotNull();
      assertThat(feed.rows("lake.db.later").lines()).containsExactly("c [1,null,null]");
    }
  }

  @ParameterizedTest
  @CsvSource({"verify, 1", "trust, 0"})
  void aCompactionThatChangesRowsIsReportedUnlessItIsTrusted(String compactions, int found) {
    RowTable orders = RowTable.create(lake, "db.orders", 2);
    orders
        .append(orders.row(1L), orders.row(2L))
        .compact(rows -> List.of(rows.get(1), rows.get(0)));
    orders
        .compact(rows -> List.of(orders.row(1L), orders.row(2L, "eu")))
        .compact(rows -> rows.subList(0, 1));

    try (TestFeed feed =
        new TestFeed(
            kafka,
            lake,
            "rows.tables=*",
            "rows.start=earliest",
            "rows.compactions=" + compactions)) {
      RowLog log = feed.catchUpRows(ORDERS).rows(ORDERS);

      assertThat(log.commits())
          .map(RowCommit::position)
          .containsExactly(0L, 2L, 2L, 2L + found, 2L + 2L * found);
      assertThat(feed.metrics().get("snapfeed.rows.damaging.compactions").counter().count())
          .isEqualTo(2 * found);
      assertThat(feed.metrics().get("snapfeed.rows.changes").tag("op", "d").counter().count())
          .isEqualTo(found);
    }
  }

  @Test
  void masksKeysAndNamesThatKafkaConfuses() {
    RowTable first = RowTable.create(lake, "db.order_items", 2);
    RowTable second = RowTable.create(lake, "db_order.items", 2);
    RowTable odd = RowTable.create(lake, "db.größe", 2);
    first.append(first.row(1L, "eu", "private"), first.row(1L, "us", "private"));
    second.append(second.row(2L));
    odd.append(odd.row(3L));
    List<String> tables = List.of("lake.db.order_items", "lake.db_order.items", "lake.db.größe");

    try (TestFeed feed =
            new TestFeed(
                kafka,
                lake,
                "rows.tables=*",
                "rows.columns.mask=id",
                "rows.columns.exclude=note",
                "rows.columns.mask-secret=sixteen characters",
                "topic.config.rows.retention.ms=86400000");
        Admin admin = kafka.admin()) {
      feed.catchUpRows(tables.toArray(String[]::new));

      String mask = RowMask.of("1", "sixteen characters");
      RowLog log = feed.rows(tables.get(0));
      assertThat(log.lines())
          .containsExactly("r [\"" + mask + "\",\"eu\"]", "r [\"" + mask + "\",\"us\"]");
      assertThat(log.changes().get(0).key().get("id").asText()).isEqualTo(mask);
      assertThat(log.lastCommit().duplicateKeys()).isEqualTo(1);
      assertThat(log.lastCommit().schema().columns())
          .map(column -> column.name() + " " + column.type())
          .containsExactly("id string", "region string");
      assertThat(tables).map(table -> feed.rows(table).lines().size()).containsExactly(2, 1, 1);
      assertThat(
              new TopicSetup(admin, Optional.empty())
                  .describe(log.lastCommit().topic())
                  .orElseThrow()
                  .config())
          .containsEntry("retention.ms", "86400000");
    }
  }

  @Test
  void aRenamedTableGoesOnHidingItsColumns() {
    RowTable users = RowTable.create(lake, "db.users", 2);
    users.append(users.row(1L, "eu", "private"));
    try (TestFeed feed =
        new TestFeed(kafka, lake, "rows.tables=*", "rows.columns.exclude=" + USERS + ":note")) {
      feed.catchUpRows(USERS);
      lake.catalog()
          .renameTable(TableIdentifier.parse("db.users"), TableIdentifier.parse("db.backup"));

      assertThat(feed.catchUpRows("lake.db.backup").rows("lake.db.backup").lines())
          .containsExactly("r [1,\"eu\"]");
    }
  }

  /** No file changes in either, and yet {@code SELECT *} does. */
  @Test
  void valuesThatANewMappingOrAReturningColumnUncoversArePublished() throws IOException {
    RowTable imported = RowTable.create(lake, "db.imported", 2);
    Table table = imported.table();
    table
        .updateProperties()
        .set(DataReader.NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
        .commit();
    table
        .newAppend()
        .appendFile(
            PlainFiles.describe(
                table, PlainFiles.write(folder, FileFormat.PARQUET, Map.of("extra", "there"))))
        .commit();
    imported.append(imported.row(8L));
    table.updateSchema().addColumn("extra", Types.StringType.get()).commit();
    RowTable orders = RowTable.create(lake, "db.orders", 2);
    orders
        .append(orders.row(1L, "eu", "kept"))
        .table()
        .updateSchema()
        .deleteColumn("note")
        .commit();
    TableOperations operations = ((BaseTable) orders.table()).operations();
    operations.commit(
        operations.current(),
        TableMetadata.buildFrom(operations.current()).setCurrentSchema(0).build());

    try (TestFeed feed = new TestFeed(kafka, lake, "rows.tables=*", "rows.start=earliest")) {
      feed.catchUpRows("lake.db.imported", ORDERS);

      assertThat(feed.rows("lake.db.imported").lines())
          .containsExactly(
              "c [7,null,null]", "c [8,null,null]", "u [7,null,null,null] [7,null,null,\"there\"]");
      assertThat(feed.rows(ORDERS).lines())
          .containsExactly("c [1,\"eu\",\"kept\"]", "u [1,\"eu\",null] [1,\"eu\",\"kept\"]");
    }
  }
}
