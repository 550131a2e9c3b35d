package io.snapfeed.kafka.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.CursorFold;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a shard's cursors. The shard's earlier owner must have been fenced, or they could still
 * move.
 */
final class CursorLoader {
  /**
   * Marks a shard whose cursors account for every event. Without it, a missing cursor proves
   * nothing.
   */
  static final String COMPLETE_KEY = "complete";

  private static final Logger LOG = LoggerFactory.getLogger(CursorLoader.class);

  private final KafkaAccess kafka;
  private final FeedTopics topics;
  private final RecordDecoder decoder;

  /**
   * A shard's cursors.
   *
   * @param isStored false if they were made from the log, and must be written before they are used
   * @param staleKeys records of the cursor topic that they replace
   */
  record Loaded(Map<String, StoredCursor> cursors, boolean isStored, Set<String> staleKeys) {}

  CursorLoader(KafkaAccess kafka, FeedTopics topics, RecordDecoder decoder) {
    this.kafka = kafka;
    this.topics = topics;
    this.decoder = decoder;
  }

  Loaded load(int shard) {
    String topic = kafka.topics().cursors();
    CursorRecords records = new CursorRecords();
    Set<String> keys = new HashSet<>();
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      readToEnd(
          reader,
          List.of(new TopicPartition(topic, shard)),
          record -> {
            records.add(record.key(), record.value());
            keys.add(record.key());
          });
    }
    if (!keys.contains(COMPLETE_KEY)) {
      keys.removeIf(key -> key.startsWith(FeedHeader.KEY_PREFIX));
      return new Loaded(rebuild(shard), /* isStored= */ false, keys);
    }
    try {
      return new Loaded(records.cursors(), /* isStored= */ true, Set.of());
    } catch (CorruptLogException e) {
      throw new CorruptLogException(
          e.getMessage()
              + " Stop the feed, delete the topic "
              + topic
              + " and start again: cursors are rebuilt from the events.",
          e);
    }
  }

  private Map<String, StoredCursor> rebuild(int shard) {
    Map<String, CursorFold> folds = new HashMap<>();
    Map<String, Integer> partitions = new HashMap<>();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().events())) {
      List<TopicPartition> all = reader.partitions();
      if (all.isEmpty()) {
        throw new RetryLaterException(
            "The topic " + kafka.topics().events() + " is not visible yet.");
      }
      readToEnd(
          reader,
          all,
          record -> {
            if (topics.shardOf(record.key()) == shard) {
              if (folds.isEmpty()) {
                LOG.warn(
                    "Shard {} has events but no cursors; rebuilding them from the events topic",
                    shard);
              }
              folds
                  .computeIfAbsent(record.key(), table -> new CursorFold(table, decoder))
                  .add(requireNonNullElse(record.value(), new byte[0]));
              partitions.put(record.key(), record.partition());
            }
          });
      if (reader.starts(all).values().stream().anyMatch(offset -> offset > 0)) {
        requireNoneLost(shard, folds.keySet());
      }
    }
    Map<String, StoredCursor> cursors = new HashMap<>();
    folds.forEach(
        (table, fold) ->
            cursors.put(
                table, new StoredCursor(fold.cursor(), requireNonNull(partitions.get(table)))));
    return cursors;
  }

  /**
   * Retention may have removed all records of a table, and then only its status shows that it had
   * any.
   */
  private void requireNoneLost(int shard, Set<String> rebuilt) {
    for (TableStatus status : StatusTopic.read(kafka).values()) {
      if (topics.shardOf(status.table()) == shard
          && status.sequence() > 0
          && !rebuilt.contains(status.table())) {
        throw new CorruptLogException(
            "Cannot rebuild the cursor of "
                + status.table()
                + ": it had reached record "
                + status.sequence()
                + ", and retention has removed them all. Continue under a new topic.prefix, or"
                + " delete the topic "
                + kafka.topics().status()
                + " to let such tables begin again at sequence 1.");
      }
    }
  }

  private void readToEnd(
      TopicReader reader,
      List<TopicPartition> partitions,
      Consumer<ConsumerRecord<String, byte[]>> handler) {
    reader.read(
        reader.starts(partitions),
        topics.highWatermarks(partitions),
        record -> {
          if (record.key() != null) {
            handler.accept(record);
          }
          return true;
        });
  }
}
