package io.snapfeed.kafka.publish;

import io.snapfeed.error.ActionRequiredException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.FencedInstanceIdException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This instance's place in the group, and a runner for each shard that it is given. The consumer
 * only takes part in the protocol and fetches nothing. Its name is stable, so after a restart it
 * gets its shards back at once.
 */
final class Membership implements ConsumerRebalanceListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Membership.class);
  private static final Duration HAND_OVER = Duration.ofSeconds(3);

  private final Publisher.Parts parts;
  private final KafkaConsumer<String, byte[]> consumer;
  private final Map<Integer, ShardRunner> runners = new ConcurrentHashMap<>();
  private volatile boolean joined;

  Membership(Publisher.Parts parts) {
    this.parts = parts;
    this.consumer =
        parts
            .kafka()
            .consumer(
                Map.of(
                    "group.id",
                    parts.ownership().group(),
                    "group.instance.id",
                    parts.ownership().memberName(),
                    "group.protocol",
                    "classic",
                    "partition.assignment.strategy",
                    CooperativeStickyAssignor.class.getName(),
                    // The least that brokers allow by default. It is most of the time that a
                    // fail-over takes.
                    "session.timeout.ms",
                    6_000,
                    "heartbeat.interval.ms",
                    500,
                    "max.poll.interval.ms",
                    30_000));
    consumer.subscribe(List.of(parts.kafka().topics().cursors()), this);
  }

  /** Takes part in any rebalance. It must be called all the time, from one thread. */
  void poll(Duration timeout) {
    try {
      consumer.poll(timeout);
    } catch (FencedInstanceIdException e) {
      throw new ActionRequiredException(
          "Another process has joined the feed as "
              + parts.options().instanceName()
              + ". Each instance needs a data directory of its own; do not copy the file `instance`"
              + " between them.",
          e);
    }
  }

  boolean hasJoined() {
    return joined;
  }

  int assignedShards() {
    return runners.size();
  }

  long publishingShards() {
    return runners.values().stream().filter(ShardRunner::isPublishing).count();
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
    for (TopicPartition partition : partitions) {
      consumer.seek(partition, 0);
      if (partition.partition() < parts.topics().header().shards()) {
        runners.computeIfAbsent(partition.partition(), shard -> new ShardRunner(parts, shard));
      }
    }
    joined = true;
    if (!partitions.isEmpty()) {
      logShare();
    }
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    if (stop(partitions.stream().map(TopicPartition::partition).toList())) {
      logShare();
    }
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    joined = false;
    onPartitionsRevoked(partitions);
  }

  /** Leaves the group, so that the others take over at once. */
  @Override
  public void close() {
    stop(List.copyOf(runners.keySet()));
    consumer.close(
        CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.LEAVE_GROUP)
            .withTimeout(HAND_OVER));
  }

  private boolean stop(List<Integer> shards) {
    List<ShardRunner> stopping =
        shards.stream().map(runners::remove).filter(Objects::nonNull).toList();
    stopping.forEach(ShardRunner::stop);
    long deadline = System.nanoTime() + HAND_OVER.toNanos();
    stopping.forEach(runner -> runner.awaitEnd(deadline));
    return !stopping.isEmpty();
  }

  private void logShare() {
    LOG.info(
        "Instance {} publishes {} of {} shards to {}",
        parts.options().instanceName(),
        runners.size(),
        parts.topics().header().shards(),
        parts.kafka().topics().events());
  }
}
