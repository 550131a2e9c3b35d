package io.snapfeed.kafka;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.settings.Spelling;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.InvalidProducerEpochException;
import org.apache.kafka.common.errors.ProducerFencedException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.UnsupportedCompressionTypeException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes Kafka clients from the user's properties, and refuses any that would break a promise. */
public final class KafkaAccess {
  /** The largest record that the feed's topics and producers accept. */
  public static final int MAX_RECORD_BYTES = 8 << 20;

  /** Room for a record's key and headers. */
  private static final int FRAMING_BYTES = 8 << 10;

  private static final Map<String, Set<String>> FIXED =
      Map.of(
          "isolation.level", Set.of("read_committed"),
          "enable.idempotence", Set.of("true"),
          "acks", Set.of("all", "-1"),
          "enable.auto.commit", Set.of("false"),
          "allow.auto.create.topics", Set.of("false"),
          "group.protocol", Set.of("classic"));
  private static final Set<String> RESERVED =
      Set.of(
          "transactional.id",
          "group.id",
          "group.instance.id",
          "auto.offset.reset",
          "partition.assignment.strategy",
          "key.serializer",
          "value.serializer",
          "key.deserializer",
          "value.deserializer");

  private final Map<String, String> properties;
  private final Topics topics;
  private final TopicSettings topicSettings;

  public KafkaAccess(Map<String, String> properties, Topics topics) {
    this(properties, topics, TopicSettings.NONE);
  }

  public KafkaAccess(Map<String, String> properties, Topics topics, TopicSettings topicSettings) {
    properties.forEach(KafkaAccess::check);
    this.properties = Map.copyOf(properties);
    this.topics = topics;
    this.topicSettings = topicSettings;
  }

  public Topics topics() {
    return topics;
  }

  public TopicSettings topicSettings() {
    return topicSettings;
  }

  public String bootstrapServers() {
    return requireNonNull(properties.get(AdminClientConfig.BOOTSTRAP_SERVERS_CONFIG));
  }

  /** The user's own properties, for a client that is made elsewhere. */
  public Map<String, String> properties() {
    return properties;
  }

  /** The most bytes of a value that both the producers and a topic with this limit accept. */
  public int largestRecord(long maxMessageBytes) {
    String own = properties.get(ProducerConfig.MAX_REQUEST_SIZE_CONFIG);
    return (int) Math.min(maxMessageBytes, own == null ? MAX_RECORD_BYTES : Integer.parseInt(own))
        - FRAMING_BYTES;
  }

  public Admin admin() {
    Map<String, Object> timeouts =
        Map.of("default.api.timeout.ms", 15_000, "request.timeout.ms", 10_000);
    return create(() -> Admin.create(merge(timeouts, Map.of())));
  }

  /**
   * A {@code read_committed} consumer that commits no offsets. The user's properties override the
   * defaults.
   */
  public KafkaConsumer<String, byte[]> consumer(Map<String, Object> defaults) {
    return consumer(defaults, new StringDeserializer());
  }

  /** The same, for keys that need not be text. */
  public <K> KafkaConsumer<K, byte[]> consumer(Map<String, Object> defaults, Deserializer<K> keys) {
    Map<String, Object> fixed =
        Map.of(
            "isolation.level",
            "read_committed",
            "enable.auto.commit",
            false,
            "allow.auto.create.topics",
            false,
            "auto.offset.reset",
            "earliest");
    return create(
        () -> new KafkaConsumer<>(merge(defaults, fixed), keys, new ByteArrayDeserializer()));
  }

  /** An idempotent producer. The user's properties override the defaults. */
  public KafkaProducer<String, byte[]> producer(Map<String, Object> defaults) {
    return producer(defaults, new StringSerializer());
  }

