package io.snapfeed.client;

import static io.snapfeed.testing.log.SyntheticLog.Ends.COMMIT;
import static io.snapfeed.testing.log.SyntheticLog.Ends.EVENT;
import static io.snapfeed.testing.log.SyntheticLog.Ends.NOTHING;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.SyntheticLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FeedConsumerIT {
  private final KafkaAccess kafka = TestKafka.newFeed();
  private final String topic = kafka.topics().events();
  private final TopicPartition partition = new TopicPartition(topic, 0);
  private final Admin admin = kafka.admin();
  private final KafkaProducer<String, byte[]> producer =
      kafka.producer(Map.of("transactional.id", topic));
  private final Map<String, Object> properties =
      new HashMap<>(
          Map.of(
              "bootstrap.servers",
              kafka.bootstrapServers(),
              "group.id",
              topic,
              "fetch.max.wait.ms",
              20,
              "heartbeat.interval.ms",
              100));
  private final SyntheticLog log = new SyntheticLog();
  private final List<String> seen = new CopyOnWriteArrayList<>();
  private int published;

  @BeforeEach
  void createTopic() {
    new TopicSetup(admin, Optional.empty()).ensure(topic, 2, Map.of());
    producer.initTransactions();
  }

  @AfterEach
  void closeClients() {
    producer.close();
    admin.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aRestartResumesAtTheUnfinishedCommitAndRepeatsNoOther(String protocol) {
    properties.put("group.protocol", protocol);
    properties.remove("heartbeat.interval.ms");
    publish(log.append("b", NOTHING).append("a", EVENT).append("b", COMMIT).append("c", COMMIT));
    consume(builder(), "b2", "c1");
    assertThat(committed().offset()).isEqualTo(1);

    publish(log.append("a", COMMIT).append("b", COMMIT));

    assertThat(consume(builder(), "a2", "b3").get(0).snapshots()).hasSize(2);
  }

  @Test
  void skipsWhatTheUsersOwnStoreHolds() {
    publish(log.append("a", COMMIT).append("b", COMMIT).append("a", COMMIT));

    consume(builder().resumeAfter(table -> table.equals("a") ? 1 : 0), "b1", "a2");
  }

  @Test
  void anAbortedTransactionIsNotSeenAndTheLagEndsAtZero() {
    producer.beginTransaction();
    var unused =
        producer.send(new ProducerRecord<>(topic, 0, "a", "never committed".getBytes(UTF_8)));
    producer.flush();
    producer.abortTransaction();
    publish(log.append("a", COMMIT));

    try (FeedConsumer consumer = builder().joining(this::note)) {
      pollUntil(consumer, () -> committed() != null && committed().offset() == 4);
    }
    assertThat(seen).containsExactly("a1");
  }

  @Test
  void aCommitWhoseHandlerFailedComesAgain() {
    publish(log.append("a", COMMIT).append("a", NOTHING).append("a", COMMIT).append("a", COMMIT));
    IllegalArgumentException failure = new IllegalArgumentException();
    try (FeedConsumer consumer =
        builder()
            .joining(
                commit -> {
                  if (commit.sequence() == 3) {
                    throw failure;
                  }
                })) {
      assertThatThrownBy(() -> pollUntil(consumer, () -> false)).isSameAs(failure);
      assertThatThrownBy(() -> consumer.poll(Duration.ZERO)).hasMessageContaining("has failed");
    }

    assertThat(consume(builder(), "a3", "a4").get(0).snapshots().get(0).addedDataFiles())
        .hasSize(2);
  }

  @Test
  void streamingTakesBackAnUnfinishedCommitAndBeginsItAgain() {
    publish(log.append("a", COMMIT).append("a", NOTHING).append("a", NOTHING));
    RecordHandler handler =
        new RecordHandler() {
          @Override
          public void accept(FeedRecord record) {
            seen.add(record.table() + record.sequence());
          }

          @Override
          public void release(String table) {
            seen.add("release " + table);
          }
        };

    for (int count : List.of(3, 6)) {
      try (FeedConsumer consumer = builder().streaming(handler)) {
        pollUntil(consumer, () -> seen.size() >= count);
      }
    }

    assertThat(seen).containsExactly("a1", "a2", "a3", "release a", "a2", "a3", "release a");
  }

  @Test
  void aSecondMemberTakesOverInTheMiddleOfACommit() {
    publish(log.append("a", NOTHING).append("b", COMMIT));
    ExecutorService thread = Executors.newSingleThreadExecutor();
    List<Commit> commits = new CopyOnWriteArrayList<>();
    // The range assignor gives the first partition to the member whose id sorts first.
    properties.put("client.id", "2");
    FeedConsumer first = builder().joining(this::note);
    CompletableFuture<Void> running =
        CompletableFuture.runAsync(
            () -> {
              try (first) {
                first.run();
              }
            },
            thread);
    properties.put("client.id", "1");
    try {
      await().atMost(Snapfeed.PATIENCE).until(() -> seen.contains("b1"));
      try (FeedConsumer second = builder().joining(commits::add)) {
        pollUntil(second, this::hasTwoAssignedMembers);
        publish(log.append("a", COMMIT));
        pollUntil(second, () -> !commits.isEmpty());
      }
    } finally {
      first.stop();
      running.join();
      thread.shutdown();
    }

    assertThat(seen).containsExactly("b1");
    assertThat(commits)
        .singleElement()
        .satisfies(commit -> assertThat(commit.snapshots().get(0).addedDataFiles()).hasSize(2));
  }

  @Test
  void aGroupThatStartsAtTheEndStillKnowsTheLiveFilesOfItsTables() {
    properties.put("auto.offset.reset", "latest");
    publish(log.append("lake.a", COMMIT));
    // The marker of the transaction is written after the producer is told of the commit.
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> reader.ends(List.of(partition)).get(partition) == 2);
    }
    try (FeedConsumer consumer = builder().joining(this::note)) {
      pollUntil(consumer, () -> committed() != null);
    }
    publish(log.append("other", COMMIT).append("lake.a", COMMIT));

    try (FeedConsumer consumer =
        builder()
            .tables("lake.*")
            .trackLiveFiles()
            .joining(
                commit ->
                    commit.liveFiles().orElseThrow().forEach(file -> seen.add(file.path())))) {
      pollUntil(consumer, () -> !seen.isEmpty());
    }
    assertThat(seen).containsExactly("lake.a1", "lake.a2");
  }

  @Test
  void recordsThatRetentionRemovedUnreadAreNotPassedOver() {
    publish(log.append("a", COMMIT).append("a", COMMIT).append("a", COMMIT));
    consume(builder(), "a1");
    await()
        .atMost(Snapfeed.PATIENCE)
        .ignoreExceptions()
        .until(
            () ->
                KafkaAccess.result(
                        admin
                            .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(2)))
                            .all())
                    == null);

    try (FeedConsumer consumer = builder().joining(this::note)) {
      assertThatThrownBy(() -> pollUntil(consumer, () -> false))
          .isInstanceOf(ActionRequiredException.class)
          .hasMessageContaining("no longer has them");
    }
  }

  @Test
  void theSerdesServeKafkasOwnConsumer() {
    publish(log.append("a", COMMIT).append("a", COMMIT).append("a", COMMIT));
    properties.putAll(
        Map.of(
            "key.deserializer",
            StringDeserializer.class.getName(),
            "value.deserializer",
            "io.snapfeed.client.FeedRecordDeserializer",
            "auto.offset.reset",
            "earliest"));
    List<FeedRecord> records = new ArrayList<>();
    try (KafkaConsumer<String, FeedRecord> consumer = new KafkaConsumer<>(properties)) {
      consumer.assign(List.of(partition));
      await()
          .atMost(Snapfeed.PATIENCE)
          .pollInSameThread()
          .until(
              () -> {
                consumer
                    .poll(Duration.ofMillis(100))
                    .forEach(record -> records.add(record.value()));
                return records.size() == 3;
              });
    }

    assertThat(records).extracting(FeedRecord::sequence).containsExactly(1L, 2L, 3L);
    assertRoundTrip(FeedSerdes.records(), records.get(1));
    assertRoundTrip(
        FeedSerdes.statuses(),
        new TableStatus("a", TableStatus.State.OK, 3, null, 1L, 2L, "me", 0, null, null, null, 4));
  }

  @Test
  void propertiesThatWouldBreakTheGuaranteesAreRefused() {
    Map.of(
            "isolation.level",
            "read_uncommitted",
            "enable.auto.commit",
            true,
            "auto.offset.reset",
            "none",
            "group.id",
            "")
        .forEach(
            (key, value) -> {
              Properties wrong = new Properties();
              wrong.putAll(properties);
              wrong.put(key, value);
              assertThatThrownBy(() -> FeedConsumer.builder(wrong))
                  .isInstanceOf(UsageException.class)
                  .hasMessageContaining(key);
            });
  }

  private <T> void assertRoundTrip(Serde<T> serde, T value) {
    assertThat(serde.deserializer().deserialize(topic, serde.serializer().serialize(topic, value)))
        .isEqualTo(value);
    assertThat(serde.deserializer().deserialize(topic, serde.serializer().serialize(topic, null)))
        .isNull();
  }

  /** Runs a consumer that stops itself after as many commits as are expected. */
  private List<Commit> consume(FeedConsumer.Builder builder, String... expected) {
    List<Commit> commits = new ArrayList<>();
    AtomicReference<FeedConsumer> self = new AtomicReference<>();
    self.set(
        builder.joining(
            commit -> {
              commits.add(commit);
              if (commits.size() == expected.length) {
                self.get().stop();
              }
            }));
    try (FeedConsumer consumer = self.get()) {
      pollUntil(consumer, () -> commits.size() >= expected.length);
    }
    assertThat(commits)
        .extracting(commit -> commit.table() + commit.sequence())
        .containsExactly(expected);
    return commits;
  }

  private void note(Commit commit) {
    seen.add(commit.table() + commit.sequence());
  }

  static void pollUntil(FeedConsumer consumer, BooleanSupplier done) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              consumer.poll(Duration.ofMillis(50));
              return done.getAsBoolean();
            });
  }

  private FeedConsumer.Builder builder() {
    return FeedConsumer.builder(properties).topic(topic);
  }

  private boolean hasTwoAssignedMembers() {
    return KafkaAccess.result(admin.describeConsumerGroups(List.of(topic)).all())
            .get(topic)
            .members()
            .stream()
            .filter(member -> member.assignment().topicPartitions().size() == 1)
            .count()
        == 2;
  }

  private OffsetAndMetadata committed() {
    return KafkaAccess.result(admin.listConsumerGroupOffsets(topic).partitionsToOffsetAndMetadata())
        .get(partition);
  }

  private void publish(SyntheticLog script) {
    producer.beginTransaction();
    for (; published < script.records().size(); published++) {
      var record = script.records().get(published);
      var unused = producer.send(new ProducerRecord<>(topic, 0, record.key(), record.value()));
    }
    producer.commitTransaction();
  }
}
