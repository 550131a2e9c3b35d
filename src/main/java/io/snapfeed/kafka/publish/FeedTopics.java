package io.snapfeed.kafka.publish;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.HeaderStore;
import io.snapfeed.kafka.topics.TopicPlan;
import io.snapfeed.kafka.topics.TopicSetup;
import java.time.Clock;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Creates the feed's topics, and refuses to go on when they are not as the promises need them. */
final class FeedTopics {
  private static final Logger LOG = LoggerFactory.getLogger(FeedTopics.class);

  private final KafkaAccess kafka;
  private final Admin admin;
  private final TopicSetup setup;
  private final FeedPlans plans;
  private final TopicSetup.Topic cursors;
  private final TopicSetup.Topic events;
  private final HeaderStore<FeedHeader> headers;
  private final FeedHeader header;
  private final EventsIdentity identity;
  private final int indexPartitions;

  FeedTopics(KafkaAccess kafka, Admin admin, PublisherOptions options, Clock clock) {
    this.kafka = kafka;
    this.admin = admin;
    this.plans = new FeedPlans(kafka.topics(), options);
    this.setup = new TopicSetup(admin, options.replicas(), kafka.topicSettings());
    this.cursors = ensure(plans.cursors());
    this.headers = FeedHeader.store(kafka, admin);
    this.header = headers.read().orElseGet(() -> begin(clock));
    this.identity = new EventsIdentity(kafka, admin, header);
    this.events = inspect(identity.require());
    setup.warnOfUnmetSettings(events);
    this.indexPartitions = ensure(plans.index()).partitions();
    ensure(plans.status());
    ensure(plans.control());
  }

  FeedHeader header() {
    return header;
  }

  int shardOf(String table) {
    return Topics.partitionOf(table, header.shards());
  }

  /**
   * The partition of a table that has none yet. Its cursor then keeps it there, whatever partitions
   * are added.
   */
  int firstPartitionOf(String table) {
    return Topics.partitionOf(table, events.partitions());
  }

  /** The most bytes of a value that both the events topic and the producer accept. */
  int largestRecord() {
    return kafka.largestRecord(Math.min(KafkaAccess.MAX_RECORD_BYTES, events.maxMessageBytes()));
  }

  int indexPartitionOf(String table) {
    return Topics.partitionOf(table, indexPartitions);
  }

  /** Checks that nobody has deleted or changed a topic under the running feed. */
  void checkAgain() {
    plans.inspect(identity.require());
    plans.inspect(setup.confirm(cursors.name(), this::holdsOurCursors).orElseThrow(this::deleted));
  }

  ControlIdentity identifyControl() {
    return new ControlIdentity(kafka, admin);
  }

  /** Ties new cursors to the events topic, which may be created only now. */
  private FeedHeader begin(Clock clock) {
    TopicSetup.Topic log = setup.ensure(plans.events());
    // Refused before the header names it, an unfit topic can simply be deleted.
    plans.inspect(log);
    return headers.write(
        new FeedHeader(
            CursorRecords.FORMAT_VERSION,
            cursors.partitions(),
            clock.millis(),
            log.id(),
            EventsIdentity.witnessOf(kafka, admin, log)));
  }

  private TopicSetup.Topic ensure(TopicPlan plan) {
    return inspect(setup.ensure(plan));
  }

  private TopicSetup.Topic inspect(TopicSetup.Topic topic) {
    plans.inspect(topic).forEach(LOG::warn);
    return topic;
  }

  /** Without ids the header tells, since a new topic has none or a later one. */
  private boolean holdsOurCursors(TopicSetup.Topic topic) {
    return topic
        .hasSameId(cursors.id())
        .orElseGet(() -> headers.read().equals(Optional.of(header)));
  }

  private ActionRequiredException deleted() {
    return new ActionRequiredException(
        "The topic "
            + cursors.name()
            + " was deleted. Start the feed again: it rebuilds its cursors from the events.");
  }
}
