package io.snapfeed.rows.stage;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.rows.stage.RowCursor.Destination;
import io.snapfeed.rows.stage.RowCursor.Sent;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.jspecify.annotations.Nullable;

/**
 * One table's topic. It is created, and checked before anything is sent, since a record that Kafka
 * refuses would fail the other tables' transaction too. For one thread at a time.
 */
final class RowTopic {
  private static final Duration CHECK_AGAIN = Duration.ofSeconds(30);

  private final RowStage stage;
  private final TableContext table;
  private TopicSetup.@Nullable Topic known;
  private long checkedAtNanos;

  record Checked(Destination destination, int largestRecord) {}

  /** The topic is not the one that has the table's changes. The message is a clause. */
  static final class DeletedException extends ActionRequiredException {
    private DeletedException(String topic) {
      super("its topic " + topic + " was deleted");
    }
  }

  RowTopic(RowStage stage, TableContext table) {
    this.stage = stage;
    this.table = table;
  }

  /** Has the topic described again, as after a record that was too large for it. */
  void forget() {
    known = null;
  }

  /** After a truncation any topic of the name will do, with any number of partitions. */
  Checked open(Sent sent, boolean truncates, boolean hasKey) {
    Destination stored = sent.topic();
    TopicSetup.Topic topic = known;
    if (topic == null || truncates || System.nanoTime() - checkedAtNanos > CHECK_AGAIN.toNanos()) {
      known = null;
      topic = stored == null ? create() : find(stored, truncates || sent.position() == 0);
      table.topics().requireWritable(topic.name());
      known = topic;
      checkedAtNanos = System.nanoTime();
    }
    if (topic.cleanupPolicy().contains("compact") && (truncates || !hasKey)) {
      known = null;
      throw new ActionRequiredException(
          "The topic %s is compacted, so it accepts no %s. Set its cleanup.policy to delete."
              .formatted(topic.name(), truncates ? "truncation" : "change without a key"));
    }
    boolean keepsPartitions = stored != null && !truncates && sent.position() > 0;
    int partitions = keepsPartitions ? requireNonNull(stored).partitions() : topic.partitions();
    return new Checked(
        new Destination(topic.name(), topic.id(), partitions),
        stage.kafka().largestRecord(topic.maxMessageBytes()));
  }

  private TopicSetup.Topic find(Destination stored, boolean mayBeNew) {
    if (mayBeNew) {
      return table
          .topics()
          .ensure(stored.name(), stage.options().partitions(), TopicSetup.keptForEver());
    }
    return table
        .topics()
        .confirm(
            stored.name(),
            topic ->
                topic.hasSameId(stored.id()).orElse(true)
                    && topic.partitions() >= stored.partitions())
        .orElseThrow(() -> new DeletedException(stored.name()));
  }

  /** Kafka takes a dot and an underscore for the same, and refuses the second of two such names. */
  private TopicSetup.Topic create() {
    List<TopicPlan> plans = stage.names().plans(table.table(), stage.options().partitions());
    TopicPlan hashed = plans.get(plans.size() - 1);
    TopicSetup.Topic topic;
    try {
      topic = table.topics().ensure(plans.get(0));
    } catch (ActionRequiredException e) {
      if (!KafkaAccess.isCausedBy(e, InvalidTopicException.class) || plans.size() == 1) {
        throw e;
      }
      topic = table.topics().ensure(hashed);
    }
    requireEmpty(topic);
    return topic;
  }

  /** A missing cursor beside published changes is never a fresh start. */
  private void requireEmpty(TopicSetup.Topic topic) {
    String name = topic.name();
    if (table.topics().hasEverHadRecords(topic)) {
      try (TopicReader reader = new TopicReader(stage.kafka(), name)) {
        List<TopicPartition> partitions = reader.partitions();
        reader.read(
            reader.starts(partitions),
            reader.ends(partitions),
            record -> {
              throw new ActionRequiredException(
                  ("The topic %s has records, but %s has no cursor for them, so positions would"
                       + " repeat. Delete the topic, and empty every copy that consumers have made"
                       + " from it. The table's row changes then start again.")
                      .formatted(name, stage.names().stage().cursors()));
            });
      }
    }
  }
}
