package io.snapfeed.wake;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A Kafka topic, whose partitions the instances share as a group. It commits no offsets and starts
 * at the end, since old hints are worth nothing.
 */
final class TopicInbox implements Inbox, ConsumerRebalanceListener {
  private static final Logger LOG = LoggerFactory.getLogger(TopicInbox.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration REQUEST = Duration.ofSeconds(15);

  private final KafkaAccess kafka;
  private final String topic;
  private final KafkaConsumer<String, byte[]> consumer;

  TopicInbox(KafkaAccess kafka, String topic) {
    this.kafka = kafka;
    this.topic = topic;
    this.consumer =
        kafka.consumer(
            Map.of(
                "group.id", kafka.topics().named("wake"),
                "session.timeout.ms", 10_000,
                "heartbeat.interval.ms", 1_000,
                "metadata.max.age.ms", 30_000,
                "fetch.max.bytes", 4 << 20));
  }

  @Override
  public void receive(Consumer<Message> handler) {
    try {
      if (consumer.subscription().isEmpty()) {
        subscribe();
      }
      consumer.poll(POLL).forEach(record -> handler.accept(message(record)));
    } catch (AuthorizationException e) {
      throw new ActionRequiredException(
          "Cannot read the topic %s: %s. Grant Read on the topic and on the group %s."
              .formatted(topic, SnapfeedException.rootMessage(e), kafka.topics().named("wake")),
          e);
    } catch (KafkaException e) {
      throw kafka.explain("read " + topic, e);
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    if (!partitions.isEmpty()) {
      consumer.endOffsets(partitions, REQUEST).forEach(consumer::seek);
      LOG.info("Reading wake-ups from the topic {}", topic);
    }
  }

  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {}

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(POLL));
  }

  /** A subscription to a topic that does not exist would wait without a word. */
  private void subscribe() {
    if (consumer.partitionsFor(topic, REQUEST).isEmpty()) {
      throw new RetryLaterException(
          "The topic " + topic + " does not exist. Create it, or correct wake.topic.");
    }
    consumer.subscribe(List.of(topic), this);
  }

  private static Message message(ConsumerRecord<String, byte[]> record) {
    Map<String, String> headers = new HashMap<>();
    for (Header header : record.headers()) {
      headers.put(header.key(), text(header.value()));
    }
    return new Message(text(record.value()), headers);
  }

  private static String text(byte @Nullable [] bytes) {
    return bytes == null ? "" : new String(bytes, UTF_8);
  }
}
