package io.snapfeed.kafka.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.CursorFold;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.shards.OwnedShard;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a shard's cursors, or rebuilds them from the events and stores them. */
record CursorLoader(KafkaAccess kafka, Admin admin, FeedTopics topics, RecordDecoder decoder) {
  /** Marks a shard whose cursors cover every event. Without it, a missing cursor proves nothing. */
  private static final String COMPLETE_KEY = "complete";

  private static final Logger LOG = LoggerFactory.getLogger(CursorLoader.class);

  Map<String, StoredCursor> load(OwnedShard shard) {
    Map<String, byte[]> state = shard.loadState();
    if (!state.containsKey(COMPLETE_KEY)) {
      Map<String, StoredCursor> rebuilt = rebuild(shard.number());
      shard.commit(
          transaction -> {
            state.keySet().stream()
                .filter(key -> !key.startsWith(FeedHeader.KEY_PREFIX))
                .forEach(stale -> transaction.store(stale, null));
            transaction.store(COMPLETE_KEY, Json.write(Map.of()));
            rebuilt
                .values()
                .forEach(cursor -> CursorRecords.changes(null, cursor).forEach(transaction::store));
          });
      return rebuilt;
    }
    try {
      return CursorRecords.read(state);
    } catch (CorruptLogException e) {
      throw new CorruptLogException(
          e.getMessage()
              + " Stop the feed, delete the topic "
              + kafka.topics().cursors()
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
      reader.readToHighWatermarks(
          admin,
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
            return true;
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

  /** If retention has removed all records of a table, only its status shows that it had any. */
  private void requireNoneLost(int shard, Set<String> rebuilt) {
    for (TableStatus status : StatusTopic.read(kafka).values()) {
      if (topics.shardOf(status.table()) == shard
          && status.sequence() > 0
          && !rebuilt.contains(status.table())) {
        throw new CorruptLogException(
            String.format(
                "Cannot rebuild the cursor of %s: it had reached record %s, and retention has"
                    + " removed them all. Continue under a new topic.prefix, or delete the topic %s"
                    + " to let such tables begin again at sequence 1.",
                status.table(), status.sequence(), kafka.topics().status()));
      }
    }
  }
}
