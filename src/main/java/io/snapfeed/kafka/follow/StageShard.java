package io.snapfeed.kafka.follow;

import io.snapfeed.kafka.shards.OwnedShard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One owned shard of a stage: the followers of its partitions, and the loop that commits for them.
 */
final class StageShard {
  private static final Logger LOG = LoggerFactory.getLogger(StageShard.class);
  private static final int MAX_PIECES = 8;
  private static final Duration QUICK_COMMIT = Duration.ofSeconds(1);
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Duration PROGRESS_INTERVAL = Duration.ofSeconds(5);

  /** Being behind for less than this is how every commit passes, and no news. */
  private static final Duration USUAL_LAG = Duration.ofSeconds(2);

  private final StageSession session;
  private final OwnedShard shard;
  private final CommitQueue commits;
  private final Map<Integer, PartitionFollower> partitions = new ConcurrentHashMap<>();
  private final Map<String, Optional<StageStatus>> reported = new HashMap<>();

  /** For one transaction. It grows only while Kafka keeps up, since a transaction can time out. */
  private int maxPieces = 1;

  StageShard(StageSession session, OwnedShard shard) {
    this.session = session;
    this.shard = shard;
    this.commits = new CommitQueue(session.options().transactionBytes());
  }

  /** Returns when the shard is taken away. */
  void run() throws InterruptedException {
    StageRecords records = new StageRecords(shard.loadState(key -> false));
    try {
      followNewPartitions(records);
      shard.serve(() -> commitUntilClosed(records), commits::close);
    } finally {
      commits.close();
      partitions.values().forEach(PartitionFollower::close);
    }
    // The next owner then repeats no work whose only trace is a cursor.
    List<StageOutput> rest = commits.leftOver();
    if (!rest.isEmpty()) {
      shard.commit(transaction -> write(rest, transaction));
    }
  }

  void wake(String table) {
    partitions.values().stream()
        .map(partition -> partition.workers().get(table))
        .filter(Objects::nonNull)
        .forEach(TableWorker::wake);
  }

  Stream<TableWorker<?>> workers() {
    return partitions.values().stream().flatMap(partition -> partition.workers().values().stream());
  }

  List<StageStatus> statuses() {
    long nowMs = session.clock().millis();
    return workers().flatMap(table -> table.status(shard.number(), nowMs).stream()).toList();
  }

  Optional<Throwable> failure() {
    return partitions.values().stream().flatMap(one -> one.failure().stream()).findFirst();
  }

  /** Whether all is committed that can be done with a partition's records before this offset. */
  boolean isSettledAt(int partition, long offset, Set<TableWorker<?>> failed) {
    PartitionFollower follower = partitions.get(partition);
    return follower != null && follower.isSettledAt(offset, failed) && commits.isDrained();
  }

  /** Publishes every status with the next transaction. */
  void reportAll() {
    commits.add(statusChanges(/* all= */ true));
  }

  private void followNewPartitions(StageRecords records) {
    for (int number = shard.number();
        number < session.inputPartitions();
        number += session.shards()) {
      partitions.computeIfAbsent(
          number, own -> new PartitionFollower(session, commits, own, records));
    }
  }

  private void commitUntilClosed(StageRecords records) throws InterruptedException {
    long tickAt = System.nanoTime() + TICK.toNanos();
    while (!commits.isClosed()) {
      List<StageOutput> outputs = commits.take(tickAt);
      if (!outputs.isEmpty()) {
        commit(outputs);
      }
      if (System.nanoTime() - tickAt >= 0) {
        tickAt = System.nanoTime() + TICK.toNanos();
        followNewPartitions(records);
        StageOutput statuses = statusChanges(/* all= */ false);
        if (!statuses.isEmpty()) {
          commits.add(statuses);
        }
      }
    }
  }

  /**
   * The pieces of a large commit share a transaction, since each commit stalls the producer. Any
   * smaller output ends it, so no other table waits for more than one piece.
   */
  private void commit(List<StageOutput> first) {
    List<Runnable> onCommit = new ArrayList<>();
    long startNanos = System.nanoTime();
    shard.commit(
        transaction -> {
          List<StageOutput> outputs = first;
          for (int pieces = 1; !outputs.isEmpty(); pieces++) {
            write(outputs, transaction);
            outputs.forEach(output -> onCommit.addAll(output.onCommit));
            boolean isPiece =
                outputs.stream()
                    .allMatch(output -> output.bytes() >= session.options().transactionBytes());
            outputs = isPiece && pieces < maxPieces ? commits.takeWaiting() : List.of();
          }
        });
    boolean wasQuick = System.nanoTime() - startNanos < QUICK_COMMIT.toNanos();
    maxPieces = wasQuick ? Math.min(MAX_PIECES, 2 * maxPieces) : 1;
    onCommit.forEach(Runnable::run);
  }

  private static void write(List<StageOutput> outputs, OwnedShard.Transaction transaction) {
    Map<String, byte @Nullable []> state = new LinkedHashMap<>();
    for (StageOutput output : outputs) {
      output.records.forEach(transaction::sendBytes);
      state.putAll(output.state);
    }
    state.forEach(transaction::store);
  }

  private synchronized StageOutput statusChanges(boolean all) {
    StageOutput output = new StageOutput();
    long nowMs = session.clock().millis();
    for (PartitionFollower partition : partitions.values()) {
      partition
          .workers()
          .forEach(
              (table, worker) -> {
                Optional<StageStatus> status = worker.status(shard.number(), nowMs);
                Optional<StageStatus> last = reported.get(table);
                if (all || last == null || isNews(last, status)) {
                  reported.put(table, status);
                  output.send(session.statusRecord(table, status.orElse(null)));
                  status.ifPresent(this::logProgress);
                }
              });
    }
    return output;
  }

  private boolean isNews(Optional<StageStatus> last, Optional<StageStatus> now) {
    if (last.isEmpty() || now.isEmpty()) {
      return last.isPresent() || now.filter(status -> !isPassing(status)).isPresent();
    }
    StageStatus before = last.get();
    StageStatus after = now.get();
    long ageMs = after.reportedAtMs() - before.reportedAtMs();
    boolean isPassing = before.state() == StageStatus.State.OK && isPassing(after);
    return (after.state() != before.state() && !isPassing)
        || (after.error() != null && !Objects.equals(after.position(), before.position()))
        || (after.progress() != null && ageMs >= PROGRESS_INTERVAL.toMillis())
        || ageMs >= session.options().statusInterval().toMillis();
  }

  private static boolean isPassing(StageStatus status) {
    return status.state() == StageStatus.State.CATCHING_UP
        && status.lagMs(status.reportedAtMs()) < USUAL_LAG.toMillis();
  }

  private void logProgress(StageStatus status) {
    if (status.progress() != null
        && status.lagMs(status.reportedAtMs()) >= PROGRESS_INTERVAL.toMillis()) {
      LOG.info(
          "{} of {}: {}% read",
          session.options().title(), status.table(), (int) (100 * status.progress()));
    }
  }
}
