package io.snapfeed.kafka.topics;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.TopicSettings;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Creates missing topics and describes those that exist. A topic that Kafka refuses is explained;
 * other failures are Kafka's own exceptions.
 */
public final class TopicSetup {
  private static final Logger LOG = LoggerFactory.getLogger(TopicSetup.class);
  private static final Duration PROPAGATION = Duration.ofSeconds(30);
  private static final Duration SECOND_OPINION = Duration.ofSeconds(3);

  /** Most topics meet the same refusal, and a process tells of it once. */
  private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();

  private final Admin admin;
  private final TopicCreator creator;
  private final TopicSettings settings;

  /** A topic as the broker has it. An id, if it has one, changes when it is created anew. */
  public record Topic(
      String name, String id, int partitions, int replicas, Map<String, String> config) {
    /** The id of every topic of a broker that has none for them, such as an older Redpanda. */
    public static final String NO_ID = Uuid.ZERO_UUID.toString();

    public boolean hasId() {
      return !id.equals(NO_ID);
    }

    /** Empty if either id is missing, as one is after the broker's upgrade. */
    public Optional<Boolean> hasSameId(String other) {
      return hasId() && !other.equals(NO_ID) ? Optional.of(id.equals(other)) : Optional.empty();
    }

    List<TopicPartition> allPartitions() {
      return IntStream.range(0, partitions)
          .mapToObj(number -> new TopicPartition(name, number))
          .toList();
    }

    public String cleanupPolicy() {
      return config.getOrDefault("cleanup.policy", "delete");
    }

    /** The size of the largest record that it takes, as far as the broker says. */
    public long maxMessageBytes() {
      String bytes = config.get("max.message.bytes");
      return bytes == null ? KafkaAccess.MAX_RECORD_BYTES : Long.parseLong(bytes);
    }
  }

  /**
   * What creating a topic would give.
   *
   * @param concessions the tuning that Kafka refuses, such as "no segment.ms"
   */
  public record Preview(Topic topic, List<String> concessions) {}

  public TopicSetup(Admin admin, Optional<Integer> replicas) {
    this(admin, replicas, TopicSettings.NONE);
  }

  /** Takes the replication factor of new topics, or empty for the broker's default. */
  public TopicSetup(Admin admin, Optional<Integer> replicas, TopicSettings settings) {
    this.admin = admin;
    this.creator = new TopicCreator(admin, replicas.map(Integer::shortValue), settings);
    this.settings = settings;
  }

  public Optional<Topic> describe(String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    try {
      var description =
          requireNonNull(
              KafkaAccess.result(admin.describeTopics(List.of(name)).allTopicNames()).get(name));
      Config config =
          requireNonNull(
              KafkaAccess.result(admin.describeConfigs(List.of(resource)).all()).get(resource));
      return Optional.of(
          new Topic(
              name,
              description.topicId().toString(),
              description.partitions().size(),
              description.partitions().get(0).replicas().size(),
              values(config)));
    } catch (UnknownTopicOrPartitionException e) {
      return Optional.empty();
    }
  }

  /**
   * The topic, if it exists and passes the test. A broker that has just started may not know of a
   * topic or of its records yet, so one answer against it is not enough.
   */
  public Optional<Topic> confirm(String name, Predicate<Topic> test) {
    return describe(name)
        .filter(test)
        .or(
            () -> {
              LockSupport.parkNanos(SECOND_OPINION.toNanos());
              return describe(name).filter(test);
            });
  }

  /**
   * Returns the topic, created first if need be. One that exists is left as it is, and needs no
   * right to create.
   */
  public Topic ensure(TopicPlan plan) {
    Topic topic = describe(plan.name()).orElseGet(() -> create(plan));
    warnOfUnmetSettings(topic);
    return topic;
  }

  public Topic ensure(String name, int partitions, Map<String, String> config) {
    return ensure(new TopicPlan(name, partitions, config));
  }

  /** Asks Kafka all that {@link #ensure} would ask for a missing topic, and creates nothing. */
  public Preview preview(TopicPlan plan) {
    TopicCreator.Accepted accepted = creator.negotiate(plan, /* validateOnly= */ true);
    Map<String, String> config = new HashMap<>(accepted.offer().config());
    int copies = creator.replicas().orElse((short) 1);
    try {
      config.putAll(values(KafkaAccess.result(accepted.result().config(plan.name()))));
      copies = KafkaAccess.result(accepted.result().replicationFactor(plan.name()));
    } catch (UnsupportedVersionException e) {
      // This broker does not say what it adds of its own.
    }
    return new Preview(
        new Topic(plan.name(), Topic.NO_ID, plan.partitions(), copies, config),
        accepted.offer().concessions());
  }

  /** What this client may do with a topic that exists. Null if the broker does not say. */
  public @Nullable Set<AclOperation> allowedOperations(String name) {
    var topics =
        admin.describeTopics(
            List.of(name), new DescribeTopicsOptions().includeAuthorizedOperations(true));
    return requireNonNull(KafkaAccess.result(topics.allTopicNames()).get(name))
        .authorizedOperations();
  }

  /** Fails as writing to the topic would, for lack of the right. */
  public void requireWritable(String name) {
    Set<AclOperation> allowed = allowedOperations(name);
    if (allowed != null && !allowed.contains(AclOperation.WRITE)) {
      throw new TopicAuthorizationException(Set.of(name));
    }
  }

  /** Whether anything was ever written to the topic, be it committed or not. */
  public boolean hasEverHadRecords(Topic topic) {
    return TopicReader.highWatermarks(admin, topic.allPartitions()).values().stream()
        .anyMatch(end -> end > 0);
  }

  /** A warning if the topic lacks a setting that the user gave, as one that is older may. */
  public Optional<String> unmetSettings(Topic topic) {
    return TopicRules.unmet(topic, settings.of(topic.name()));
  }

  public void warnOfUnmetSettings(Topic topic) {
    unmetSettings(topic).filter(LOGGED::add).ifPresent(LOG::warn);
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

  private Topic create(TopicPlan plan) {
    try {
      String conceded =
          String.join(
              ", ", creator.negotiate(plan, /* validateOnly= */ false).offer().concessions());
      if (!conceded.isEmpty() && LOGGED.add(conceded)) {
        LOG.info(
            "Kafka refuses some of the feed's preferred topic settings, so topics such as {} get"
                + " {}",
            plan.name(),
            conceded);
      }
    } catch (TopicExistsException e) {
      // Another instance was quicker.
    }
    Optional<Topic> topic = Optional.empty();
    long deadline = System.nanoTime() + PROPAGATION.toNanos();
    while (topic.isEmpty() && System.nanoTime() < deadline) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      topic = describe(plan.name());
    }
    return topic.orElseThrow(
        () ->
            new RetryLaterException(
                "The topic " + plan.name() + " was created but is not visible yet."));
  }

  private static Map<String, String> values(Config config) {
    return config.entries().stream()
        .filter(entry -> entry.value() != null)
        .collect(Collectors.toMap(ConfigEntry::name, ConfigEntry::value));
  }
}
