package io.snapfeed.kafka.follow;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.List;
import java.util.SortedMap;

/** The names of one stage's own topics and clients, such as {@code snapfeed.row-cursors}. */
public record StageTopics(Topics feed, String stage) {
  /** Compacted: each table's position in the stage's input, and the stage's state. */
  public String cursors() {
    return named("cursors");
  }

  /** Compacted: each table's {@link StageStatus}, as JSON under its name. */
  public String status() {
    return named("status");
  }

  public String group() {
    return named("readers");
  }

  public String transactionPrefix() {
    return named("shard-");
  }

  public List<TopicPlan> plans(int shards) {
    return List.of(
        new TopicPlan(cursors(), shards, TopicSetup.compacted()),
        new TopicPlan(status(), 1, TopicSetup.compacted()));
  }

  /** The latest status of every table, by name. Empty if the stage has never run. */
  public SortedMap<String, StageStatus> readStatuses(KafkaAccess kafka) {
    return StatusTopic.read(kafka, status(), StageStatus.class);
  }

  private String named(String part) {
    return feed.named(stage + "-" + part);
  }
}
