package io.snapfeed.triggers.stage;

import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.follow.EventInput;
import io.snapfeed.kafka.follow.Stage;
import io.snapfeed.kafka.follow.StageInput;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableEvent;
import io.snapfeed.kafka.follow.TableFollower;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.triggers.AlertRule;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/**
 * Publishes every table's triggers, health and alerts.
 *
 * @param feedStatus a table's latest status. It is asked only for tables that have an alert
 * @param statusGrace how long the feed may take to report that it has read a table
 */
public record TriggerStage(
    Topics names,
    List<AlertRule> rules,
    Function<String, Optional<TableStatus>> feedStatus,
    Duration statusGrace,
    TriggerMetrics metrics,
    Clock clock)
    implements Stage<TableEvent> {

  public static StageTopics stageTopics(Topics names) {
    return new StageTopics(names, "trigger");
  }

  /** The topics that it writes for users. */
  public static List<TopicPlan> plans(Topics names, int eventPartitions) {
    return List.of(
        new TopicPlan(names.triggers(), eventPartitions, TopicSetup.keptForEver()),
        new TopicPlan(names.alerts(), 1, TopicSetup.keptForEver()),
        new TopicPlan(names.health(), 1, TopicSetup.compacted()));
  }

  @Override
  public StageInput<TableEvent> input() {
    return new EventInput(names);
  }

  @Override
  public boolean selects(String table) {
    return true;
  }

  @Override
  public List<TopicPlan> topics(int inputPartitions) {
    return plans(names, inputPartitions);
  }

  @Override
  public TableFollower<TableEvent> follow(TableContext table, Map<String, byte[]> state) {
    return new TableTriggers(this, table, state);
  }
}
