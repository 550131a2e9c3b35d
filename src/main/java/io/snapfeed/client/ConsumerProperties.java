package io.snapfeed.client;

import io.snapfeed.error.UsageException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerConfig;

/** The user's Kafka properties, checked, with those that the guarantees rest on. */
final class ConsumerProperties {
  private static final Map<String, String> FIXED =
      Map.of(
          ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed",
          ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, "false",
          ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, "false");

  private final Map<String, Object> properties = new HashMap<>();
  private final boolean startsAtEnd;

  ConsumerProperties(Map<?, ?> given) {
    given.forEach((key, value) -> properties.put(key.toString(), value));
    if (text(ConsumerConfig.GROUP_ID_CONFIG, "").isEmpty()) {
      throw new UsageException(
          "Cannot make a consumer without a group.id. Set one: the consumer stores its position"
              + " under that group.");
    }
    FIXED.forEach(
        (key, value) -> {
          if (!text(key, value).equals(value)) {
            throw refusal(key, "reading the feed correctly needs " + value + ". Remove it.");
          }
        });
    String reset = text(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    if (!Set.of("earliest", "latest").contains(reset)) {
      throw refusal(
          ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "a new group starts at earliest or latest.");
    }
    startsAtEnd = reset.equals("latest");
    properties.putAll(FIXED);
    // Kafka's own reset would also pass in silence over records that retention removed unread.
    properties.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
  }

  Map<String, Object> forKafka() {
    return properties;
  }

  /** Whether a group without a committed offset passes over the records that exist. */
  boolean startsAtEnd() {
    return startsAtEnd;
  }

  private String text(String key, String fallback) {
    return Objects.toString(properties.get(key), fallback).strip().toLowerCase(Locale.ROOT);
  }

  private UsageException refusal(String key, String why) {
    return new UsageException("Cannot use " + key + "=" + properties.get(key) + ": " + why);
  }
}
