package io.snapfeed.kafka.follow;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.HeaderStore;
import io.snapfeed.kafka.topics.TopicRules;
import io.snapfeed.kafka.topics.TopicSetup;
import java.time.Clock;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ScheduledExecutorService;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** One connection of a stage to Kafka: its topics, checked, and what its shards share. */
final class StageSession implements AutoCloseable {

  private final StageBasis basis;
  private final Admin admin;
  private final TopicSetup setup;
  private final TopicSetup.Topic cursors;
  private final StageHeader header;
  private final StageRequests requests;
  private final ExecutorService workers;
  private final ScheduledExecutorService timer;
  private volatile int eventPartitions;

  /** Creates the stage's topics. The admin client stays the caller's. */
  StageSession(StageBasis basis, Admin admin, TopicSetup setup, TopicSetup.Topic events) {
    this.basis = basis;
    this.admin = admin;
    this.setup = setup;
    List<TopicSetup.Topic> own =
        options().topics().plans(events.partitions()).stream().map(setup::ensure).toList();
    this.cursors = own.get(0);
    TopicRules.requireCompacted(cursors);
    stage().topics(events.partitions()).forEach(setup::ensure);
    HeaderStore<StageHeader> headers =
        new HeaderStore<>(
            kafka(), admin, cursors.name(), StageHeader.class, StageHeader::requireKnownFormat);
    this.header =
        headers
            .read()
            .orElseGet(
                () ->
                    headers.write(
                        new StageHeader(
                            StageHeader.FORMAT_VERSION, cursors.partitions(), events.id())));
    requireSame(events);
    this.requests = new StageRequests(kafka());
    this.workers = Threads.pool(threadName("work"), options().workers());
    this.timer = Threads.timer(threadName("timer"));
  }

  /** Notices new partitions of the events, and fails if a topic was deleted. */
  void checkAgain() {
    requireSame(
        setup
            .confirm(kafka().topics().events(), topic -> true)
            .orElseThrow(() -> new ActionRequiredException(otherEventsTopic())));
    if (setup
        .confirm(cursors.name(), topic -> topic.hasSameId(cursors.id()).orElse(true))
        .isEmpty()) {
      throw new ActionRequiredException("The topic " + cursors.name() + " was deleted.");
    }
  }

  String otherEventsTopic() {
    return ("The topic %s is not the one that %s has followed. Delete that and the stage's other"
            + " topics, to start again from the new one.")
        .formatted(kafka().topics().events(), cursors.name());
  }

  /** A null status removes the table's. */
  ProducerRecord<byte[], byte[]> statusRecord(String table, @Nullable StageStatus status) {
    return new ProducerRecord<>(
        options().topics().status(),
        table.getBytes(UTF_8),
        status == null ? null : Json.write(status));
  }

  Throwable explain(Throwable failure) {
    return basis.explain(failure);
  }

  void warn(Throwable failure) {
    basis.warn(failure);
  }

  String threadName(String job) {
    return options().topics().stage() + "-" + job;
  }

  int largestState() {
    return kafka().largestRecord(cursors.maxMessageBytes());
  }

  KafkaAccess kafka() {
    return basis.kafka();
  }

  StageOptions options() {
    return basis.options();
  }

  Stage stage() {
    return basis.stage();
  }

  Clock clock() {
    return basis.clock();
  }

  long startedAtMs() {
    return basis.startedAtMs();
  }

  Admin admin() {
    return admin;
  }

  TopicSetup setup() {
    return setup;
  }

  StageRequests requests() {
    return requests;
  }

  ExecutorService workers() {
    return workers;
  }

  ScheduledExecutorService timer() {
    return timer;
  }

  int shards() {
    return header.shards();
  }

  int eventPartitions() {
    return eventPartitions;
  }

  @Override
  public void close() {
    workers.shutdownNow();
    timer.shutdownNow();
  }

  private void requireSame(TopicSetup.Topic events) {
    if (!events.hasSameId(header.eventsTopicId()).orElse(true)) {
      throw new ActionRequiredException(otherEventsTopic());
    }
    eventPartitions = events.partitions();
  }
}
