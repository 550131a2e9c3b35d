package io.snapfeed.kafka.follow;

import io.snapfeed.kafka.topics.TopicPlan;
import java.util.List;
import java.util.Map;

/** Work that is done for each event of some tables. Safe for use by many threads. */
public interface Stage {
  /** A table that is left out keeps its place, and goes on from there if it is selected later. */
  boolean selects(String table);

  /**
   * The topics that the stage needs before any table, given how many partitions the events have.
   */
  List<TopicPlan> topics(int eventPartitions);

  /**
   * Takes up a table. It is called again if the table's shard starts again.
   *
   * @param state what the table's followers have stored, by part
   */
  TableFollower follow(TableContext table, Map<String, byte[]> state);
}
