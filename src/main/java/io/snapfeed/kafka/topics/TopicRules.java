package io.snapfeed.kafka.topics;

import io.snapfeed.error.ActionRequiredException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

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
    if (Long.parseLong(topic.config().getOrDefault("max.message.bytes", Long.toString(needed)))
        < needed) {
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
              + " has finite retention, so replay reaches back only to its oldest baseline. Keep"
              + " baseline.max-age well below it, and archive what you need for longer.");
    }
    if (Boolean.parseBoolean(config.get("unclean.leader.election.enable"))
        || (topic.replicas() > 1 && "1".equals(config.get("min.insync.replicas")))) {
      risks.add(
          "The topic "
              + topic.name()
              + " can lose committed records when a broker fails. Give it and the cursors"
              + " min.insync.replicas=2 and unclean.leader.election.enable=false.");
    }
    return risks;
  }
}
