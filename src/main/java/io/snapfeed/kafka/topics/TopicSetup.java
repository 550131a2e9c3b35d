package io.snapfeed.kafka.topics;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/** Creates missing topics and describes those that exist. Failures are Kafka's own exceptions. */
public final class TopicSetup {
  private static final Duration PROPAGATION = Duration.ofSeconds(30);

  private final Admin admin;
  private final Optional<Short> replicas;

  /** A topic as the broker has it. Its id changes when it is deleted and created again. */
  public record Topic(
      String name, String id, int partitions, int replicas, Map<String, String> config) {
    public String cleanupPolicy() {
      return config.getOrDefault("cleanup.policy", "delete");
    }
  }

  /** Takes the replication factor of new topics, or empty for the broker's default. */
  public TopicSetup(Admin admin, Optional<Integer> replicas) {
    this.admin = admin;
    this.replicas = replicas.map(Integer::shortValue);
  }

  public Optional<Topic> describe(String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    try {
      var description =
          requireNonNull(
              KafkaAccess.result(admin.describeTopics(List.of(name)).allTopicNames()).get(name));
      var entries =
          requireNonNull(
                  KafkaAccess.result(admin.describeConfigs(List.of(resource)).all()).get(resource))
              .entries();
      Map<String, String> config =
          entries.stream()
              .filter(entry -> entry.value() != null)
              .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
      return Optional.of(
          new Topic(
              name,
              description.topicId().toString(),
              description.partitions().size(),
              description.partitions().get(0).replicas().size(),
              config));
    } catch (UnknownTopicOrPartitionException e) {
      return Optional.empty();
    }
  }

  /**
   * Returns the topic, created first if need be. One that exists is left as it is, and needs no
   * right to create.
   */
  public Topic ensure(String name, int partitions, Map<String, String> config) {
    Optional<Topic> topic = describe(name);
    if (topic.isEmpty()) {
      create(new NewTopic(name, Optional.of(partitions), replicas).configs(config));
    }
    long deadline = System.nanoTime() + PROPAGATION.toNanos();
    while (topic.isEmpty() && System.nanoTime() < deadline) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      topic = describe(name);
    }
    return topic.orElseThrow(
        () ->
            new RetryLaterException("The topic " + name + " was created but is not visible yet."));
  }

  /** The configuration of a topic that keeps each key's latest record, and stays quick to read. */
  public static Map<String, String> compacted() {
    return Map.of(
        "cleanup.policy",
        "compact",
        "segment.bytes",
        Integer.toString(32 << 20),
        "segment.ms",
        Long.toString(Duration.ofHours(1).toMillis()),
        "max.message.bytes",
        Integer.toString(KafkaAccess.MAX_RECORD_BYTES));
  }

  /** The configuration of a topic that keeps every record. */
  public static Map<String, String> keptForEver() {
    return Map.of(
        "cleanup.policy",
        "delete",
        "retention.ms",
        "-1",
        "retention.bytes",
        "-1",
        "max.message.bytes",
        Integer.toString(KafkaAccess.MAX_RECORD_BYTES));
  }

  private void create(NewTopic topic) {
    try {
      KafkaAccess.result(admin.createTopics(List.of(topic)).all());
    } catch (TopicExistsException e) {
      // Another instance was quicker.
    }
  }
}
