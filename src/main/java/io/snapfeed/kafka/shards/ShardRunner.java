package io.snapfeed.kafka.publish;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.feed.watch.WatchedShard;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes one shard on a thread of its own, for as long as the group assigns it to this instance.
 * Each attempt confirms the assignment, fences, reads the cursors, and only then polls. After any
 * failure it discards the producer and the cursors in memory and begins again, since a commit's
 * outcome may be unknown.
 */
final class ShardRunner {
  private static final Logger LOG = LoggerFactory.getLogger(ShardRunner.class);
  private static final long FIRST_PAUSE_MS = 100;
  private static final long MAX_PAUSE_MS = 3_000;

  private final Publisher.Parts parts;
  private final int number;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Thread thread;
  private volatile @Nullable Outbox outbox;
  private int failures;

  ShardRunner(Publisher.Parts parts, int number) {
    this.parts = parts;
    this.number = number;
    this.thread = Threads.start("shard-" + number, this::run);
  }

  boolean isPublishing() {
    return outbox != null;
  }

  /** Lets the transaction under way finish, and begins no other. */
  void stop() {
    stopped.countDown();
    Outbox current = outbox;
    if (current != null) {
      current.close();
    } else {
      thread.interrupt();
    }
  }

  /** Gives up on a commit that takes past the deadline. The next owner settles it. */
  void awaitEnd(long deadlineNanos) {
    try {
      TimeUnit.NANOSECONDS.timedJoin(thread, deadlineNanos - System.nanoTime());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    thread.interrupt();
  }

  private void run() {
    try {
      do {
        attempt();
      } while (!stopped.await(
          Math.min(MAX_PAUSE_MS, FIRST_PAUSE_MS << Math.min(failures++, 10)),
          TimeUnit.MILLISECONDS));
    } catch (InterruptedException e) {
      LOG.debug("Shard {} is stopped", number);
    }
  }

  private void attempt() throws InterruptedException {
    try {
      if (parts.ownership().isAssignedHere(number)) {
        publish();
      }
    } catch (RuntimeException e) {
      if (stopped.getCount() > 0) {
        parts
            .trouble()
            .accept(
                e instanceof KafkaException kafka ? parts.kafka().explain("publish", kafka) : e);
      }
    }
  }

  private void publish() throws InterruptedException {
    try (Transactions transactions = new Transactions(parts.kafka(), parts.topics(), number)) {
      transactions.fence();
      CursorLoader.Loaded loaded = parts.cursors().load(number);
      transactions.adopt(loaded);
      Outbox box = new Outbox(parts.options().transactionBytes(), parts.topics().largestRecord());
      try (WatchedShard shard =
          parts
              .feed()
              .open(
                  number,
                  loaded.cursors().values().stream().map(StoredCursor::cursor).toList(),
                  box)) {
        outbox = box;
        if (stopped.getCount() == 0) {
          box.close();
        }
        for (Optional<Outbox.Load> load = box.take(); load.isPresent(); load = box.take()) {
          transactions.commit(load.get().batches(), load.get().statuses());
          box.committed();
          failures = 0;
        }
      } finally {
        outbox = null;
        box.abandon();
      }
    }
  }
}
