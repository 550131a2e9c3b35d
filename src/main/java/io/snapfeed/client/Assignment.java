package io.snapfeed.client;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The partitions that a consumer holds: where each starts, and what is committed of it. */
final class Assignment implements ConsumerRebalanceListener {
  private static final Logger LOG = LoggerFactory.getLogger(Assignment.class);
  private static final Duration COMMIT_INTERVAL = Duration.ofSeconds(1);
  private static final Duration COMMIT_TIMEOUT = Duration.ofSeconds(10);

  private final Consumer<String, byte[]> kafka;
  private final boolean startsAtEnd;
  private final boolean rereadsLog;
  private final Function<GroupPosition, PartitionProgress> newReader;
  private final Set<TopicPartition> unstarted = new HashSet<>();
  private final Map<TopicPartition, PartitionProgress> readers = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> committed = new HashMap<>();
  private long committedAtNanos = System.nanoTime();

  Assignment(
      Consumer<String, byte[]> kafka,
      boolean startsAtEnd,
      boolean rereadsLog,
      Function<GroupPosition, PartitionProgress> newReader) {
    this.kafka = kafka;
    this.startsAtEnd = startsAtEnd;
    this.rereadsLog = rereadsLog;
    this.newReader = newReader;
  }

  static ActionRequiredException recordsGone(Map<TopicPartition, Long> offsets) {
    return new ActionRequiredException(
        "Cannot resume at the offsets "
            + offsets
            + ": the topic no longer has them. Reset the group's offsets to the earliest,"
            + " and rebuild any state from each table's next baseline.");
  }

  /** Only holds the partitions back, since a failure here would leave them without a reader. */
  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    if (!partitions.isEmpty()) {
      kafka.pause(partitions);
      kafka.seekToBeginning(partitions);
      unstarted.addAll(partitions);
    }
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    try {
      commit();
    } finally {
      onPartitionsLost(partitions);
    }
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    for (TopicPartition partition : partitions) {
      unstarted.remove(partition);
      committed.remove(partition);
      Optional.ofNullable(readers.remove(partition)).ifPresent(PartitionProgress::release);
    }
  }

  /** Positions the partitions that are newly assigned, and lets their records come. */
  void startNewPartitions() {
    if (unstarted.isEmpty()) {
      return;
    }
    try {
      Map<TopicPartition, OffsetAndMetadata> offsets = kafka.committed(unstarted);
      Map<TopicPartition, Long> oldest = kafka.beginningOffsets(unstarted);
      Map<TopicPartition, Long> first = startsAtEnd ? kafka.endOffsets(unstarted) : oldest;
      for (TopicPartition partition : unstarted) {
        OffsetAndMetadata offset = offsets.get(partition);
        GroupPosition start =
            offset == null
                ? GroupPosition.at(requireNonNull(first.get(partition)))
                : GroupPosition.of(offset);
        start(partition, start, requireNonNull(oldest.get(partition)));
      }
      kafka.resume(unstarted);
      unstarted.clear();
    } catch (RetriableException e) {
      LOG.warn("Cannot find where to start {}, and will try again: {}", unstarted, e.getMessage());
    }
  }

  void accept(ConsumerRecord<String, byte[]> record) {
    requireNonNull(readers.get(new TopicPartition(record.topic(), record.partition())))
        .accept(record);
    // A slow handler keeps its progress without waiting for the end of its batch.
    if (System.nanoTime() - committedAtNanos > COMMIT_INTERVAL.toNanos()) {
      commit();
    }
  }

  void reached(Map<TopicPartition, OffsetAndMetadata> positions) {
    positions.forEach(
        (partition, next) -> requireNonNull(readers.get(partition)).reached(next.offset()));
  }

  /** Commits what changed. A commit that fails for the moment is made up for by the next. */
  void commit() {
    Map<TopicPartition, OffsetAndMetadata> changed = new HashMap<>();
    readers.forEach(
        (partition, reader) ->
            reader
                .checkpoint()
                .flatMap(GroupPosition::toOffset)
                .filter(offset -> !offset.equals(committed.get(partition)))
                .ifPresent(offset -> changed.put(partition, offset)));
    try {
      if (!changed.isEmpty()) {
        kafka.commitSync(changed, COMMIT_TIMEOUT);
        committed.putAll(changed);
      }
    } catch (CommitFailedException | RebalanceInProgressException | RetriableException e) {
      LOG.warn("Cannot commit offsets now, so commits may be delivered again: {}", e.getMessage());
    }
    committedAtNanos = System.nanoTime();
  }

  private void start(TopicPartition partition, GroupPosition start, long oldest) {
    if (start.offset() < oldest) {
      throw recordsGone(Map.of(partition, start.offset()));
    }
    long position = rereadsLog ? oldest : start.offset();
    kafka.seek(partition, position);
    PartitionProgress reader = newReader.apply(start);
    reader.reached(position);
    readers.put(partition, reader);
  }
}
