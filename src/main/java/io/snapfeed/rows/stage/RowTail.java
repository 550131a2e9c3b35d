package io.snapfeed.rows.stage;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Follows the row commits and the topics of tables' rows, new ones too, without a consumer group.
 * For one thread, but for {@link #stop}.
 */
public final class RowTail implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(2);
  private static final Duration REQUEST = Duration.ofSeconds(15);

  private final KafkaAccess kafka;
  private final RowTopics names;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Set<String> topics = new HashSet<>();

  /** What {@link #follow} reports. */
  public interface Listener {
    /** Returns false if no more records of this table's topic are wanted. A tombstone comes too. */
    boolean change(ConsumerRecord<byte[], byte[]> record);

    void commit(ConsumerRecord<byte[], byte[]> record, RowCommit commit);

    /** Called after every batch, and a few times a second while nothing arrives. */
    void afterBatch();

    /** Called each time there is no topic to read, or Kafka cannot be reached yet. */
    void waiting(String why);
  }

  public RowTail(KafkaAccess kafka) {
    this.kafka = kafka;
    this.names = new RowTopics(kafka.topics());
    Map<String, Object> tuning = new HashMap<>(TopicReader.tuning(1 << 20, /* fetchWaitMs= */ 100));
    tuning.remove(ConsumerConfig.MAX_POLL_RECORDS_CONFIG);
    this.consumer = kafka.consumer(tuning, new ByteArrayDeserializer());
  }

  /** Hands over records as they are committed, until {@link #stop}. A new topic is read whole. */
  public void follow(boolean fromBeginning, Listener listener) {
    try {
      boolean skipExisting = !fromBeginning;
      for (long lookAt = System.nanoTime(); ; listener.afterBatch()) {
        if (System.nanoTime() - lookAt >= 0) {
          skipExisting = assignNewTopics(skipExisting, listener);
          lookAt = System.nanoTime() + (topics.isEmpty() ? POLL : LOOK_AGAIN).toNanos();
        }
        if (topics.isEmpty()) {
          Thread.sleep(POLL.toMillis());
        } else if (!deliver(listener)) {
          lookAt = System.nanoTime();
        }
      }
    } catch (WakeupException e) {
      // Stopped.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (KafkaException e) {
      throw kafka.explain("read the row changes", e);
    }
  }

  /** Makes {@link #follow} return. Any thread may call it. */
  public void stop() {
    consumer.wakeup();
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  /** Returns false if a row commit names a topic that is not being read. */
  private boolean deliver(Listener listener) {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
    List<ConsumerRecord<byte[], byte[]>> commits = new ArrayList<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (record.topic().equals(names.commits())) {
        commits.add(record);
      } else if (!listener.change(record)) {
        consumer.pause(List.of(new TopicPartition(record.topic(), record.partition())));
      }
    }
    boolean knowsAll = true;
    for (ConsumerRecord<byte[], byte[]> record : commits) {
      RowCommit commit =
          Json.read(
              requireNonNullElse(record.value(), new byte[0]), RowCommit.class, "A row commit");
      listener.commit(record, commit);
      knowsAll &= commit.topic() == null || topics.contains(commit.topic());
    }
    return knowsAll;
  }

  /** Returns whether existing records are still to be skipped, as they are until Kafka answers. */
  private boolean assignNewTopics(boolean skipExisting, Listener listener) {
    try {
      Set<TopicPartition> partitions =
          consumer.listTopics(REQUEST).values().stream()
              .flatMap(List::stream)
              .filter(
                  one ->
                      one.topic().equals(names.commits())
                          || one.topic().startsWith(names.tablePrefix()))
              .map(one -> new TopicPartition(one.topic(), one.partition()))
              .collect(Collectors.toSet());
      if (!partitions.equals(consumer.assignment())) {
        Map<TopicPartition, Long> ends =
            skipExisting ? consumer.endOffsets(partitions, REQUEST) : Map.of();
        consumer.assign(partitions);
        ends.forEach(consumer::seek);
        topics.clear();
        partitions.forEach(partition -> topics.add(partition.topic()));
      }
      if (topics.isEmpty()) {
        listener.waiting(
            "The topic "
                + names.commits()
                + " does not exist yet. The feed creates it when rows.tables is set.");
      }
      return false;
    } catch (TimeoutException e) {
      listener.waiting(String.valueOf(kafka.explain("list the topics", e).getMessage()));
      return skipExisting;
    }
  }
}
