package io.snapfeed.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.networknt.schema.JsonSchema;
import io.snapfeed.client.FeedSerdes;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.Serde;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Holds the schemas of triggers, health and alerts in {@code schemas/} to what the service writes.
 */
class PublishedTriggersIT {
  private static final String ORDERS = "lake.db.orders";
  private static final KafkaAccess KAFKA = TestKafka.newFeed();

  @BeforeAll
  static void publish(@TempDir Path folder) {
    try (Lake lake = Lake.onDisk(folder);
        TestFeed feed =
            new TestFeed(
                KAFKA,
                lake,
                "triggers.enabled=true",
                "alert.loss.max-removed=10%",
                "alert.late.max-age=1ms")) {
      Table orders = lake.create("db.orders", 2);
      Lake.append(orders, "eu", "us");
      Lake.overwrite(orders, 5);
      orders.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
      feed.catchUp(ORDERS).stages().get(0).wakeAll();
      feed.catchUpStages(ORDERS);
      lake.catalog().dropTable(TableIdentifier.parse("db.orders"), /* purge= */ false);
      feed.catchUpStages();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"triggers", "health", "alerts"})
  void everyRecordFitsItsSchemaAndTheAsyncApiDocument(String name) {
    JsonSchema headerSchema = PublishedSchemas.closedHeaders("noticeHeaders");
    List<ConsumerRecord<String, byte[]>> records =
        TestKafka.stored(KAFKA, KAFKA.topics().named(name)).stream()
            .filter(record -> record.value() != null)
            .toList();

    assertThat(records).hasSizeGreaterThanOrEqualTo(2);
    assertThat(PublishedSchemas.read("asyncapi.yaml").at("/channels/" + name + "/address").asText())
        .isEqualTo("snapfeed." + name);
    for (ConsumerRecord<String, byte[]> record : records) {
      PublishedSchemas.assertValid(PublishedSchemas.open(name), record.value());
      PublishedSchemas.assertValid(PublishedSchemas.closed(name), record.value());
      Map<String, String> headers = new HashMap<>();
      record
          .headers()
          .forEach(header -> headers.put(header.key(), new String(header.value(), UTF_8)));
      if (!name.equals("health")) {
        PublishedSchemas.assertValid(headerSchema, Json.write(headers));
      }
    }
  }

  @Test
  void theClientsSerdesAndTailReadThem(@TempDir Path folder) {
    Map<String, Serde<?>> serdes =
        Map.of(
            "triggers",
            FeedSerdes.triggers(),
            "health",
            FeedSerdes.health(),
            "alerts",
            FeedSerdes.alerts());
    serdes.forEach(
        (name, serde) -> {
          byte[] value = TestKafka.stored(KAFKA, KAFKA.topics().named(name)).get(0).value();
          assertThat(Json.write(serde.deserializer().deserialize(name, value))).isEqualTo(value);
        });
    assertThatThrownBy(
            () ->
                FeedSerdes.triggers()
                    .deserializer()
                    .deserialize("events", TestKafka.stored(KAFKA).get(0).value()))
        .isInstanceOf(CorruptLogException.class);

    try (Snapfeed tail =
        Snapfeed.start(folder, "tail", "--triggers", "--from-beginning", TestKafka.flags(KAFKA))) {
      tail.awaitOutput("dropped");
      assertThat(tail.out().lines().map(line -> line.substring(line.indexOf(ORDERS))))
          .containsExactly(
              ORDERS + ": append, rows +20 -0.",
              ORDERS + ": delete and append, rows +5 -20.",
              ORDERS + ": the schema changed.",
              ORDERS + ": dropped.");
    }
  }
}
