package io.snapfeed.kafka.follow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.HeaderStore;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.kafka.topics.TopicRules;
import io.snapfeed.kafka.topics.TopicSetup;
import java.time.Clock;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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
  private final Map<String, Integer> outputPartitions = new HashMap<>();
  private volatile int inputPartitions;

  /**
   * Creates the stage's topics. The admin client stays the caller's.
   *
   * @param newSinceMs from when records count as new, if the stage has no cursors
   */
  StageSession(
      StageBasis basis, Admin admin, TopicSetup setup, TopicSetup.Topic input, long newSinceMs) {
    this.basis = basis;
    this.admin = admin;
    this.setup = setup;
    List<TopicSetup.Topic> own =
        options().topics().plans(stage().shards(input.partitions())).stream()
            .map(setup::ensure)
            .toList();
    this.cursors = own.get(0);
    TopicRules.requireCompacted(cursors);
    List<TopicSetup.Topic> outputs = ensureOutputs(input.partitions());
    outputs.forEach(topic -> outputPartitions.put(topic.name(), topic.partitions()));
    HeaderStore<StageHeader> headers =
        new HeaderStore<>(
            kafka(), admin, cursors.name(), StageHeader.class, StageHeader::requireKnownFormat);
    this.header = headers.read().orElseGet(() -> headers.write(begin(input, outputs, newSinceMs)));
    requireSame(input);
    this.requests = new StageRequests(kafka(), options().topics().stage());
    this.workers = Threads.pool(threadName("work"), options().workers());
    this.timer = Threads.timer(threadName("timer"));
  }

  /** Notices new partitions, creates a missing output again, and fails if another topic is gone. */
  void checkAgain() {
    requireSame(
        setup
            .confirm(stage().input().topic(), topic -> true)
            .orElseThrow(() -> new ActionRequiredException(otherInputTopic())));
    if (setup
        .confirm(cursors.name(), topic -> topic.hasSameId(cursors.id()).orElse(true))
        .isEmpty()) {
      throw new ActionRequiredException("The topic " + cursors.name() + " was deleted.");
    }
    ensureOutputs(inputPartitions);
  }

  String otherInputTopic() {
    return ("The topic %s is not the one that %s has followed: the topic was replaced. To start"
            + " again from the new topic, delete the cursors topic and the stage's other"
            + " topics.")
        .formatted(stage().input().topic(), cursors.name());
  }

  long startOffset(int partition) {
    return header.startOffset(partition);
  }

  /** It goes by the shards, whose number is fixed, so that added partitions move no table. */
  int outputPartition(String topic, int inputPartition) {
    return inputPartition % Math.min(shards(), requireNonNull(outputPartitions.get(topic)));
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

  Stage<?> stage() {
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

  int inputPartitions() {
    return inputPartitions;
  }

  @Override
  public void close() {
    workers.shutdownNow();
    timer.shutdownNow();
  }

  private List<TopicSetup.Topic> ensureOutputs(int inputPartitions) {
    return stage().topics(inputPartitions).stream().map(setup::ensure).toList();
  }

  private StageHeader begin(
      TopicSetup.Topic input, List<TopicSetup.Topic> outputs, long newSinceMs) {
    stage().begin(setup, outputs);
    return new StageHeader(
        StageHeader.FORMAT_VERSION,
        cursors.partitions(),
        input.id(),
        TopicReader.offsetsAt(admin, input, newSinceMs));
  }

  private void requireSame(TopicSetup.Topic input) {
    if (!input.hasSameId(header.eventsTopicId()).orElse(true)) {
      throw new ActionRequiredException(otherInputTopic());
    }
    inputPartitions = input.partitions();
  }
}
