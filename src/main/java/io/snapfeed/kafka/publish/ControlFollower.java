package io.snapfeed.kafka.publish;

import io.snapfeed.codec.Json;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.feed.watch.ControlRequests;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes the control topic's requests to the feed: those that stand before anything is polled, and
 * then new ones as they come.
 */
final class ControlFollower {
  private static final Logger LOG = LoggerFactory.getLogger(ControlFollower.class);
  private static final Duration TOPIC_CHECK = Duration.ofSeconds(5);

  private final KafkaAccess kafka;
  private final Feed feed;
  private final Clock clock;
  private final FeedTopics topics;
  private ControlIdentity identity;
  private long nextOffset;
  private long checkedAtNanos = System.nanoTime();

  /** Returns once the feed has the requests that stand. */
  ControlFollower(KafkaAccess kafka, FeedTopics topics, Feed feed, Clock clock) {
    this.kafka = kafka;
    this.topics = topics;
    this.feed = feed;
    this.clock = clock;
    this.identity = readStanding();
  }

  /** Passes new requests on until it is interrupted. It may be called again after a failure. */
  void follow() {
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().control())) {
      reader.follow(
          /* fromBeginning= */ true,
          new TopicReader.Follower() {
            @Override
            public void accept(ConsumerRecord<String, byte[]> record) {
              identity.saw(record);
              // This instance's clock, so that a sender's skew cannot make a request look as if it
              // were met already.
              parse(record).ifPresent(request -> feed.handle(request, clock.millis()));
            }

            @Override
            public void afterBatch() {
              if (isTopicNew()) {
                reader.stop();
              }
            }
          });
    }
  }

  /**
   * A new topic has offsets of its own, and the requests of the old one are gone for every instance
   * that starts.
   */
  private boolean isTopicNew() {
    if (System.nanoTime() - checkedAtNanos < TOPIC_CHECK.toNanos()) {
      return false;
    }
    checkedAtNanos = System.nanoTime();
    if (!identity.isReplaced()) {
      return false;
    }
    LOG.warn(
        "The topic {} was deleted and created again, so earlier pauses and requests have ended",
        kafka.topics().control());
    identity = readStanding();
    return true;
  }

  /** Returns the identity of the topic that it has read. */
  private ControlIdentity readStanding() {
    ControlIdentity read = topics.identifyControl();
    ControlRequests standing = new ControlRequests();
    nextOffset = 0;
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().control())) {
      reader.readAll(
          record -> {
            read.saw(record);
            parse(record).ifPresent(request -> standing.add(request, record.timestamp()));
          });
    }
    feed.replaceRequests(standing);
    return read;
  }

  /** Empty for a record that was read before, or is no request. */
  private Optional<ControlRequest> parse(ConsumerRecord<String, byte[]> record) {
    if (record.offset() < nextOffset || record.value() == null) {
      return Optional.empty();
    }
    nextOffset = record.offset() + 1;
    try {
      ControlRequest request = Json.read(record.value(), ControlRequest.class, "A control request");
      return Optional.of(request).filter(it -> it.action() != null && it.target() != null);
    } catch (CorruptLogException e) {
      LOG.warn("Ignoring offset {} of {}. {}", record.offset(), record.topic(), e.getMessage());
      return Optional.empty();
    }
  }
}
