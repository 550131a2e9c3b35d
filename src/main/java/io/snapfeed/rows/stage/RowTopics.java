package io.snapfeed.rows.stage;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.HashChain;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names of the topics of row changes. */
public record RowTopics(Topics feed) {
  private static final int MAX_NAME_LENGTH = 249;
  private static final int HASH_LENGTH = 12;

  /** Kafka's characters, and not what could be another name with its hash. */
  private static final Pattern PLAIN =
      Pattern.compile("(?!.*-\\p{XDigit}{" + HASH_LENGTH + "}$)[A-Za-z0-9._-]+");

  public StageTopics stage() {
    return new StageTopics(feed, "row");
  }

  public String commits() {
    return feed.named("row-commits");
  }

  /** Starts the name of every table's topic. */
  public String tablePrefix() {
    return feed.named(Topics.ROWS) + ".";
  }

  /** The names that {@code topic.config.*} knows. One stands for the topics of all tables. */
  public List<String> configurable() {
    return List.of(feed.named(Topics.ROWS), commits(), stage().cursors(), stage().status());
  }

  public TopicPlan commitsPlan(int eventPartitions) {
    return new TopicPlan(commits(), eventPartitions, TopicSetup.keptForEver());
  }

  /**
   * The names that a table's topic may have, the better first. The last ends in a hash of the
   * table's name, for when that is no topic name or Kafka takes it for another's.
   */
  public List<TopicPlan> plans(String table, int partitions) {
    String plain = tablePrefix() + table;
    String legal =
        tablePrefix()
            + table.replaceAll("[:/]+", ".").replaceAll("^\\.|`", "").replaceAll("[^\\w.-]", "-");
    String hashed =
        legal.substring(0, Math.min(legal.length(), MAX_NAME_LENGTH - HASH_LENGTH - 1))
            + "-"
            + HashChain.hash(table.getBytes(UTF_8)).substring(0, HASH_LENGTH);
    boolean isPlain = PLAIN.matcher(table).matches() && plain.length() <= MAX_NAME_LENGTH;
    return (isPlain ? Stream.of(plain, hashed) : Stream.of(hashed))
        .map(name -> new TopicPlan(name, partitions, TopicSetup.keptForEver()))
        .toList();
  }
}
