package io.snapfeed.kafka.topics;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.WakeupException;

/**
 * Reads the committed records of one topic, without a consumer group. For one thread, but for
 * {@link #stop}.
 */
public final class TopicReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);
  private static final Duration REQUEST = Duration.ofSeconds(15);
  private static final Duration STALL = Duration.ofSeconds(90);

  /** A poll holds its records uncompressed, and Kafka's usual 500 parts are over 100 MB. */
  private static final int RECORDS_PER_POLL = 32;

  private static final int FETCH_BYTES = 4 << 20;

  private final KafkaAccess kafka;
  private final String topic;
  private final KafkaConsumer<String, byte[]> consumer;

  public TopicReader(KafkaAccess kafka, String topic) {
    this(kafka, topic, FETCH_BYTES);
  }

  /** Fetches about so many bytes of a partition at once. */
  public TopicReader(KafkaAccess kafka, String topic, int fetchBytes) {
    this(kafka, topic, fetchBytes, /* fetchWaitMs= */ 200);
  }

  /**
   * For one short read after another, each of which would wait out the last fetch of the one
   * before.
   */
  public static TopicReader forRepeatedReads(KafkaAccess kafka, String topic) {
    return new TopicReader(kafka, topic, FETCH_BYTES, /* fetchWaitMs= */ 5);
  }

  private TopicReader(KafkaAccess kafka, String topic, int fetchBytes, int fetchWaitMs) {
    this.kafka = kafka;
    this.topic = topic;
    this.consumer = kafka.consumer(tuning(fetchBytes, fetchWaitMs));
  }

  /** The properties of a consumer whose records may be large. */
  public static Map<String, Object> tuning(int fetchBytes, int fetchWaitMs) {
    return Map.of(
        "metadata.max.age.ms",
        10_000,
        "fetch.max.wait.ms",
        fetchWaitMs,
        "max.poll.records",
        RECORDS_PER_POLL,
        "fetch.max.bytes",
        8 << 20,
        "max.partition.fetch.bytes",
        fetchBytes);
  }

  /** The topic's partitions in order; empty if it does not exist. */
  public List<TopicPartition> partitions() {
    return ask(() -> consumer.partitionsFor(topic, REQUEST)).stream()
        .map(partition -> new TopicPartition(topic, partition.partition()))
        .sorted(Comparator.comparingInt(TopicPartition::partition))
        .toList();
  }

  /** Each partition's first offset. */
  public Map<TopicPartition, Long> starts(Collection<TopicPartition> partitions) {
    return ask(() -> consumer.beginningOffsets(partitions, REQUEST));
  }

  /** Each partition's last stable offset: how far it can be read without waiting for a commit. */
  public Map<TopicPartition, Long> ends(Collection<TopicPartition> partitions) {
    return ask(() -> consumer.endOffsets(partitions, REQUEST));
  }

  /** Hands over everything that is committed now. */
  public void readAll(Consumer<ConsumerRecord<String, byte[]>> handler) {
    List<TopicPartition> partitions = partitions();
    read(
        starts(partitions),
        ends(partitions),
        record -> {
          handler.accept(record);
          return true;
        });
  }

  /**
   * Hands over these partitions' records up to the end of every transaction that has begun, for as
   * long as the handler returns true. A consumer's own idea of the end stops at the first open one.
   * Records without a key are left out.
   */
  public void readToHighWatermarks(
      Admin admin,
      List<TopicPartition> partitions,
      Predicate<ConsumerRecord<String, byte[]>> handler) {
    Map<TopicPartition, Long> ends = highWatermarks(admin, partitions);
    read(starts(partitions), ends, record -> record.key() == null || handler.test(record));
  }

  /**
   * Hands over the records from each start up to, but not including, its end, for as long as the
   * handler returns true.
   */
  public void read(
      Map<TopicPartition, Long> starts,
      Map<TopicPartition, Long> ends,
      Predicate<ConsumerRecord<String, byte[]>> handler) {
    try {
      consumer.assign(starts.keySet());
      consumer.resume(starts.keySet());
      starts.forEach(consumer::seek);
      long remaining = Long.MAX_VALUE;
      long progressAt = System.nanoTime();
      for (long left = remaining(ends); left > 0; left = remaining(ends)) {
        if (left < remaining) {
          remaining = left;
          progressAt = System.nanoTime();
        } else if (System.nanoTime() - progressAt > STALL.toNanos()) {
          throw new RetryLaterException(
              "Reading %s made no progress for %s s. Check that Kafka is running."
                  .formatted(topic, STALL.toSeconds()));
        }
        var records = consumer.poll(POLL);
        for (TopicPartition partition : records.partitions()) {
          long end = requireNonNull(ends.get(partition));
          for (ConsumerRecord<String, byte[]> record : records.records(partition)) {
            if (record.offset() < end && !handler.test(record)) {
              return;
            }
          }
        }
      }
    } catch (KafkaException e) {
      throw explain(e);
    }
  }

  /** What {@link #follow} reports. */
  public interface Follower {
    void accept(ConsumerRecord<String, byte[]> record);

    /** Called after every batch, and a few times a second while nothing arrives. */
    default void afterBatch() {}

    /** Called each time the topic cannot be found or reached yet. */
    default void waiting(String why) {}
  }

  /**
   * Hands over records as they are committed, until {@link #stop}. It waits for the topic, and
   * notices new partitions.
   */
  public void follow(boolean fromBeginning, Follower follower) {
    try {
      boolean skipExisting = !fromBeginning;
      long lookAt = System.nanoTime();
      while (true) {
        if (System.nanoTime() >= lookAt) {
          skipExisting = assignNewPartitions(skipExisting, follower);
          lookAt = System.nanoTime() + (consumer.assignment().isEmpty() ? POLL : REQUEST).toNanos();
        }
        if (consumer.assignment().isEmpty()) {
          Thread.sleep(POLL.toMillis());
        } else {
          consumer.poll(POLL).forEach(follower::accept);
        }
        follower.afterBatch();
      }
    } catch (WakeupException e) {
      // Stopped.
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (KafkaException e) {
      throw explain(e);
    }
  }

  /** Makes {@link #follow} return and any other read fail. Any thread may call it. */
  public void stop() {
    consumer.wakeup();
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  /** Where the partitions end, with the transactions that are still open. */
  public static Map<TopicPartition, Long> highWatermarks(
      Admin admin, Collection<TopicPartition> partitions) {
    return offsets(admin, partitions, OffsetSpec.latest());
  }

  /** For each partition in order, the offset of its first record since this time, or its end. */
  public static List<Long> offsetsAt(Admin admin, TopicSetup.Topic topic, long timeMs) {
    List<TopicPartition> partitions = topic.allPartitions();
    // The ends are read first, so that a record which comes meanwhile is not before them.
    Map<TopicPartition, Long> found = highWatermarks(admin, partitions);
    offsets(admin, partitions, OffsetSpec.forTimestamp(timeMs))
        .forEach(
            (partition, offset) ->
                found.merge(partition, offset < 0 ? Long.MAX_VALUE : offset, Math::min));
    return partitions.stream().map(partition -> requireNonNull(found.get(partition))).toList();
  }

  private static Map<TopicPartition, Long> offsets(
      Admin admin, Collection<TopicPartition> partitions, OffsetSpec which) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    partitions.forEach(partition -> asked.put(partition, which));
    Map<TopicPartition, Long> offsets = new HashMap<>();
    KafkaAccess.result(admin.listOffsets(asked).all())
        .forEach((partition, answer) -> offsets.put(partition, answer.offset()));
    return offsets;
  }

  /** Returns whether existing records are still to be skipped, as they are until Kafka answers. */
  private boolean assignNewPartitions(boolean skipExisting, Follower follower) {
    try {
      List<TopicPartition> partitions = partitions();
      if (partitions.isEmpty()) {
        follower.waiting("The topic " + topic + " does not exist yet.");
      } else if (partitions.size() > consumer.assignment().size()) {
        Map<TopicPartition, Long> skipTo = skipExisting ? ends(partitions) : Map.of();
        consumer.assign(partitions);
        skipTo.forEach(consumer::seek);
      }
      return false;
    } catch (RetryLaterException e) {
      follower.waiting(requireNonNull(e.getMessage()));
      return skipExisting;
    }
  }

  private long remaining(Map<TopicPartition, Long> ends) {
    long remaining = 0;
    for (TopicPartition partition : consumer.assignment()) {
      long left = requireNonNull(ends.get(partition)) - consumer.position(partition, REQUEST);
      if (left > 0) {
        remaining += left;
      } else {
        consumer.pause(List.of(partition));
      }
    }
    return remaining;
  }

  private <T> T ask(Supplier<T> request) {
    try {
      return request.get();
    } catch (KafkaException e) {
      throw explain(e);
    }
  }

  private RuntimeException explain(KafkaException failure) {
    return failure instanceof WakeupException ? failure : kafka.explain("read " + topic, failure);
  }
}
