package io.snapfeed.kafka.shards;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * A shard whose earlier owners are fenced, and its transactional producer. For one thread. After
 * any failure, all that may be done is to close it.
 */
public final class OwnedShard implements AutoCloseable {
  private final KafkaAccess kafka;
  private final Admin admin;
  private final TopicPartition state;
  private final ShardRunner runner;
  private final KafkaProducer<byte[], byte[]> producer;

  /** What one transaction writes. The commit fails if any send has. */
  public final class Transaction {

    private Transaction() {}

    public Future<RecordMetadata> send(ProducerRecord<String, byte[]> record) {
      return producer.send(
          new ProducerRecord<>(
              record.topic(),
              record.partition(),
              record.timestamp(),
              record.key().getBytes(UTF_8),
              record.value(),
              record.headers()));
    }

    /** The same for a key that need not be text. */
    public void sendBytes(ProducerRecord<byte[], byte[]> record) {
      var unused = producer.send(record);
    }

    /** Sets a key of the shard's state. Null removes it. */
    public void store(String key, byte @Nullable [] value) {

      var unused = send(new ProducerRecord<>(state.topic(), state.partition(), key, value));
    }
  }

  OwnedShard(KafkaAccess kafka, Admin admin, ShardOptions options, int number, ShardRunner runner) {
    this.kafka = kafka;
    this.admin = admin;
    this.state = new TopicPartition(options.stateTopic(), number);
    this.runner = runner;
    this.producer =
        kafka.producer(
            Map.of(
                "transactional.id",
                options.transactionPrefix() + number,
                // An open transaction stalls every reader of its partitions, so one whose owner
                // died must not last long.
                "transaction.timeout.ms",
                30_000,
                "max.block.ms",
                30_000,
                "compression.type",
                "zstd",
                "compression.zstd.level",
                1,
                "linger.ms",
                5,
                "batch.size",
                64 << 10,
                "buffer.memory",
                2L * KafkaAccess.MAX_RECORD_BYTES,
                // The coordinator turns a transaction away while it is still finishing the one
                // before.
                "retry.backoff.ms",
                5),
            new ByteArraySerializer());
  }

  /** Shuts out every earlier owner, and settles the transaction that one may have left open. */
  void fence() {
    producer.initTransactions();
  }

  public int number() {
    return state.partition();
  }

  /**
   * The latest value of each key that the shard's owners have stored.
   *
   * @param withoutValue the keys whose values are not wanted in memory. They come empty
   */
  public Map<String, byte[]> loadState(Predicate<String> withoutValue) {
    Map<String, byte[]> values = new HashMap<>();
    try (TopicReader reader = new TopicReader(kafka, state.topic())) {
      reader.readToHighWatermarks(
          admin,
          List.of(state),
          record -> {
            byte[] value = record.value();
            values.compute(
                record.key(),
                (key, earlier) -> value != null && withoutValue.test(key) ? new byte[0] : value);
            return true;
          });
    }
    return values;
  }

  /** Writes output and state, all or nothing. */
  public void commit(Consumer<Transaction> writes) {
    runner.beginningWork();
    report(writes);
    runner.committed(/* wasWork= */ true);
  }

  /**
   * Commits output that is no progress, such as statuses. It does not hide that work keeps failing.
   */
  public void report(Consumer<Transaction> writes) {
    producer.beginTransaction();
    writes.accept(new Transaction());
    producer.commitTransaction();
    runner.committed(/* wasWork= */ false);
  }

  /**
   * Counts the shard as ready while the loop runs. When the shard is taken away, {@code stop} is
   * called in place of an interrupt, and must make the loop return soon.
   */
  public void serve(BackgroundLoop.Work loop, Runnable stop) throws InterruptedException {
    runner.serve(loop, stop);
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
