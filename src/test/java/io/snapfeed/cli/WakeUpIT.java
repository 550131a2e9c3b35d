package io.snapfeed.cli;

import static io.snapfeed.testing.Snapfeed.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE;
import static software.amazon.awssdk.services.sqs.model.QueueAttributeName.QUEUE_ARN;

import io.snapfeed.codec.Json;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.EventType;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestMoto;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.QueueConfiguration;
import software.amazon.awssdk.services.sqs.SqsClient;

/**
 * A feed that polls once a day, so that only a wake-up can explain what it publishes. One of its
 * two instances gets all the hints.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class WakeUpIT {
  private final String bucket = "wake-" + UUID.randomUUID();
  private final Map<String, Table> tables = new HashMap<>();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private KafkaAccess kafka;
  private SqsClient sqs;
  private S3Client s3;
  private String queue;
  private String topic;
  private Endpoint http;

  @BeforeAll
  void start(@TempDir Path folder) {
    sqs = own(TestMoto.client(SqsClient.builder()));
    s3 = own(TestMoto.client(S3Client.builder().forcePathStyle(true)));
    s3.createBucket(request -> request.bucket(bucket));
    queue = sqs.createQueue(request -> request.queueName(bucket)).queueUrl();
    kafka = TestKafka.newFeed();
    topic = kafka.topics().named("hints");
    try (Admin admin = kafka.admin()) {
      new TopicSetup(admin, Optional.empty()).ensure(topic, 1, Map.of());
    }
    Lake lake =
        own(
            new Lake(
                Map.of(
                    "type",
                    "jdbc",
                    "uri",
                    "jdbc:sqlite:" + folder.resolve("catalog.db") + "?busy_timeout=30000",
                    "warehouse",
                    "s3://" + bucket,
                    "s3.endpoint",
                    TestMoto.endpoint(),
                    "s3.path-style-access",
                    "true",
                    "s3.access-key-id",
                    TestMoto.ACCESS_KEY,
                    "s3.secret-access-key",
                    TestMoto.SECRET_KEY,
                    "client.region",
                    TestMoto.REGION)));
    Stream.of("a b+é", "sns", "bridge", "topic", "named", "located", "unhinted")
        .forEach(name -> tables.put(name, lake.create("db." + name, 2)));
    own(instance(folder, lake, "data.dir=deaf"));
    Snapfeed listener =
        own(
            instance(
                folder,
                lake,
                "wake.topic=" + topic,
                "wake.sqs.queue=" + queue,
                "wake.sqs.region=" + TestMoto.REGION,
                "wake.sqs.access-key-id=" + TestMoto.ACCESS_KEY,
                "wake.sqs.secret-access-key=" + TestMoto.SECRET_KEY));
    http = Endpoint.ready(listener);
    listener.awaitOutput("Reading wake-ups from the topic");
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () -> {
              Collection<TableStatus> statuses = StatusTopic.read(kafka).values();
              assertThat(statuses)
                  .hasSize(tables.size())
                  .allMatch(status -> status.state() == TableStatus.State.OK);
              assertThat(
                      statuses.stream()
                          .filter(status -> !status.table().endsWith("unhinted"))
                          .map(TableStatus::owner)
                          .distinct())
                  .hasSize(2);
              // Every table has had its first poll by the instance that keeps it.
              assertThat(
                      statuses.stream().map(status -> status.shard() + status.owner()).distinct())
                  .hasSize(2);
            });
    Lake.append(tables.get("unhinted"), "eu");
  }

  @AfterEach
  void aTableWithoutAHintIsNotPolled() {
    assertThat(isPublished("unhinted")).isFalse();
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable part : opened) {
      part.close();
    }
  }

  @Test
  void theStoresOwnNotificationWakesTheTableTwice() {
    // They are held back in another queue, so that the test does not race the commit.
    String held = sqs.createQueue(request -> request.queueName(bucket + "-held")).queueUrl();
    String arn =
        sqs.getQueueAttributes(request -> request.queueUrl(held).attributeNames(QUEUE_ARN))
            .attributes()
            .get(QUEUE_ARN);
    s3.putBucketNotificationConfiguration(
        request ->
            request
                .bucket(bucket)
                .notificationConfiguration(
                    all ->
                        all.queueConfigurations(
                            QueueConfiguration.builder()
                                .queueArn(arn)
                                .eventsWithStrings("s3:ObjectCreated:*")
                                .build())));
    String file = commit("a b+é");

    sqs.receiveMessage(request -> request.queueUrl(held).maxNumberOfMessages(10))
        .messages()
        .forEach(message -> enqueue(message.body()));

    awaitPublished("a b+é");
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(wakeUps())
                    .filteredOn(target -> target.contains("a b+é"))
                    .containsExactly(file, file));
  }

  @Test
  void snsAndEventBridgeWakeTablesAndGarbageIsThrownAway() {
    String notification =
        """
        {"Records": [{"eventName": "ObjectCreated:Put", "s3": %s}]}
        """
            .formatted(object(commit("sns")));
    String event =
        "{\"detail-type\": \"Object Created\", \"detail\": " + object(commit("bridge")) + "}";

    enqueue("{ not json");
    enqueue(
        Json.MAPPER
            .createObjectNode()
            .put("Type", "Notification")
            .put("Message", notification)
            .toString());
    enqueue(event);

    awaitPublished("sns");
    awaitPublished("bridge");
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(
                        sqs.getQueueAttributes(
                                request ->
                                    request
                                        .queueUrl(queue)
                                        .attributeNames(
                                            APPROXIMATE_NUMBER_OF_MESSAGES,
                                            APPROXIMATE_NUMBER_OF_MESSAGES_NOT_VISIBLE))
                            .attributes()
                            .values())
                    .containsOnly("0"));
  }

  @Test
  void aFloodOnTheTopicPublishesTheCommitOnce() {
    commit("topic");

    try (var producer = kafka.producer(Map.of())) {
      Stream.concat(
              Stream.of("\0", "lake.no.such"), Collections.nCopies(2_000, "lake.db.topic").stream())
          .forEach(
              hint -> {
                var unused = producer.send(new ProducerRecord<>(topic, hint.getBytes(UTF_8)));
              });
    }

    awaitPublished("topic");
    await()
        .atMost(PATIENCE)
        .until(
            () ->
                http.get("/metrics").body().contains("{outcome=\"hint\",source=\"topic\"} 2001.0"));
    assertThat(wakeUps()).filteredOn("lake.db.topic"::equals).hasSizeBetween(1, 200);
    assertThat(TestKafka.records(kafka, "lake.db.topic"))
        .filteredOn(record -> record.envelope().type() == EventType.SNAPSHOT_COMMITTED)
        .hasSize(1);
  }

  @Test
  void anHttpCallWakesATableByNameOrByLocation() {
    commit("named");
    String file = commit("located");

    assertThat(http.post("/control/wake", "{\"table\": \"lake.db.named\"}").statusCode())
        .isEqualTo(202);
    assertThat(http.post("/control/wake", "{\"location\": \"" + file + "\"}").statusCode())
        .isEqualTo(202);

    awaitPublished("named");
    awaitPublished("located");
  }

  private Snapfeed instance(Path folder, Lake lake, String... settings) {
    return Snapfeed.start(
        folder,
        "run",
        lake.flags(),
        TestKafka.flags(kafka),
        Stream.concat(
                Stream.of(
                    "poll.interval=1d", "discovery.interval=1d", "views.enabled=false", "shards=2"),
                Stream.of(settings))
            .map(setting -> "--set=" + setting)
            .toList());
  }

  private String commit(String name) {
    Lake.append(tables.get(name), "eu");
    return Lake.metadataLocation(tables.get(name));
  }

  private String object(String location) {
    return "{\"bucket\": {\"name\": \"%s\"}, \"object\": {\"key\": \"%s\"}}"
        .formatted(bucket, URI.create(location).getPath().substring(1));
  }

  private void enqueue(String body) {
    sqs.sendMessage(request -> request.queueUrl(queue).messageBody(body));
  }

  private void awaitPublished(String name) {
    await().atMost(PATIENCE).until(() -> isPublished(name));
  }

  private boolean isPublished(String name) {
    return TestKafka.records(kafka, "lake.db." + name).stream()
        .anyMatch(
            record ->
                record
                    .envelope()
                    .metadataLocation()
                    .equals(Lake.metadataLocation(tables.get(name))));
  }

  private List<String> wakeUps() {
    List<String> targets = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().control())) {
      reader.readAll(
          record ->
              targets.add(Json.read(record.value(), ControlRequest.class, "A request").target()));
    }
    return targets;
  }

  private <T extends AutoCloseable> T own(T part) {
    opened.push(part);
    return part;
  }
}
