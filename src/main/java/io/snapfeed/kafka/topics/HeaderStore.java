package io.snapfeed.kafka.topics;

import io.snapfeed.codec.Json;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.kafka.KafkaAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * What all instances must agree on, as the first record of partition 0 of a state topic that
 * exists.
 *
 * @param check refuses a header that this release cannot use
 */
public record HeaderStore<T>(
    KafkaAccess kafka, Admin admin, String topic, Class<T> type, Consumer<T> check) {
  public static final String KEY_PREFIX = "feed ";

  private static final int FETCH_BYTES = 64 << 10;

  public Optional<T> read() {
    List<T> found = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, topic, FETCH_BYTES)) {
      reader.readToHighWatermarks(
          admin,
          List.of(new TopicPartition(topic, 0)),
          record -> {
            if (record.key().startsWith(KEY_PREFIX)) {
              found.add(Json.read(record.value(), type, "The header of " + topic));
            }
            return found.isEmpty();
          });
    }
    found.forEach(check);
    return found.stream().findFirst();
  }

  /**
   * Instances that start together each write one, under keys of their own so that compaction keeps
   * them all. The first counts, and is returned.
   */
  public T write(T own) {
    try (KafkaProducer<String, byte[]> producer =
        kafka.producer(Map.of("linger.ms", 0, "retry.backoff.ms", 20))) {
      String key = KEY_PREFIX + UUID.randomUUID();
      KafkaAccess.result(producer.send(new ProducerRecord<>(topic, 0, key, Json.write(own))));
    }
    return read()
        .orElseThrow(
            () -> new RetryLaterException("The header of " + topic + " is not visible yet."));
  }
}
