package io.snapfeed.kafka.topics;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.TopicSettings;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the feed's topics must be configured for the promises to hold. */
public final class TopicRules {
  /** What a record may hold besides its files: details, snapshot ids and the partition roll-up. */
  private static final int HEADROOM_BYTES = 740 << 10;

  private TopicRules() {}

  public static void requireFitForEvents(TopicSetup.Topic topic, int partBytes) {
    if (topic.cleanupPolicy().contains("compact")) {
      throw new ActionRequiredException(
          "The topic "
              + topic.name()
              + " is compacted, which would keep only each table's last record. Set its"
              + " cleanup.policy to delete.");
    }
    long needed = (long) partBytes + HEADROOM_BYTES;
    if (topic.maxMessageBytes() < needed) {
      throw new ActionRequiredException(
          String.format(
              "The topic %s does not take records of %s bytes. Raise its max.message.bytes, or"
                  + " lower part.size.",
              topic.name(), needed));
    }
  }

  public static void requireCompacted(TopicSetup.Topic topic) {
    if (!topic.cleanupPolicy().equals("compact")) {
      throw new ActionRequiredException(
          "The topic "
              + topic.name()
              + " would lose old records. Set its cleanup.policy to compact, or delete it and let"
              + " the feed create it.");
    }
  }

  /** What an operator may have meant, but should know of. */
  public static List<String> risksOfEvents(TopicSetup.Topic topic) {
    Map<String, String> config = topic.config();
    List<String> risks = new ArrayList<>();
    if (!Stream.of("retention.ms", "retention.bytes")
        .allMatch(key -> config.getOrDefault(key, "-1").equals("-1"))) {
      risks.add(
          "The topic "
              + topic.name()
              + " has finite retention, so a replay reaches back only to the oldest baseline in the"
              + " topic. Keep baseline.max-age well below the retention, and set archive.location"
              + " to keep history for longer.");
    }
    if (Boolean.parseBoolean(config.get("unclean.leader.election.enable"))
        || (topic.replicas() > 1 && "1".equals(config.get("min.insync.replicas")))) {
      risks.add(
          "The topic "
              + topic.name()
              + " can lose committed records when a broker fails. Set min.insync.replicas=2 and"
              + " unclean.leader.election.enable=false on this topic and on the cursors topic.");
    }
    return risks;
  }

  public static List<String> risksOfCursors(TopicSetup.Topic topic) {
    return topic.maxMessageBytes() >= TopicSettings.MIN_RECORD_BYTES
        ? List.of()
        : List.of(
            String.format(
                "The topic %s takes only small records, so a table with a large schema or many"
                    + " refs would stop its shard. Raise its max.message.bytes to %s or more.",
                topic.name(), TopicSettings.MIN_RECORD_BYTES));
  }

  /** A warning if the topic lacks any of these settings. */
  static Optional<String> unmet(TopicSetup.Topic topic, Map<String, String> given) {
    List<String> unmet =
        given.entrySet().stream()
            .filter(setting -> !isSame(setting.getValue(), topic.config().get(setting.getKey())))
            .map(setting -> setting.getKey() + "=" + setting.getValue())
            .toList();
    return unmet.isEmpty()
        ? Optional.empty()
        : Optional.of(
            String.format(
                "The topic %s does not have %s, as %s* asks. Either the topic already existed, or"
                    + " Kafka ignores that setting. The feed changes no topic that exists, so set"
                    + " the value with Kafka's own tools.",
                topic.name(), String.join(" and ", unmet), TopicSettings.PREFIX));
  }

  /** A broker reports a value in its own spelling, such as 0.5 for 0.50. */
  private static boolean isSame(String given, @Nullable String reported) {
    try {
      return reported != null
          && (given.equalsIgnoreCase(reported)
              || new BigDecimal(given).compareTo(new BigDecimal(reported)) == 0);
    } catch (NumberFormatException e) {
      return false;
    }
  }
}
