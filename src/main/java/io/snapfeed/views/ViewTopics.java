package io.snapfeed.views;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.TopicSettings;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.GroupNotEmptyException;
import org.apache.kafka.common.errors.InvalidPartitionsException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The views' topics and group. All their names start with the feed's prefix. */
public record ViewTopics(Topics feed, TopicSettings settings) {
  private static final Logger LOG = LoggerFactory.getLogger(ViewTopics.class);

  public ViewTopics(Topics feed) {
    this(feed, TopicSettings.NONE);
  }

  public String commits() {
    return feed.named("commits");
  }

  public String tables() {
    return feed.named("tables");
  }

  /** The application id, which is also the group's name and starts the transactional ids. */
  public String application() {
    return feed.named("views");
  }

  /** The topics that the views write. */
  public List<String> all() {
    return List.of(commits(), tables(), history(), changelog());
  }

  /**
   * How they are created beside an events topic of so many partitions. Kafka Streams' internal
   * topics are among them, since it would fail where Kafka refuses its tuning.
   */
  public List<TopicPlan> plans(int partitions) {
    return List.of(
        new TopicPlan(commits(), partitions, TopicSetup.keptForEver()),
        new TopicPlan(tables(), partitions, TopicSetup.compacted()),
        new TopicPlan(history(), partitions, TopicSetup.compacted()),
        new TopicPlan(changelog(), partitions, TopicSetup.compacted()));
  }

  /** What an operator should know of one of these topics. */
  public List<String> risks(TopicSetup.Topic topic) {
    return !topic.name().equals(changelog()) || topic.maxMessageBytes() > FoldState.MAX_VALUE_BYTES
        ? List.of()
        : List.of(
            String.format(
                "The topic %s takes records of only %s bytes. The views will stop if a table's"
                    + " compressed schema and refs are larger, although events will still be"
                    + " published. Raise max.message.bytes on the views' topics if you have such a"
                    + " table.",
                topic.name(), topic.maxMessageBytes()));
  }

  String events() {
    return feed.events();
  }

  String history() {
    return application() + "-history";
  }

  /** The name that Kafka Streams gives it. */
  String changelog() {
    return application() + "-" + ViewTopology.LEDGER + "-changelog";
  }

  /**
   * Creates what is missing, once the events topic exists.
   *
   * @return the id of one of the topics; empty while there is no events topic
   */
  Optional<String> prepare(Admin admin, Optional<Integer> replicas) {
    TopicSetup setup = new TopicSetup(admin, replicas, settings);
    Optional<TopicSetup.Topic> events = setup.describe(events());
    if (events.isEmpty()) {
      return Optional.empty();
    }
    startOverIfDeleted(admin, setup);
    int partitions = events.get().partitions();
    Map<String, TopicSetup.Topic> topics =
        plans(partitions).stream().collect(Collectors.toMap(TopicPlan::name, setup::ensure));
    topics.values().forEach(topic -> risks(topic).forEach(LOG::warn));
    TopicSetup.Topic changelog = requireNonNull(topics.get(changelog()));
    if (changelog.partitions() < partitions) {
      grow(admin, partitions);
    }
    return Optional.of(changelog.id());
  }

  /** A table keeps its partition of the events topic, so its state stays where it is. */
  private void grow(Admin admin, int partitions) {
    try {
      KafkaAccess.result(
          admin.createPartitions(Map.of(changelog(), NewPartitions.increaseTo(partitions))).all());
    } catch (InvalidPartitionsException e) {
      // Another instance was quicker.
    }
  }

  /** Going on with a fresh topic would silently leave out what was folded before. */
  private void startOverIfDeleted(Admin admin, TopicSetup setup) {
    List<String> missing = all().stream().filter(topic -> setup.describe(topic).isEmpty()).toList();
    if (missing.isEmpty()
        || KafkaAccess.result(
                admin.listConsumerGroupOffsets(application()).partitionsToOffsetAndMetadata())
            .isEmpty()) {
      return;
    }
    if (missing.size() < all().size()) {
      throw new ActionRequiredException(
          "The views have lost %s. To rebuild them from the log, delete all of %s."
              .formatted(String.join(" and ", missing), String.join(", ", all())));
    }
    try {
      KafkaAccess.result(admin.deleteConsumerGroups(List.of(application())).all());
    } catch (GroupIdNotFoundException e) {
      // Another instance was quicker.
    } catch (GroupNotEmptyException e) {
      throw new RetryLaterException(
          "The views' topics were deleted. They are rebuilt once every instance has left the group "
              + application()
              + "; restart any that still runs.",
          e);
    }
  }
}
