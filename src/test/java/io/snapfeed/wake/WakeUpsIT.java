package io.snapfeed.wake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestMoto;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import software.amazon.awssdk.services.sqs.SqsClient;

class WakeUpsIT {
  private final MeterRegistry metrics = new SimpleMeterRegistry();
  private final List<String> woken = new CopyOnWriteArrayList<>();
  private final AtomicBoolean kafkaIsDown = new AtomicBoolean();
  private final WakeUps wakeUps = new WakeUps(this::send, Map.of("lake", "prod"), metrics);

  @AfterEach
  void stop() {
    wakeUps.close();
  }

  @Test
  void outlivesAMissingQueueAndAFailureToPassHintsOn() {
    String name = "late-" + UUID.randomUUID();
    URI url = URI.create(TestMoto.endpoint() + "/123456789012/" + name);
    wakeUps.listenToQueue(
        new QueueAccess(
            url,
            Optional.of(TestMoto.REGION),
            Optional.of(TestMoto.ACCESS_KEY),
            Optional.of(TestMoto.SECRET_KEY)));
    awaitErrors("sqs");

    try (SqsClient sqs = TestMoto.client(SqsClient.builder())) {
      String queue = sqs.createQueue(request -> request.queueName(name)).queueUrl();
      kafkaIsDown.set(true);
      sqs.sendMessage(request -> request.queueUrl(queue).messageBody("lake.db.lost"));
      awaitErrors("control");
      kafkaIsDown.set(false);
      sqs.sendMessage(request -> request.queueUrl(queue).messageBody("lake.db.t"));

      await()
          .atMost(Snapfeed.PATIENCE)
          .untilAsserted(() -> assertThat(woken).containsExactly("lake.db.t"));
    }
  }

  @Test
  void waitsForItsTopicAndReadsHeaders() {
    KafkaAccess kafka = TestKafka.newFeed();
    String topic = kafka.topics().named("lakekeeper");
    wakeUps.listenToTopic(kafka, topic);
    awaitErrors("topic");

    ProducerRecord<String, byte[]> event = new ProducerRecord<>(topic, null);
    Map.of("ce_type", "updateTable", "ce_tabular-id", "1", "ce_namespace", "db", "ce_name", "t")
        .forEach((key, value) -> event.headers().add(key, value.getBytes(UTF_8)));
    try (Admin admin = kafka.admin();
        var producer = kafka.producer(Map.of())) {
      new TopicSetup(admin, Optional.empty()).ensure(topic, 2, Map.of());
      // What is sent before the inbox has its partitions is passed over.
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> producer.send(event).get().hasOffset() && !woken.isEmpty());
    }
    assertThat(woken).containsOnly("lake.db.t");
  }

  @ParameterizedTest
  @CsvSource({
    "https://sqs.eu-west-1.amazonaws.com/1/q, eu-west-1",
    "https://vpce-0a-b.sqs.us-gov-east-1.vpce.amazonaws.com/1/q.fifo, us-gov-east-1",
    "http://127.0.0.1:9324/1/q,"
  })
  void theRegionIsReadFromTheQueuesUrl(String url, String region) {
    assertThat(
            new QueueAccess(
                    QueueAccess.url(url), Optional.empty(), Optional.empty(), Optional.empty())
                .knownRegion())
        .isEqualTo(Optional.ofNullable(region));
  }

  @Test
  void anArnIsRefusedWithAnExample() {
    assertThatThrownBy(() -> QueueAccess.url("arn:aws:sqs:eu-west-1:1:q"))
        .hasMessageContaining("expected a queue's URL");
  }

  private CompletableFuture<Void> send(ControlRequest request) {
    if (kafkaIsDown.get()) {
      return CompletableFuture.failedFuture(new RetryLaterException("Kafka is down."));
    }
    woken.add(request.target());
    return CompletableFuture.completedFuture(null);
  }

  private void awaitErrors(String source) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .until(
            () -> metrics.get("snapfeed.wake.errors").tag("source", source).counter().count() > 0);
  }
}
