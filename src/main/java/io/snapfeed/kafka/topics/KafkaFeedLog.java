package io.snapfeed.kafka.topics;

import static java.util.Objects.requireNonNull;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.replay.source.FeedLog;
import io.snapfeed.replay.source.StoredRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** The whole events topic. For one thread. */
public final class KafkaFeedLog implements FeedLog, AutoCloseable {
  private final KafkaAccess kafka;
  private final Consumer<StoredRecord> listener;
  private final TopicReader events;
  private final Map<String, TopicPartition> byId = new HashMap<>();

  /** The listener sees every record that is read, to report progress. */
  public KafkaFeedLog(KafkaAccess kafka, Consumer<StoredRecord> listener) {
    this.listener = listener;
    this.kafka = kafka;
    this.events = new TopicReader(kafka, kafka.topics().events());
  }

  /** Empty if the topic does not exist. */
  @Override
  public List<FeedLog.Partition> partitions() {
    String topic = kafka.topics().events();
    try (Admin admin = kafka.admin()) {
      var description =
          requireNonNull(
              KafkaAccess.result(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic));
      List<TopicPartition> all =
          description.partitions().stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList();
      Map<TopicPartition, Long> starts = events.starts(all);
      Map<TopicPartition, Long> ends = events.ends(all);
      List<FeedLog.Partition> partitions = new ArrayList<>();
      for (TopicPartition partition : all) {
        String id = description.topicId() + "/" + partition.partition();
        byId.put(id, partition);
        partitions.add(
            new FeedLog.Partition(
                id, requireNonNull(starts.get(partition)), requireNonNull(ends.get(partition))));
      }
      return partitions;
    } catch (UnknownTopicOrPartitionException e) {
      return List.of();
    } catch (KafkaException e) {
      throw kafka.explain("describe " + topic, e);
    }
  }

  @Override
  public void read(FeedLog.Partition partition, long fromOffset, Consumer<StoredRecord> reader) {
    TopicPartition stored = requireNonNull(byId.get(partition.id()));
    events.read(
        Map.of(stored, Math.max(fromOffset, partition.start())),
        Map.of(stored, partition.end()),
        record -> {
          listener.andThen(reader).accept(TopicRecords.stored(record));
          return true;
        });
  }

  @Override
  public void close() {
    events.close();
  }
}
