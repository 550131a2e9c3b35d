package io.snapfeed.kafka.shards;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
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
 * only takes part in the protocol and fetches nothing.
 */
public final class ShardGroup implements ConsumerRebalanceListener, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ShardGroup.class);
  private static final Duration HAND_OVER = Duration.ofSeconds(3);

  private final ShardOptions options;
  private final IntFunction<ShardRunner> newRunner;
  private final KafkaConsumer<String, byte[]> consumer;
  private final Map<Integer, ShardRunner> runners = new ConcurrentHashMap<>();
  private volatile boolean joined;

  public ShardGroup(KafkaAccess kafka, Ownership ownership, ShardWork work) {
    this.options = ownership.options();
    this.newRunner = shard -> new ShardRunner(kafka, ownership, work, shard);
    this.consumer =
        kafka.consumer(
            Map.of(
                "group.id",
                options.group(),
                "group.instance.id",
                ownership.memberName(),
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
    consumer.subscribe(List.of(options.stateTopic()), this);
  }

  /** Takes part in any rebalance. It must be called all the time, from one thread. */
  public void poll(Duration timeout) {
    try {
      consumer.poll(timeout);
    } catch (FencedInstanceIdException e) {
      throw new ActionRequiredException(
          "Another process has joined the feed as "
              + options.instanceName()
              + ". Each instance needs a data directory of its own; do not copy the file `instance`"
              + " between them.",
          e);
    }
  }

  /** Why this instance is not doing its share, if it is not. One without shards is ready. */
  public Optional<String> whyNotReady() {
    if (!joined) {
      return Optional.of("joining the group");
    }
    return runners.values().stream().allMatch(ShardRunner::isReady)
        ? Optional.empty()
        : Optional.of("opening shards");
  }

  /** Whether no other instance has a share. */
  public boolean ownsAllShards() {
    return runners.size() == options.count();
  }

  /** The last failure of a shard that keeps failing and gets nothing done. */
  public Optional<Throwable> stuckOn() {
    return runners.values().stream().flatMap(runner -> runner.stuckOn().stream()).findFirst();
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    consumer.pause(partitions);
    for (TopicPartition partition : partitions) {
      consumer.seek(partition, 0);
      if (partition.partition() < options.count()) {
        runners.computeIfAbsent(partition.partition(), shard -> newRunner.apply(shard));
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
        options.instanceName(),
        runners.size(),
        options.count(),
        options.outputTopic());
  }
}
