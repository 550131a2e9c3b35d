package io.snapfeed.kafka.topics;

import io.snapfeed.codec.Json;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;

/** Writes to the control topic. Every instance reads it, so a request reaches the table's owner. */
public final class ControlSender implements AutoCloseable {
  private final KafkaAccess kafka;
  private final KafkaProducer<String, byte[]> producer;

  public ControlSender(KafkaAccess kafka) {
    this.kafka = kafka;
    this.producer =
        kafka.producer(
            Map.of(
                "linger.ms",
                0,
                "max.block.ms",
                10_000,
                "request.timeout.ms",
                10_000,
                "delivery.timeout.ms",
                15_000,
                "buffer.memory",
                4 << 20));
  }

  /** Completes once Kafka has the request, or fails with a {@link SnapfeedException}. */
  public CompletableFuture<Void> send(ControlRequest request) {
    CompletableFuture<Void> sent = new CompletableFuture<>();
    Consumer<Exception> fail =
        failure ->
            sent.completeExceptionally(
                kafka.explain("send the request", new KafkaException(failure)));
    try {
      var unused =
          producer.send(
              new ProducerRecord<>(kafka.topics().control(), 0, key(request), Json.write(request)),
              (metadata, failure) -> {
                if (failure == null) {
                  sent.complete(null);
                } else {
                  fail.accept(failure);
                }
              });
    } catch (KafkaException e) {
      fail.accept(e);
    }
    return sent;
  }

  @Override
  public void close() {
    producer.close(Duration.ofSeconds(2));
  }

  /**
   * Compaction keeps the last pause or resume, baseline request and restate request of each table,
   * every request to skip, and one wake-up in all.
   */
  private static String key(ControlRequest request) {
    return switch (request.action()) {
      case PAUSE, RESUME -> "pause " + request.target();
      case BASELINE -> "baseline " + request.target();
      case RESTATE -> "restate " + request.target();
      case SKIP -> "skip " + request.target();
      case WAKE, RENAMED, UNKNOWN -> "wake";
    };
  }
}
