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
    SortedMap<String, TableStatus> statuses = new TreeMap<>();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().status())) {
      reader.readAll(
          record ->
              statuses.compute(record.key(), (table, earlier) -> decode(record).orElse(null)));
    }
    return statuses;
  }

  /** Reads one record; empty for a tombstone. */
  public static Optional<TableStatus> decode(ConsumerRecord<String, byte[]> record) {
    return Optional.ofNullable(record.value())
        .map(value -> Json.read(value, TableStatus.class, "The status of " + record.key()));
  }
}
