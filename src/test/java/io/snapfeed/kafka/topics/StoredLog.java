package io.snapfeed.kafka.topics;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.CloudEvents;
import io.snapfeed.codec.Json;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;

/**
 * Puts synthetic records on a feed's topics as the publisher would, on the partition that the test
 * chooses.
 */
public final class StoredLog implements AutoCloseable {
  private final KafkaAccess kafka;
  private final KafkaProducer<String, byte[]> producer;

  public StoredLog(KafkaAccess kafka, int partitions) {
    this.kafka = kafka;
    this.producer = kafka.producer(Map.of("compression.type", "zstd"));
    try (Admin admin = kafka.admin()) {
      TopicSetup setup = new TopicSetup(admin, Optional.empty());
      setup.ensure(kafka.topics().events(), partitions, Map.of());
      setup.ensure(kafka.topics().index(), 1, TopicSetup.compacted());
    }
  }

  /** Returns the record's entry for the index, if it is one that has an entry. */
  public Optional<IndexEntry> append(int partition, FeedRecord record, byte[] value) {
    var stored = new ProducerRecord<>(kafka.topics().events(), partition, record.table(), value);
    CloudEvents.headers(record, "application/json")
        .forEach((name, text) -> stored.headers().add(name, text.getBytes(UTF_8)));
    Future<RecordMetadata> sent = producer.send(stored);
    try {
      return IndexEntry.isIndexed(record.envelope(), record.part())
          ? Optional.of(
              IndexEntry.of(
                  record.table(),
                  record.sequence(),
                  record.envelope(),
                  partition,
                  sent.get().offset()))
          : Optional.empty();
    } catch (InterruptedException | ExecutionException e) {
      throw new IllegalStateException(e);
    }
  }

  public void index(IndexEntry entry) {
    var unused =
        producer.send(new ProducerRecord<>(kafka.topics().index(), entry.key(), Json.write(entry)));
  }

  /** Waits until Kafka has everything. */
  @Override
  public void close() {
    producer.close();
  }
}
