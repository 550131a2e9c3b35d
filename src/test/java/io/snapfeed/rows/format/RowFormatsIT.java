package io.snapfeed.rows.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.codec.registry.StandInRegistry;
import io.snapfeed.error.UsageException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RowTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** From the settings to the topic, and back as {@code tail --rows} reads it. */
class RowFormatsIT {
  private static final String ORDERS = "lake.db.orders";

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();

  @Test
  void avroWaitsForARegistryThatRefusesAndThenLosesNothing() {
    try (Lake lake = Lake.onDisk(folder);
        StandInRegistry registry = new StandInRegistry()) {
      RowTable orders = RowTable.create(lake, "db.orders", 2);
      orders.append(orders.row(1L, "eu"));
      orders.table().updateSchema().renameColumn("note", "gift note").commit();
      orders.deleteByPosition(row -> true);
      registry.failWith(409, "{\"error_code\":409,\"message\":\"Incompatible\"}");

      try (TestFeed feed =
          new TestFeed(
              kafka,
              lake,
              "rows.tables=*",
              "rows.start=earliest",
              "rows.format=avro",
              "registry.url=" + registry.url())) {
        feed.awaitRows(ORDERS, status -> status.toString().contains("compatibility to NONE"));
        registry.recover();
        feed.awaitRows(ORDERS, status -> status.position() == 2);
      }

      StoredJson decoder = RowSettings.decoder(settings(Map.of("registry.url", registry.url())));
      List<String> values = new ArrayList<>();
      try (TopicReader reader =
          new TopicReader(kafka, new RowTopics(kafka.topics()).tablePrefix() + ORDERS)) {
        reader.readAll(
            record ->
                values.add(
                    record.value() == null
                        ? "tombstone"
                        : new String(decoder.of(record.value()), UTF_8)
                            .replaceFirst(",\"ts_ms.*", "}")));
      }
      assertThat(values)
          .containsExactly(
              "{\"op\":\"c\",\"before\":null,\"after\":{\"id\":1,\"region\":\"eu\",\"note\":null}}",
              "{\"op\":\"d\",\"before\":{\"id\":1,\"region\":\"eu\",\"gift"
                  + " note\":null},\"after\":null}",
              "tombstone");
    }
  }

  @Test
  void theSettingsChooseTheFormat() {
    assertThat(RowSettings.options(settings(Map.of("rows.format", "connect"))).format())
        .isInstanceOf(ConnectRowFormat.class);
    assertThatThrownBy(() -> RowSettings.options(settings(Map.of("rows.format", "avro"))))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("rows.format=avro needs registry.url");
  }

  private Settings settings(Map<String, String> given) {
    return TestFeed.settings(kafka, folder, given);
  }
}
