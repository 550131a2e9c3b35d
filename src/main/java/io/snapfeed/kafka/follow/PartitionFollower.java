package io.snapfeed.kafka.follow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.topics.TopicReader;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads one partition of the input for its tables, on a thread of its own. One consumer stays at
 * the head. A second goes back for tables that have fallen behind, and sweeps upward through them,
 * so that each gets its turn and neighbours share a read.
 */
final class PartitionFollower implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration CHECKPOINT = Duration.ofSeconds(2);
  private static final Duration SWEEP_STAY = Duration.ofMillis(250);
  private static final Duration REQUEST = Duration.ofSeconds(15);

  private static final long MIN_QUEUE_BYTES = 8 << 10;

  private final StageSession session;
  private final CommitQueue commits;
  private final TopicPartition partition;
  private final String scope;
  private final long sinceMs;

  private final Map<String, TableIntake<?>> tables = new HashMap<>();
  private final Set<TableIntake<?>> detached = new HashSet<>();
  private final Map<String, TableWorker<?>> workers = new ConcurrentHashMap<>();
  private final AtomicLong queueBytes = new AtomicLong();
  private final RetryState retries = new RetryState(Duration.ofMillis(200), Duration.ofSeconds(5));
  private final BackgroundLoop loop;
  private volatile long headOffset;
  private volatile boolean isCurrent;
  private volatile @Nullable Throwable failure;
  private StageRecords.@Nullable PartitionPlace stored;
  private long sweepOffset;
  private long sweepMovedAtNanos;

  PartitionFollower(StageSession session, CommitQueue commits, int number, StageRecords records) {
    this.session = session;
    this.commits = commits;
    this.partition = new TopicPartition(session.stage().input().topic(), number);
    this.stored = records.place(number).orElse(null);
    this.scope = HashChain.hash(session.options().scope().getBytes(UTF_8));
    this.sinceMs =
        stored != null && stored.scope().equals(scope) ? stored.sinceMs() : session.startedAtMs();
    long start = session.stage().input().startsNow() ? session.startOffset(number) : 0;
    this.headOffset = stored == null ? start : stored.offset();
    records.takeTables(number).forEach(this::admit);
    this.loop =
        new BackgroundLoop(
            session.threadName("follow-" + number), retries, this::follow, this::failed);
    loop.start();
  }

  /** Of the tables that the stage selects. */
  Map<String, TableWorker<?>> workers() {
    return workers;
  }

  Optional<Throwable> failure() {
    return Optional.ofNullable(failure);
  }

  /**
   * Whether every table has done what it can with the records before this offset.
   *
   * @param failed those that were found settled by a failure, which it keeps up. Many failing
   *     tables are never all between two attempts at once
   */
  boolean isSettledAt(long offset, Set<TableWorker<?>> failed) {
    if (!isCurrent || headOffset < offset) {
      return false;
    }
    boolean areAll = true;
    for (TableWorker<?> worker : workers.values()) {
      if (!worker.isFailing()) {
        failed.remove(worker);
      } else if (worker.isSettled()) {
        failed.add(worker);
      }
      areAll &= failed.contains(worker) || worker.isSettled();
    }
    return areAll;
  }

  @Override
  public void close() {
    loop.close();
    workers.values().forEach(TableWorker::close);
  }

  private TableIntake<?> admit(String table, StageRecords.Stored records) {
    return admit(session.stage(), table, records);
  }

  private <T> TableIntake<T> admit(Stage<T> stage, String table, StageRecords.Stored records) {
    TableWorker<T> worker = null;
    if (stage.selects(table)) {
      TableContext context =
          new TableContext(table, partition.partition(), sinceMs, session, commits);
      worker = new TableWorker<>(stage, context, records.state, session, queueBytes);
      workers.put(table, worker);
    } else if (!records.state.isEmpty() || records.position != null) {
      StageOutput withdrawal = new StageOutput();
      withdrawal.send(session.statusRecord(table, null));
      commits.add(withdrawal);
    }
    TableIntake<T> intake =
        new TableIntake<>(table, partition.partition(), records, worker, stage.input());
    tables.put(table, intake);
    if (worker != null && !intake.isAttached()) {
      detached.add(intake);
    }
    intake.announce(isCurrent);
    return intake;
  }

  private void follow() {
    try (Lane head = new Lane(/* fetchWaitMs= */ 500);
        Lane sweep = new Lane(/* fetchWaitMs= */ 5)) {
      long end = head.end();
      if (headOffset > end) {
        throw new ActionRequiredException(session.otherInputTopic());
      }
      long checkpointAt = System.nanoTime();
      while (!loop.isStopped()) {
        boolean hasSwept = sweep(sweep);
        headOffset = head.read(headOffset, hasSwept ? Duration.ZERO : POLL, this::atHead);
        if (!isCurrent && headOffset >= end) {
          tables.values().forEach(table -> table.announce(true));
          isCurrent = true;
        }
        if (System.nanoTime() - checkpointAt >= 0) {
          checkpoint();
          checkpointAt = System.nanoTime() + CHECKPOINT.toNanos();
        }
        failure = null;
        retries.succeeded();
      }
    } finally {
      if (loop.isStopped()) {
        checkpoint();
      }
    }
  }

  private void atHead(ConsumerRecord<String, byte[]> record) {
    TableIntake<?> table = tables.get(record.key());
    table = table != null ? table : admit(record.key(), new StageRecords.Stored());
    if (table.isAttached()
        && !table.offer(record, maxQueueBytes())
        && workers.containsKey(record.key())) {
      detached.add(table);
    }
  }

  /** When all queues together are full, a table may have only a few events. */
  private long maxQueueBytes() {
    long budget = session.options().queueBytes();
    return queueBytes.get() > budget ? MIN_QUEUE_BYTES : Math.max(MIN_QUEUE_BYTES, budget / 8);
  }

  /** Reads once for the tables that are behind and have room. Returns false if there are none. */
  private boolean sweep(Lane lane) {
    Set<TableIntake<?>> served = new HashSet<>(detached);
    served.removeIf(table -> !table.isHungry(maxQueueBytes()));
    if (served.isEmpty()) {
      return false;
    }
    long from = nextSweepOffset(served);
    served.removeIf(table -> table.detachedAt() < from);
    long reached =
        from >= headOffset
            ? from
            : lane.read(
                from,
                Duration.ofMillis(20),
                record -> {
                  TableIntake<?> table = tables.get(record.key());
                  if (table != null
                      && served.contains(table)
                      && record.offset() >= table.detachedAt()
                      && record.offset() < headOffset
                      && !table.offer(record, maxQueueBytes())) {
                    served.remove(table);
                  }
                });
    sweepOffset = Math.min(reached, headOffset);
    sweepMovedAtNanos = reached == from ? System.nanoTime() : sweepMovedAtNanos;
    for (TableIntake<?> table : served) {
      table.passed(sweepOffset);
      if (table.detachedAt() >= headOffset) {
        table.attach();
        detached.remove(table);
        table.announce(isCurrent);
      }
    }
    return true;
  }

  /**
   * It stays with the tables that it is serving for a while, since a seek drops what was fetched.
   */
  private long nextSweepOffset(Set<TableIntake<?>> hungry) {
    NavigableSet<Long> offsets =
        hungry.stream().map(TableIntake::detachedAt).collect(Collectors.toCollection(TreeSet::new));
    if (offsets.contains(sweepOffset)
        && System.nanoTime() - sweepMovedAtNanos < SWEEP_STAY.toNanos()) {
      return sweepOffset;
    }
    sweepMovedAtNanos = System.nanoTime();
    return requireNonNullElse(offsets.higher(sweepOffset), offsets.first());
  }

  /** It is committed after the outputs of all events that it counts as handled. */
  private void checkpoint() {
    StageOutput output = new StageOutput();
    tables.values().forEach(table -> table.checkpoint(output));
    StageRecords.PartitionPlace place = new StageRecords.PartitionPlace(headOffset, scope, sinceMs);
    if (!output.isEmpty() || !place.equals(stored)) {
      output.store(StageRecords.partitionKey(partition.partition()), Json.write(place));
      commits.add(output);
      stored = place;
    }
  }

  private void failed(Throwable cause) {
    failure = session.explain(cause);
    session.warn(cause);
  }

  /** A consumer of the partition, made when it is first needed. */
  private final class Lane implements AutoCloseable {
    private @Nullable KafkaConsumer<String, byte[]> consumer;
    private long position = -1;
    private final int fetchWaitMs;

    /** A seek waits out a fetch that has reached the end of the partition. */
    Lane(int fetchWaitMs) {
      this.fetchWaitMs = fetchWaitMs;
    }

    long end() {
      return requireNonNull(
          TopicReader.highWatermarks(session.admin(), List.of(partition)).get(partition));
    }

    /** Polls once from an offset, and returns the offset after what it has handed over. */
    long read(long from, Duration timeout, Consumer<ConsumerRecord<String, byte[]>> handler) {
      if (consumer == null) {
        consumer = session.kafka().consumer(TopicReader.tuning(1 << 20, fetchWaitMs));
        consumer.assign(List.of(partition));
      }
      if (position != from) {
        consumer.seek(partition, from);
      }
      position = -1;
      for (ConsumerRecord<String, byte[]> record : consumer.poll(timeout)) {
        if (record.key() != null) {
          handler.accept(record);
        }
      }
      position = consumer.position(partition, REQUEST);
      return position;
    }

    @Override
    public void close() {
      if (consumer != null) {
        boolean wasInterrupted = Thread.interrupted();
        consumer.close(CloseOptions.timeout(Duration.ZERO));
        if (wasInterrupted) {
          Thread.currentThread().interrupt();
        }
      }
    }
  }
}
