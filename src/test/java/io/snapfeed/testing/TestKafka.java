package io.snapfeed.testing;

import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.TriggerJson;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.TopicReader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * One real broker for the whole test run, in a container where Docker runs. Each test keeps to a
 * topic prefix of its own.
 */
public final class TestKafka {
  private static String address;

  private TestKafka() {}

  public static synchronized String address() {
    if (address == null) {
      address =
          Containers.areUsed()
              ? Containers.start(new KafkaContainer(), KafkaContainer.PORT)
              : startEmbedded();
    }
    return address;
  }

  private static String startEmbedded() {
    Path folder = Scratch.folder("kafka");
    EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("log"), 0);
    Scratch.atExit(broker::close, folder);
    return broker.address();
  }

  /** Access to a feed whose topics do not exist yet. */
  public static KafkaAccess newFeed() {
    return new KafkaAccess(
        Map.of("bootstrap.servers", address()),
        new Topics("test-" + UUID.randomUUID().toString().substring(0, 8)));
  }

  /** The flags that point a command at this feed. */
  public static List<String> flags(KafkaAccess feed) {
    return List.of(
        "--kafka", feed.bootstrapServers(), "--set", "topic.prefix=" + feed.topics().prefix());
  }

  /** What a {@code read_committed} consumer finds on the events topic now. */
  public static List<ConsumerRecord<String, byte[]>> stored(KafkaAccess feed) {
    return stored(feed, feed.topics().events());
  }

  /** The same for any topic. */
  public static List<ConsumerRecord<String, byte[]>> stored(KafkaAccess feed, String topic) {
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    try (TopicReader reader = new TopicReader(feed, topic)) {
      reader.readAll(records::add);
    }
    return records;
  }

  /** Removes all that a topic holds now, as retention would. */
  public static void deleteRecords(KafkaAccess feed, String topic) {
    try (Admin admin = feed.admin();
        TopicReader reader = new TopicReader(feed, topic)) {
      Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
      TopicReader.highWatermarks(admin, reader.partitions())
          .forEach((partition, end) -> all.put(partition, RecordsToDelete.beforeOffset(end)));
      KafkaAccess.result(admin.deleteRecords(all).all());
    }
  }

  /** Each table's records in order, with their values and headers spelled out. */
  public static Map<String, List<String>> bytesByTable(KafkaAccess feed, String topic) {
    return stored(feed, topic).stream()
        .collect(
            Collectors.groupingBy(
                ConsumerRecord::key,
                HashMap::new,
                Collectors.mapping(
                    record -> HexFormat.of().formatHex(record.value()) + record.headers(),
                    Collectors.toList())));
  }

  public static List<Trigger> triggers(KafkaAccess feed, String table) {
    return stored(feed, feed.topics().triggers()).stream()
        .filter(record -> record.key().equals(table))
        .map(record -> TriggerJson.readTrigger(record.value(), "A trigger"))
        .toList();
  }

  /** One table's committed records, if they are JSON. */
  public static List<FeedRecord> records(KafkaAccess feed, String table) {
    return stored(feed).stream()
        .filter(record -> record.key().equals(table))
        .map(record -> new JsonCodec().decode(record.value()))
        .toList();
  }
}
