package io.snapfeed.route;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Glob;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.follow.RecordInput;
import io.snapfeed.kafka.follow.Stage;
import io.snapfeed.kafka.follow.StageInput;
import io.snapfeed.kafka.follow.StageTopics;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableFollower;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Copies the selected tables' records from one topic to another, with the same bytes and headers.
 */
public record RouteStage(StageTopics own, String source, String target, List<Glob> tables)
    implements Stage<ConsumerRecord<String, byte[]>> {

  /** The topics of a route are those of a feed with this prefix, so that commands can read them. */
  public static Topics topicsOf(Topics feed, String route) {
    return new Topics(feed.named("route." + route));
  }

  public static RouteStage ofEvents(Topics feed, String route, List<Glob> tables) {
    return new RouteStage(
        new StageTopics(feed, "route-events." + route),
        feed.events(),
        topicsOf(feed, route).events(),
        tables);
  }

  public static RouteStage ofTriggers(Topics feed, String route, List<Glob> tables) {
    return new RouteStage(
        new StageTopics(feed, "route-triggers." + route),
        feed.triggers(),
        topicsOf(feed, route).triggers(),
        tables);
  }

  @Override
  public StageInput<ConsumerRecord<String, byte[]>> input() {
    return new RecordInput(source, /* startsNow= */ false);
  }

  @Override
  public boolean selects(String table) {
    return tables.stream().anyMatch(glob -> glob.matches(table));
  }

  @Override
  public List<TopicPlan> topics(int inputPartitions) {
    return List.of(new TopicPlan(target, inputPartitions, TopicSetup.keptForEver()));
  }

  @Override
  public void begin(TopicSetup setup, List<TopicSetup.Topic> topics) {
    if (topics.stream().anyMatch(setup::hasEverHadRecords)) {
      throw new ActionRequiredException(
          "The topic %s has records, but the cursors topic %s does not say which records were copied. Delete %s too, and the feed fills it again from the start."
              .formatted(target, own.cursors(), target));
    }
  }

  @Override
  public TableFollower<ConsumerRecord<String, byte[]>> follow(
      TableContext table, Map<String, byte[]> state) {
    return new TableFollower<>() {
      @Override
      public void handle(ConsumerRecord<String, byte[]> record) {
        table.send(target, record.value(), record.headers());
      }

      @Override
      public void caughtUp() {}

      @Override
      public Standing standing() {
        return Standing.IDLE;
      }
    };
  }
}
