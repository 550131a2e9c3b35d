package io.snapfeed.kafka.follow;

import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.List;
import java.util.Map;

/** Work that is done for each item of some tables. Safe for use by many threads. */
public interface Stage<T> {
  StageInput<T> input();

  boolean selects(String table);

  /** The topics that the stage needs before any table, given how many partitions its input has. */
  List<TopicPlan> topics(int inputPartitions);

  /** How many instances can share it. This is fixed when it first runs. */
  default int shards(int inputPartitions) {
    return inputPartitions;
  }

  /** Is told of those topics when the stage has no cursors, and may refuse to start on them. */
  default void begin(TopicSetup setup, List<TopicSetup.Topic> topics) {}

  /**
   * Takes up a table. It is called again if the table's shard starts again.
   *
   * @param state what the table's followers have stored, by part
   */
  TableFollower<T> follow(TableContext table, Map<String, byte[]> state);
}
