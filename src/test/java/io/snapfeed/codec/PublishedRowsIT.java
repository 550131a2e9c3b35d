package io.snapfeed.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.JsonSchema;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RowTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds the schemas of row changes in {@code schemas/} to what the real service writes. */
class PublishedRowsIT {
  private static final String ORDERS = "lake.db.orders";
  private static final String STUCK = "lake.db.stuck";
  private static final KafkaAccess KAFKA = TestKafka.newFeed();
  private static final RowTopics TOPICS = new RowTopics(KAFKA.topics());

  /** One table has every op and is then dropped. The other stops at a renamed column. */
  @BeforeAll
  static void publish(@TempDir Path folder) {
    try (Lake lake = Lake.onDisk(folder)) {
      RowTable orders = RowTable.create(lake, "db.orders", 2);
      orders.append(orders.row(1L, "eu"), orders.row(2L, "us"));
      RowTable stuck = RowTable.create(lake, "db.stuck", 2);
      stuck.append(stuck.row(1L, "eu"));
      try (TestFeed feed =
          new TestFeed(
              KAFKA, lake, "rows.tables=*", "rows.on-loss=restate", "rows.on-schema=stop")) {
        feed.catchUpRows(ORDERS, STUCK);
        orders.deleteByPosition(row -> true, orders.row(1L, "us"), orders.row(3L, "eu"));
        stuck.table().updateSchema().renameColumn("note", "remark").commit();
        feed.catchUpRows(ORDERS, STUCK);
        lake.catalog().dropTable(TableIdentifier.parse("db.orders"), /* purge= */ false);
        await()
            .atMost(Snapfeed.PATIENCE)
            .until(
                () ->
                    feed.rows(ORDERS).lastCommit().metadataLocation() == null
                        && values(TOPICS.stage().status()).stream()
                            .anyMatch(status -> status.get("error").isTextual()));
      }
    }
  }

  @Test
  void everyKindOfRowChangeFitsItsSchema() {
    List<JsonNode> changes = values(TOPICS.tablePrefix() + ORDERS);

    assertFit("rows", changes);
    assertThat(changes).map(change -> change.get("op").asText()).contains("r", "c", "u", "d", "t");
  }

  @Test
  void rowCommitsFitTheirSchemaWithAndWithoutATable() {
    List<JsonNode> commits = values(TOPICS.commits());

    assertFit("row-commits", commits);
    assertThat(commits)
        .anyMatch(commit -> commit.get("schema").isObject())
        .anyMatch(commit -> commit.get("schema_id").isNull());
  }

  @Test
  void statusesFitTheirSchema() {
    List<JsonNode> statuses = values(TOPICS.stage().status());

    assertFit("row-status", statuses);
    assertThat(statuses).map(status -> status.get("state").asText()).contains("stopped");
  }

  @Test
  void theAsyncApiDocumentNamesTheirTopics() {
    RowTopics usual = new RowTopics(new Topics("snapfeed"));

    assertThat(PublishedSchemas.read("asyncapi.yaml").findValuesAsText("address"))
        .contains(usual.tablePrefix() + "{table}", usual.commits(), usual.stage().status());
  }

  private static void assertFit(String name, List<JsonNode> values) {
    for (JsonSchema schema : List.of(PublishedSchemas.open(name), PublishedSchemas.closed(name))) {
      values.forEach(value -> assertThat(schema.validate(value)).as("%s", value).isEmpty());
    }
  }

  private static List<JsonNode> values(String topic) {
    List<byte[]> values = new ArrayList<>();
    try (TopicReader reader = TopicReader.forRepeatedReads(KAFKA, topic)) {
      reader.readAll(record -> values.add(record.value()));
    }
    return values.stream()
        .filter(Objects::nonNull)
        .map(value -> Json.read(value, JsonNode.class, "A record"))
        .toList();
  }
}
