package io.snapfeed.kafka.topics;

import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The latest record of every table in a compacted topic, kept in memory by following it. */
public final class TopicBoard<T> implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicBoard.class);
  private static final Duration PAUSE = Duration.ofMillis(500);

  private final KafkaAccess kafka;
  private final String topic;
  private final Class<T> type;
  private final Map<String, T> byTable = new ConcurrentHashMap<>();
  private final Map<TopicPartition, Long> positions = new HashMap<>();
  private final BackgroundLoop loop;
  private volatile @Nullable String whyBehind = "The tables' health is being read.";

  /** Starts at once; {@code scrub} removes secrets from the text of a failure. */
  public TopicBoard(KafkaAccess kafka, String topic, Class<T> type, UnaryOperator<String> scrub) {
    this.kafka = kafka;
    this.topic = topic;
    this.type = type;
    this.loop =
        new BackgroundLoop(
            kafka.topics().suffixOf(topic) + "-board",
            new RetryState(PAUSE, PAUSE),
            this::follow,
            failure -> whyBehind = scrub.apply(SnapfeedException.rootMessage(failure)));
    loop.start();
  }

  public Map<String, T> byTable() {
    return Collections.unmodifiableMap(byTable);
  }

  /** Why the records may be missing or old. */
  public Optional<String> whyBehind() {
    return Optional.ofNullable(whyBehind);
  }

  @Override
  public void close() {
    loop.close();
  }

  private void follow() throws InterruptedException {
    // Kafka keeps a tombstone only for a while, and the last attempt may have been long ago.
    positions.clear();
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      while (!loop.isStopped()) {
        catchUp(reader);
        loop.pause(PAUSE);
      }
    }
  }

  private void catchUp(TopicReader reader) {
    List<TopicPartition> partitions = reader.partitions();
    if (partitions.isEmpty()) {
      positions.clear();
      whyBehind = "The topic " + topic + " does not exist yet; `snapfeed run` creates it.";
      return;
    }
    Map<TopicPartition, Long> ends = reader.ends(partitions);
    if (ends.entrySet().stream()
        .anyMatch(end -> end.getValue() < positions.getOrDefault(end.getKey(), 0L))) {
      // The topic was created again.
      positions.clear();
    }
    if (!ends.equals(positions)) {
      Set<String> gone = positions.isEmpty() ? new HashSet<>(byTable.keySet()) : new HashSet<>();
      Map<TopicPartition, Long> starts = new HashMap<>();
      partitions.forEach(partition -> starts.put(partition, positions.getOrDefault(partition, 0L)));
      reader.read(
          starts,
          ends,
          record -> {
            gone.remove(record.key());
            take(record);
            return true;
          });
      byTable.keySet().removeAll(gone);
      positions.putAll(ends);
    }
    whyBehind = null;
  }

  private void take(ConsumerRecord<String, byte[]> record) {
    try {
      if (record.key() != null) {
        byTable.compute(
            record.key(), (table, earlier) -> StatusTopic.decode(record, type).orElse(null));
      }
    } catch (CorruptLogException e) {
      LOG.warn("{} The table's previous record is used instead.", e.getMessage());
    }
  }
}