  /** The same, for keys that need not be text. */
  public <K> KafkaProducer<K, byte[]> producer(Map<String, Object> defaults, Serializer<K> keys) {
    Map<String, Object> config = merge(defaults, Map.of("enable.idempotence", true, "acks", "all"));
    config.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, MAX_RECORD_BYTES);
    return create(() -> new KafkaProducer<>(config, keys, new ByteArraySerializer()));
  }

  /** Waits for a call or a send, and throws its failure as Kafka's own exception. */
  public static <T> T result(Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    }
  }

  /** Turns a client's failure into one that names the cause and the remedy. */
  public SnapfeedException explain(String attempt, KafkaException failure) {
    String prefix = "Cannot " + attempt + " on Kafka at " + bootstrapServers() + ": ";
    String why = SnapfeedException.rootMessage(failure).replaceFirst("\\.$", "") + ". ";
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof AuthenticationException) {
        return new ActionRequiredException(
            prefix + why + "Check the kafka.sasl.* and kafka.ssl.* settings.", failure);
      } else if (cause instanceof AuthorizationException) {
        return new ActionRequiredException(
            prefix
                + why
                + "Grant the ACLs in docs/operations.md on the prefix "
                + topics.named("")
                + "*",
            failure);
      } else if (cause instanceof ProducerFencedException
          || cause instanceof InvalidProducerEpochException) {
        return new RetryLaterException(
            prefix + "another instance has taken a shard over, or a transaction timed out.",
            failure);
      } else if (cause instanceof RecordTooLargeException) {
        return new ActionRequiredException(
            prefix
                + why
                + "Raise the topic's max.message.bytes, and kafka.max.request.size if set.",
            failure);
      } else if (cause instanceof UnsupportedCompressionTypeException) {
        return new ActionRequiredException(
            prefix + why + "Set kafka.compression.type to gzip or none.", failure);
      } else if (cause instanceof RetriableException) {
        return new RetryLaterException(
            prefix
                + why
                + "Check that Kafka is running, and that --kafka and kafka.security.protocol are"
                + " right.",
            failure);
      }
    }
    return new ActionRequiredException(prefix + why.strip(), failure);
  }

  /** Whether the failure is a refusal of this client's credentials or rights. */
  public static boolean isDenial(Throwable failure) {
    return isCausedBy(failure, AuthenticationException.class)
        || isCausedBy(failure, AuthorizationException.class);
  }

  /** Kafka's clients wrap a failure, often several times. */
  public static boolean isCausedBy(Throwable failure, Class<? extends Throwable> type) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(type::isInstance);
  }

  private Map<String, Object> merge(Map<String, Object> defaults, Map<String, Object> fixed) {
    Map<String, Object> config = new HashMap<>(defaults);
    config.put("enable.metrics.push", false);
    config.putAll(properties);
    config.putAll(fixed);
    return config;
  }

  private <T> T create(Supplier<T> client) {
    try {
      return client.get();
    } catch (KafkaException e) {
      String why = SnapfeedException.rootMessage(e);
      if (why.startsWith("No resolvable bootstrap urls")) {
        throw new RetryLaterException(
            "Cannot resolve the Kafka hosts " + bootstrapServers() + ". Check --kafka.", e);
      }
      if (why.contains("could not be found")
          || why.startsWith("No LoginModule found")
          || isCausedBy(e, ClassNotFoundException.class)) {
        throw new UsageException(
            "Cannot load a class that the kafka.* settings name: "
                + why.replaceFirst("\\.$", "")
                + ". Put its jar in the plugins folder.",
            e);
      }
      String key =
          e instanceof ConfigException || e.getCause() instanceof ConfigException
              ? ""
              : "Check the kafka.ssl.* and kafka.sasl.* settings.";
      throw new UsageException(
          ("Cannot make a Kafka client from the kafka.* settings: " + why + ". " + key).strip(), e);
    }
  }

  private static void check(String key, String value) {
    Set<String> allowed = FIXED.get(key);
    if (RESERVED.contains(key)
        || (allowed != null && !allowed.contains(value.toLowerCase(Locale.ROOT)))) {
      throw new UsageException(
          String.format(
              "Cannot use kafka.%s=%s: the feed sets this property itself, to publish exactly once."
                  + " Remove the setting. To name the feed's topics, group and transactions, use"
                  + " topic.prefix.",
              key, value));
    }
    Set<String> known = new HashSet<>(ProducerConfig.configNames());
    known.addAll(ConsumerConfig.configNames());
    known.addAll(AdminClientConfig.configNames());
    // A key that is far from all of Kafka's own may belong to a plug-in.
    if (!known.contains(key)) {
      Optional<String> near = Spelling.nearest(key, known, 2);
      if (near.isPresent()) {
        throw new UsageException(
            "Unknown setting kafka.%s. Did you mean kafka.%s?".formatted(key, near.get()));
      }
    }
  }
}
