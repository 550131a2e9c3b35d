package io.snapfeed.kafka.follow;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.Json;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The operators' requests that stand in the control topic. Safe for use by many threads. */
final class StageRequests {
  private final KafkaAccess kafka;
  private final String stage;
  private final Map<ControlRequest, Long> latest = new ConcurrentHashMap<>();
  private final Map<String, Long> skips = new ConcurrentHashMap<>();

  /** Returns once it has those that stand now. */
  StageRequests(KafkaAccess kafka, String stage) {
    this.kafka = kafka;
    this.stage = stage;
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().control())) {
      reader.readAll(record -> note(record, table -> {}));
    }
  }

  Optional<Long> latest(ControlRequest.Action action, String table) {
    return Optional.ofNullable(latest.get(new ControlRequest(action, table)));
  }

  boolean isSkipped(String table, long position) {
    return position <= skips.getOrDefault(table, Long.MIN_VALUE);
  }

  /** Tells the listener the table of each new request, until it is interrupted. */
  void follow(Consumer<String> listener) {
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().control())) {
      reader.follow(/* fromBeginning= */ true, record -> note(record, listener));
    }
  }

  /** The feed warns of a record that is no request. Its own requests are many, and not kept. */
  private void note(ConsumerRecord<String, byte[]> record, Consumer<String> listener) {
    try {
      ControlRequest request =
          Json.read(
              requireNonNullElse(record.value(), new byte[0]), ControlRequest.class, "A request");
      if (request.target() == null) {
        return;
      }
      SkipRequest.of(request)
          .filter(skip -> skip.stage().equals(stage))
          .ifPresent(
              skip -> {
                skips.merge(skip.table(), skip.position(), Math::max);
                listener.accept(skip.table());
              });
      if (request.action() == ControlRequest.Action.RESTATE) {
        Long earlier = latest.get(request);
        if (earlier == null || earlier < record.timestamp()) {
          latest.put(request, record.timestamp());
          listener.accept(request.target());
        }
      }
    } catch (CorruptLogException e) {
      // Passed over.
    }
  }
}
