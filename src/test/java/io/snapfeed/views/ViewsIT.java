package io.snapfeed.views;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.SyntheticLog;
import io.snapfeed.testing.log.SyntheticTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewsIT {
  private static final String ORDERS = "lake.db.orders";
  private static final String OTHER = "lake.db.orders0";

  private final KafkaAccess kafka = TestKafka.newFeed();
  private final ViewTopics topics = new ViewTopics(kafka.topics());
  private final SimpleMeterRegistry metrics = new SimpleMeterRegistry();
  private final List<Views> started = new ArrayList<>();
  private final SyntheticTable orders = new SyntheticTable(ORDERS).filesPerPart(1);
  private final SyntheticTable other = new SyntheticTable(OTHER);
  private RecordDecoder decoder = new JsonCodec();
  @TempDir Path folder;

  @AfterEach
  void stop() throws InterruptedException {
    for (Views views : started) {
      views.close();
    }
  }

  @Test
  void theyWaitForTheLogAndThenWriteOneSmallRecordPerCommittedEvent() {
    ViewStore store = start("a").store();
    patiently().until(() -> store.whyUnavailable().orElseThrow().contains("wait for the topic"));
    assertThatThrownBy(() -> store.state(ORDERS)).isInstanceOf(RetryLaterException.class);

    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      log.abort(new SyntheticTable("lake.db.aborted").commit(1, "+a").take());
      log.commit(orders.commit(1, "+a", "+b", "+c").take());
      log.commit(other.commit(1, "+f1").take());
      log.commit(orders.commit(2, "+f2").take());
    }
    awaitSequence(store, ORDERS, 4);

    assertThat(commits())
        .extracting(
            CommitRecord::table,
            CommitRecord::firstSequence,
            CommitRecord::sequence,
            commit -> commit.counts().files())
        .containsExactly(
            tuple(ORDERS, 1L, 3L, 3L), tuple(OTHER, 1L, 1L, 1L), tuple(ORDERS, 4L, 4L, 1L));
    ConsumerRecord<String, byte[]> first = read(topics.commits()).get(0);
    assertThat(new String(first.value(), UTF_8))
        .doesNotContain("\"path\"")
        .contains("\"snapshot_id\":\"1\"");
    assertThat(first.headers().lastHeader("ce_ref").value()).asString(UTF_8).isEqualTo("main");
    assertThat(first.headers().headers("content-type"))
        .extracting(header -> new String(header.value(), UTF_8))
        .containsExactly("application/json");
    assertThat(sequences(store, ORDERS)).containsExactly(4L, 3L);
    assertThat(store.state(ORDERS).orElseThrow().lastCommit().snapshotId()).isEqualTo(2);
  }

  @Test
  void anUnfinishedEventSurvivesTheLossOfTheInstanceAndItsStores() throws InterruptedException {
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      String large = "x".repeat(400_000);
      List<SyntheticLog.Entry> parts = orders.setProperties(Map.of("comment", large)).take();
      log.commit(parts.subList(0, 2));
      log.commit(other.commit(1, "+f1").take());
      Views first = start("a");
      awaitSequence(first.store(), OTHER, 1);
      assertThat(first.store().state(ORDERS)).isEmpty();
      first.close();

      log.commit(parts.subList(2, parts.size()));
      ViewStore second = start("b").store();
      awaitSequence(second, ORDERS, parts.size());

      assertThat(second.state(ORDERS).orElseThrow().metadata().properties())
          .containsEntry("comment", large);
      assertThat(second.entry(ORDERS, 2).orElseThrow().position().firstOffset()).isZero();
      assertThat(sequences(second, OTHER)).containsExactly(1L);
      assertThat(commits()).extracting(CommitRecord::table).containsExactly(OTHER, ORDERS);
    }
  }

  @Test
  void everyInstanceAnswersForEveryTableAlsoAfterPartitionsAreAdded() throws InterruptedException {
    try (EventsTopic log = new EventsTopic(kafka, 1);
        Admin admin = kafka.admin()) {
      log.commit(orders.commit(1, "+f1").take());
      Views earlier = start("a");
      awaitSequence(earlier.store(), ORDERS, 1);
      earlier.close();
      KafkaAccess.result(
          admin.createPartitions(Map.of(topics.events(), NewPartitions.increaseTo(2))).all());
      log.appendRaw(1, OTHER, other.commit(1, "+f1").values().get(0));
      log.commit(orders.commit(2, "+f2").take());

      for (Views views : List.of(start("a"), start("b"))) {
        awaitSequence(views.store(), ORDERS, 2);
        awaitSequence(views.store(), OTHER, 1);
        assertThat(sequences(views.store(), ORDERS)).containsExactly(2L, 1L);
      }
      assertThat(commits()).hasSize(3);
    }
  }

  @Test
  void aCorruptOrHugeRecordHoldsUpNoOtherAndIsOwnedUpTo() {
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      log.commit(orders.commit(1, "+f1").take());
      orders.commit(2, "+f2").take();
      log.appendRaw(0, ORDERS, "{not a record".getBytes(UTF_8));
      log.commit(other.setProperties(Map.of("comment", "x".repeat(9 << 20))).take());
      List<SyntheticLog.Entry> huge =
          orders.summary(Map.of("note", "x".repeat(400_000))).commit(3, "+f3").take();
      log.commit(huge);
      ViewStore store = start("a").store();
      awaitSequence(store, ORDERS, 2 + huge.size());

      HistoryEntry entry = store.entry(ORDERS, 3).orElseThrow();
      assertThat(entry.missingRecords()).isEqualTo(1);
      assertThat(entry.truncated()).isTrue();
      assertThat(store.entry(ORDERS, 2)).isEmpty();
      assertThat(store.state(ORDERS).orElseThrow().incomplete()).isTrue();
      assertThat(store.state(OTHER).orElseThrow().truncated()).isTrue();
      assertThat(metrics.counter("snapfeed.views.unreadable.records").count()).isPositive();
    }
  }

  @Test
  void afterAFailureTheyStartAgainAndRepeatNothing() {
    AtomicBoolean registryIsDown = new AtomicBoolean(true);
    decoder =
        value -> {
          FeedRecord record = new JsonCodec().decode(value);
          if (record.sequence() == 3 && registryIsDown.get()) {
            throw new RetryLaterException("The registry is down.");
          }
          return record;
        };
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      List<SyntheticLog.Entry> records =
          LongStream.rangeClosed(1, 4)
              .mapToObj(id -> orders.commit(id, "+f" + id).take().get(0))
              .toList();
      log.commit(records.subList(0, 3));
      log.commit(records);
      ViewStore store = start("a").store();
      patiently()
          .until(
              () ->
                  store
                      .whyUnavailable()
                      .orElse("")
                      .endsWith("will start again. The registry is down."));
      registryIsDown.set(false);
      awaitSequence(store, ORDERS, 4);

      assertThat(commits()).extracting(CommitRecord::sequence).containsExactly(1L, 2L, 3L, 4L);
    }
  }

  @Test
  void deletingAllTheirTopicsRebuildsThemFromTheLog() throws InterruptedException {
    try (EventsTopic log = new EventsTopic(kafka, 1);
        Admin admin = kafka.admin()) {
      log.commit(orders.commit(1, "+f1").take());
      Views first = start("a");
      awaitSequence(first.store(), ORDERS, 1);
      first.close();
      delete(admin, List.of(topics.history()));
      ViewStore store = start("a").store();
      patiently()
          .until(
              () ->
                  store
                      .whyUnavailable()
                      .orElseThrow()
                      .contains("have lost " + topics.history() + ". To rebuild"));

      delete(admin, List.of(topics.commits(), topics.tables(), topics.changelog()));
      log.commit(orders.commit(2, "+f2").take());
      awaitSequence(store, ORDERS, 2);

      assertThat(sequences(store, ORDERS)).containsExactly(2L, 1L);
      assertThat(commits()).extracting(CommitRecord::sequence).containsExactly(1L, 2L);
    }
  }

  private Views start(String instance) {
    Views views =
        new Views(
            new ViewOptions(
                kafka,
                decoder,
                folder.resolve(instance),
                instance,
                Optional.empty(),
                UnaryOperator.identity()),
            metrics);
    started.add(views);
    return views;
  }

  private static ConditionFactory patiently() {
    return await().atMost(Snapfeed.PATIENCE).pollInterval(Duration.ofMillis(20));
  }

  private static void awaitSequence(ViewStore store, String table, long sequence) {
    patiently()
        .untilAsserted(
            () -> {
              assertThat(store.whyUnavailable()).isEmpty();
              assertThat(store.state(table).map(TableRecord::sequence)).contains(sequence);
              assertThat(store.entry(table, sequence)).isPresent();
            });
  }

  private static List<Long> sequences(ViewStore store, String table) {
    List<Long> sequences = new ArrayList<>();
    store.scan(table, 0, Long.MAX_VALUE, (entry, size) -> sequences.add(entry.commit().sequence()));
    return sequences;
  }

  private static void delete(Admin admin, List<String> names) {
    KafkaAccess.result(admin.deleteTopics(names).all());
  }

  private List<CommitRecord> commits() {
    return read(topics.commits()).stream()
        .map(record -> Json.read(record.value(), CommitRecord.class, "A commit"))
        .toList();
  }

  private List<ConsumerRecord<String, byte[]>> read(String topic) {
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      reader.readAll(records::add);
    }
    return records;
  }
}
