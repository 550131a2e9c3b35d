package io.snapfeed.kafka.publish;

import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Passes the control topic's requests to the feed: those that stand before anything is polled, and
 * then new ones as they come.
 */
final class ControlFollower implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ControlFollower.class);

  private final Feed feed;
  private final TopicReader live;
  private long nextOffset;

  ControlFollower(KafkaAccess kafka, Feed feed, Consumer<RuntimeException> onFailure) {
    this.feed = feed;
    try (TopicReader standing = new TopicReader(kafka, kafka.topics().control())) {
      standing.readAll(record -> accept(record, record.timestamp()));
    }
    this.live = new TopicReader(kafka, kafka.topics().control());
    Threads.start(
        "control",
        () -> {
          try (TopicReader reader = live) {
            // This instance's clock, so that a sender's skew cannot make a request look as if it
            // were met already.
            reader.follow(
                /* fromBeginning= */ true, record -> accept(record, System.currentTimeMillis()));
          } catch (RuntimeException e) {
            onFailure.accept(e);
          }
        });
  }

  @Override
  public void close() {
    live.stop();
  }

  private void accept(ConsumerRecord<String, byte[]> record, long atMs) {
    if (record.offset() < nextOffset || record.value() == null) {
      return;
    }
    nextOffset = record.offset() + 1;
    try {
      ControlRequest request = Json.read(record.value(), ControlRequest.class, "A control request");
      if (request.action() != null && request.target() != null) {
        feed.handle(request, atMs);
      }
    } catch (CorruptLogException e) {
      LOG.warn("Ignoring offset {} of {}. {}", record.offset(), record.topic(), e.getMessage());
    }
  }
}
