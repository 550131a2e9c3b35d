package io.snapfeed.kafka.follow;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;

/**
 * The outputs that wait for a shard's next transaction, in order. What arrives during one commit
 * shares the next. An output that is not urgent causes no transaction before the next tick.
 */
final class CommitQueue {
  private final long transactionBytes;
  private final Deque<StageOutput> waiting = new ArrayDeque<>();
  private long waitingBytes;
  private int urgent;
  private boolean isCommitting;
  private boolean isClosed;

  CommitQueue(long transactionBytes) {
    this.transactionBytes = transactionBytes;
  }

  /**
   * Waits while the queue is full. It is full later for a small output, so that one table's long
   * read does not keep the others out.
   *
   * @throws CancellationException if the shard is no longer this instance's
   */
  synchronized void submit(StageOutput output) {
    long limit =
        output.bytes() > transactionBytes / 8 ? transactionBytes / 2 : 2 * transactionBytes;
    try {
      while (!isClosed && waitingBytes > limit) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted");
    }
    if (isClosed) {
      throw new CancellationException("The shard has ended");
    }
    add(output);
  }

  /** The same without waiting, for the little that readers store. */
  synchronized void add(StageOutput output) {
    waiting.add(output);
    waitingBytes += output.bytes();
    urgent += output.isUrgent() ? 1 : 0;
    notifyAll();
  }

  /** Waits for a transaction's outputs until the deadline. Empty also once it is closed. */
  synchronized List<StageOutput> take(long deadlineNanos) throws InterruptedException {
    isCommitting = false;
    while (!isClosed && urgent == 0 && waitingBytes <= transactionBytes / 2) {
      long left = deadlineNanos - System.nanoTime();
      if (left <= 0) {
        break;
      }
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
    List<StageOutput> taken = takeWaiting();
    isCommitting = !taken.isEmpty();
    return taken;
  }

  /** More for the transaction that is open, without waiting for any. */
  synchronized List<StageOutput> takeWaiting() {
    List<StageOutput> taken = new ArrayList<>();
    for (long bytes = 0; !isClosed && !waiting.isEmpty() && bytes < transactionBytes; ) {
      StageOutput output = waiting.removeFirst();
      taken.add(output);
      bytes += output.bytes();
      waitingBytes -= output.bytes();
      urgent -= output.isUrgent() ? 1 : 0;
    }
    notifyAll();
    return taken;
  }

  /** What still waits once it is closed, up to the first output that is urgent. */
  synchronized List<StageOutput> leftOver() {
    return waiting.stream().takeWhile(output -> !output.isUrgent()).toList();
  }

  /** Whether all that was submitted is committed. */
  synchronized boolean isDrained() {
    return waiting.isEmpty() && !isCommitting && !isClosed;
  }

  synchronized boolean isClosed() {
    return isClosed;
  }

  synchronized void close() {
    isClosed = true;
    notifyAll();
  }
}
