package io.snapfeed.kafka.shards;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Optional;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Runs one shard's work on a thread of its own, for as long as the group assigns it to this
 * instance. Each attempt confirms the assignment and fences before the work begins. After any
 * failure it discards the producer and begins again.
 */
final class ShardRunner {
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(100);
  private static final Duration MAX_BACKOFF = Duration.ofSeconds(3);

  /** A shard is stuck after this many failures over this long, with no progress between. */
  private static final int STUCK_FAILURES = 3;

  private static final Duration STUCK_TIME = Duration.ofSeconds(10);

  private final KafkaAccess kafka;
  private final Ownership ownership;
  private final ShardWork work;
  private final int number;
  private final RetryState retries = new RetryState(FIRST_BACKOFF, MAX_BACKOFF);
  private final BackgroundLoop loop;
  private volatile @Nullable Runnable stopServing;
  private volatile @Nullable Throwable stuckOn;
  private boolean isWorkPending;
  private int failuresSinceProgress;
  private long firstFailureNanos;

  ShardRunner(KafkaAccess kafka, Ownership ownership, ShardWork work, int number) {
    this.kafka = kafka;
    this.ownership = ownership;
    this.work = work;
    this.number = number;
    this.loop = new BackgroundLoop("shard-" + number, retries, this::attempt, this::failed);
    loop.start();
  }

  boolean isReady() {
    return stopServing != null;
  }

  Optional<Throwable> stuckOn() {
    return Optional.ofNullable(stuckOn);
  }

  /** Lets the transaction under way finish, and begins no other. */
  void stop() {
    loop.stop();
    requireNonNullElse(stopServing, loop::interrupt).run();
  }

  /** Gives up on a commit that takes past the deadline. The next owner settles it. */
  void awaitEnd(long deadlineNanos) {
    loop.awaitEnd(Duration.ofNanos(deadlineNanos - System.nanoTime()));
    loop.interrupt();
  }

  void serve(BackgroundLoop.Work serving, Runnable stop) throws InterruptedException {
    stopServing = stop;
    try {
      if (loop.isStopped()) {
        stop.run();
      }
      serving.run();
    } finally {
      stopServing = null;
    }
  }

  void beginningWork() {
    isWorkPending = true;
  }

  void committed(boolean wasWork) {
    retries.succeeded();
    if (wasWork || !isWorkPending) {
      isWorkPending = false;
      failuresSinceProgress = 0;
      stuckOn = null;
    }
  }

  private void attempt() throws InterruptedException {
    if (ownership.isAssignedHere(number)) {
      try (OwnedShard shard =
          new OwnedShard(kafka, ownership.admin(), ownership.options(), number, this)) {
        shard.fence();
        work.run(shard);
      }
    }
    loop.pause(retries.failed());
  }

  private void failed(Throwable cause) {
    Throwable failure = cause instanceof KafkaException e ? kafka.explain("publish", e) : cause;
    if (failuresSinceProgress++ == 0) {
      firstFailureNanos = System.nanoTime();
    }
    if (failuresSinceProgress >= STUCK_FAILURES
        && System.nanoTime() - firstFailureNanos >= STUCK_TIME.toNanos()) {
      stuckOn = failure;
    }
    work.failed(failure);
  }
}
