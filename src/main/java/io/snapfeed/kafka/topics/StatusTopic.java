package io.snapfeed.kafka.topics;

import io.snapfeed.codec.Json;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The compacted topic of each table's latest {@link TableStatus}, as JSON under its name. */
public final class StatusTopic {
  private StatusTopic() {}

  /** The latest status of every table, by name. */
  public static SortedMap<String, TableStatus> read(KafkaAccess kafka) {
    return read(kafka, kafka.topics().status(), TableStatus.class);
  }

  /** The same for a stage's statuses, which have a topic and a type of their own. */
  public static <T> SortedMap<String, T> read(KafkaAccess kafka, String topic, Class<T> type) {
    SortedMap<String, T> statuses = new TreeMap<>();
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      reader.readAll(
          record ->
              statuses.compute(
                  record.key(), (table, earlier) -> decode(record, type).orElse(null)));
    }
    return statuses;
  }

  /** Reads one record; empty for a tombstone. */
  static <T> Optional<T> decode(ConsumerRecord<String, byte[]> record, Class<T> type) {
    return Optional.ofNullable(record.value())
        .map(value -> Json.read(value, type, "The status of " + record.key()));
  }
}
