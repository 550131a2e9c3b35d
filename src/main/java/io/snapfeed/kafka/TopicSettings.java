package io.snapfeed.kafka;

import io.snapfeed.error.UsageException;
import io.snapfeed.settings.Spelling;
import io.snapfeed.settings.Values;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.common.config.TopicConfig;

/** The Kafka settings that the user gives the feed's topics. None of them breaks a promise. */
public final class TopicSettings {
  public static final String PREFIX = "topic.config.";
  public static final TopicSettings NONE = new TopicSettings(Map.of(), Map.of());

  /** The largest piece of a cursor, with its key and framing. */
  public static final int MIN_RECORD_BYTES = 520 << 10;

  /** Kafka's default. The views trust stores that have lain unused for half of it. */
  private static final Duration MIN_TOMBSTONE_LIFE = Duration.ofDays(1);

  private static final Set<String> KNOWN = kafkasOwnKeys();

  private final Map<String, String> forAll;
  private final Map<String, Map<String, String>> byTopic;

  private TopicSettings(Map<String, String> forAll, Map<String, Map<String, String>> byTopic) {
    this.forAll = forAll;
    this.byTopic = byTopic;
  }

  /**
   * Reads {@code KEY} for all topics and {@code NAME.KEY} for one, where the name is a topic's
   * without the feed's prefix. An empty value counts as not given.
   *
   * @param topics the full names of all topics that the feed may create
   */
  public static TopicSettings parse(
      Map<String, String> given, Topics feed, Collection<String> topics) {
    List<String> names = topics.stream().map(feed::suffixOf).toList();
    Map<String, String> forAll = new HashMap<>();
    Map<String, Map<String, String>> byTopic = new HashMap<>();
    given.forEach(
        (setting, value) -> {
          if (value.isEmpty()) {
            return;
          }
          String[] parts = setting.split("\\.", 2);
          // Kafka's index.interval.bytes is no setting of the index topic alone.
          boolean forOne =
              parts.length == 2 && names.contains(parts[0]) && !KNOWN.contains(setting);
          String key = forOne ? parts[1] : setting;
          requireSpelledRight(setting, key, names);
          requireHarmless(setting, key, value);
          (forOne ? byTopic.computeIfAbsent(feed.named(parts[0]), it -> new HashMap<>()) : forAll)
              .put(key, value);
        });
    return new TopicSettings(forAll, byTopic);
  }

  /** What the user gave this topic, in the order of the keys. */
  public Map<String, String> of(String topic) {
    Map<String, String> settings = new TreeMap<>(forAll);
    // A route's copy has the settings of its source.
    String source = topic.replaceFirst("\\.route\\.[^.]+(?=\\.(events|triggers)$)", "");
    // The topics of tables' rows share one name, which starts theirs.
    byTopic.forEach(
        (name, own) -> {
          if (topic.equals(name)
              || source.equals(name)
              || (name.endsWith("." + Topics.ROWS) && topic.startsWith(name + "."))) {
            settings.putAll(own);
          }
        });
    return settings;
  }

  /** Some brokers ignore a key that they do not know, so a mistake would go unnoticed. */
  private static void requireSpelledRight(String setting, String key, List<String> names) {
    if (KNOWN.contains(key)) {
      return;
    }
    String unknown = "Unknown setting " + PREFIX + setting + ". ";
    Optional<String> near = Spelling.nearest(key, KNOWN, 2);
    if (near.isPresent()) {
      String topic = setting.substring(0, setting.length() - key.length());
      throw new UsageException(unknown + "Did you mean " + PREFIX + topic + near.get() + "?");
    }
    String[] parts = key.split("\\.", 2);
    if (parts.length == 2
        && (KNOWN.contains(parts[1]) || Spelling.nearest(parts[0], names, 1).isPresent())) {
      throw new UsageException(
          unknown
              + "Name one of the topics "
              + String.join(", ", names)
              + ", or leave out the topic's name to set it for all topics.");
    }
  }

  private static void requireHarmless(String setting, String key, String value) {
    try {
      switch (key) {
        case "cleanup.policy" ->
            throw new IllegalArgumentException(
                "the feed chooses each topic's cleanup policy itself, so that no record is lost."
                    + " Remove the setting");
        case "unclean.leader.election.enable" ->
            require(!Values.flag(value), "a broker's failure could then lose committed records");
        case "max.message.bytes" ->
            require(
                number(value) >= MIN_RECORD_BYTES,
                "the feed needs records of at least " + MIN_RECORD_BYTES + " bytes");
        case "delete.retention.ms" ->
            require(
                number(value) >= MIN_TOMBSTONE_LIFE.toMillis(),
                "an instance that loads its state could miss a deletion. Set it to at least "
                    + MIN_TOMBSTONE_LIFE.toMillis());
        default -> {}
      }
    } catch (IllegalArgumentException e) {
      throw new UsageException(
          "Cannot use %s%s=%s: %s.".formatted(PREFIX, setting, value, e.getMessage()), e);
    }
  }

  /** Vendors have more. */
  private static Set<String> kafkasOwnKeys() {
    Set<String> keys = new HashSet<>();
    for (Field field : TopicConfig.class.getFields()) {
      if (field.getName().endsWith("_CONFIG")) {
        try {
          keys.add(String.valueOf(field.get(null)));
        } catch (IllegalAccessException e) {
          throw new LinkageError(e.getMessage(), e);
        }
      }
    }
    return keys;
  }

  private static long number(String value) {
    require(value.matches("-?\\d{1,18}"), "expected a whole number");
    return Long.parseLong(value);
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }
}
