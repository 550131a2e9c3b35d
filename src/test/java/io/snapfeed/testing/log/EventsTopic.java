package io.snapfeed.testing.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.CloudEvents;
import io.snapfeed.codec.Json;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.IndexEntry;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.List;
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
public final class EventsTopic implements AutoCloseable {
  private final KafkaAccess kafka;
  private final KafkaProducer<String, byte[]> producer;
  private KafkaProducer<String, byte[]> transactional;

  public EventsTopic(KafkaAccess kafka, int partitions) {
    this.kafka = kafka;
    this.producer = kafka.producer(Map.of("compression.type", "zstd"));
    try (Admin admin = kafka.admin()) {
      TopicSetup setup = new TopicSetup(admin, Optional.empty());
      setup.ensure(
          kafka.topics().events(),
          partitions,
          Map.of("max.message.bytes", "" + KafkaAccess.MAX_RECORD_BYTES));
      setup.ensure(kafka.topics().index(), 1, TopicSetup.compacted());
    }
  }

  /** Returns the record's entry for the index, if it is one that has an entry. */
  public Optional<IndexEntry> append(int partition, SyntheticLog.Entry entry) {
    FeedRecord record = entry.record();
    Future<RecordMetadata> sent = producer.send(toProducerRecord(partition, entry));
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

  /** Commits the records to partition 0, in one transaction. */
  public void commit(List<SyntheticLog.Entry> entries) {
    begin(entries).commitTransaction();
  }

  public void abort(List<SyntheticLog.Entry> entries) {
    begin(entries).abortTransaction();
  }

  /** Stores any bytes, without headers. */
  public void appendRaw(int partition, String table, byte[] value) {
    var unused =
        producer.send(new ProducerRecord<>(kafka.topics().events(), partition, table, value));
    producer.flush();
  }

  public void index(IndexEntry entry) {
    var unused =
        producer.send(new ProducerRecord<>(kafka.topics().index(), entry.key(), Json.write(entry)));
  }

  /** Waits until Kafka has everything. */
  @Override
  public void close() {
    producer.close();
    if (transactional != null) {
      transactional.close();
    }
  }

  private KafkaProducer<String, byte[]> begin(List<SyntheticLog.Entry> entries) {
    if (transactional == null) {
      transactional = kafka.producer(Map.of("transactional.id", kafka.topics().named("test")));
      transactional.initTransactions();
    }
    transactional.beginTransaction();
    for (SyntheticLog.Entry entry : entries) {
      var unused = transactional.send(toProducerRecord(0, entry));
    }
    transactional.flush();
    return transactional;
  }

  /** The content type is none of the feed's, so that a test can tell if it was passed on. */
  private ProducerRecord<String, byte[]> toProducerRecord(int partition, SyntheticLog.Entry entry) {
    var stored =
        new ProducerRecord<>(
            kafka.topics().events(), partition, entry.record().table(), entry.value());
    CloudEvents.headers(entry.record(), "application/x-test")
        .forEach((name, text) -> stored.headers().add(name, text.getBytes(UTF_8)));
    return stored;
  }
}
