package io.snapfeed.kafka.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.Batch;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.IndexEntry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * One shard's transactional producer. After any failure the outcome is unknown, and all that may be
 * done is to close it.
 */
final class Transactions implements AutoCloseable {
  private final Topics names;
  private final FeedTopics topics;
  private final int shard;
  private final KafkaProducer<String, byte[]> producer;
  private final Map<String, StoredCursor> stored = new HashMap<>();

  Transactions(KafkaAccess kafka, FeedTopics topics, int shard) {
    this.names = kafka.topics();
    this.topics = topics;
    this.shard = shard;
    this.producer =
        kafka.producer(
            Map.of(
                "transactional.id", names.named("shard-" + shard),
                // An open transaction stalls every reader of its partitions, so one whose owner
                // died must not last long.
                "transaction.timeout.ms", 30_000,
                "max.block.ms", 30_000,
                "compression.type", "zstd",
                "compression.zstd.level", 1,
                "linger.ms", 5,
                "batch.size", 64 << 10,
                "buffer.memory", 2L * KafkaAccess.MAX_RECORD_BYTES,
                // The coordinator turns a transaction away while it is still finishing the one
                // before.
                "retry.backoff.ms", 5));
  }

  /**
   * Shuts out every earlier owner of the shard, and settles the transaction that one may have left
   * open.
   */
  void fence() {
    producer.initTransactions();
  }

  /** Takes the cursors to continue from, and stores them first if they were rebuilt. */
  void adopt(CursorLoader.Loaded loaded) {
    stored.putAll(loaded.cursors());
    if (!loaded.isStored()) {
      producer.beginTransaction();
      loaded.staleKeys().forEach(key -> sendCursorRecord(key, null));
      sendCursorRecord(CursorLoader.COMPLETE_KEY, Json.write(Map.of()));
      stored
          .values()
          .forEach(cursor -> CursorRecords.changes(null, cursor).forEach(this::sendCursorRecord));
      producer.commitTransaction();
    }
  }

  void commit(List<Batch> batches, Collection<TableStatus> statuses) {
    producer.beginTransaction();
    Map<String, StoredCursor> moved = new LinkedHashMap<>();
    List<Supplier<IndexEntry>> index = new ArrayList<>();
    for (Batch batch : batches) {
      String table = batch.cursor().table();
      StoredCursor earlier = moved.getOrDefault(table, stored.get(table));
      requireContinues(earlier, batch);
      int partition = earlier == null ? topics.firstPartitionOf(table) : earlier.partition();
      for (Batch.Entry entry : batch.records()) {
        ProducerRecord<String, byte[]> record =
            new ProducerRecord<>(names.events(), partition, table, entry.value().array());
        entry.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
        Future<RecordMetadata> sent = producer.send(record);
        if (IndexEntry.isIndexed(entry.envelope(), entry.part())) {
          index.add(
              () ->
                  IndexEntry.of(
                      table, entry.sequence(), entry.envelope(), partition, offsetOf(sent)));
        }
      }
      moved.put(table, new StoredCursor(batch.cursor(), partition));
    }
    moved.forEach(
        (table, cursor) ->
            CursorRecords.changes(stored.get(table), cursor).forEach(this::sendCursorRecord));
    statuses.forEach(
        status -> send(new ProducerRecord<>(names.status(), status.table(), Json.write(status))));
    index.stream()
        .map(Supplier::get)
        .forEach(
            entry ->
                send(
                    new ProducerRecord<>(
                        names.index(),
                        topics.indexPartitionOf(entry.table()),
                        entry.key(),
                        Json.write(entry))));
    producer.commitTransaction();
    stored.putAll(moved);
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }

  /** The last guard of the first promise: nothing is sent that would leave a hole or a repeat. */
  private static void requireContinues(@Nullable StoredCursor earlier, Batch batch) {
    long due = earlier == null ? 1 : earlier.cursor().sequence() + 1;
    if (batch.records().get(0).sequence() != due) {
      throw new IllegalStateException(
          batch.cursor().table()
              + " offers record "
              + batch.records().get(0).sequence()
              + " where "
              + due
              + " is due");
    }
  }

  private void sendCursorRecord(String key, byte @Nullable [] value) {
    send(new ProducerRecord<>(names.cursors(), shard, key, value));
  }

  private void send(ProducerRecord<String, byte[]> record) {
    // The commit fails if any send has.
    var unused = producer.send(record);
  }

  private static long offsetOf(Future<RecordMetadata> sent) {
    try {
      return sent.get().offset();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw new KafkaException(e.getCause());
    }
  }
}
