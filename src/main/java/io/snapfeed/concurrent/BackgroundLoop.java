package io.snapfeed.concurrent;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A thread that repeats some work until it is stopped. After a failure of any kind, an {@link
 * Error} too, it tells a handler, backs off and goes on.
 */
public final class BackgroundLoop implements AutoCloseable {
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(1);

  private final CountDownLatch stopped = new CountDownLatch(1);
  private final Thread thread;

  /** It is called again as soon as it returns, so work that is periodic calls {@link #pause}. */
  public interface Work {
    void run() throws InterruptedException;
  }

  /**
   * The work ends a run of failures itself, with {@link RetryState#succeeded}. The handler does not
   * hear of failures after a stop.
   */
  public BackgroundLoop(String name, RetryState retries, Work work, Consumer<Throwable> onFailure) {
    this.thread = Threads.create(name, () -> repeat(retries, work, onFailure));
  }

  public BackgroundLoop start() {
    thread.start();
    return this;
  }

  public boolean isStopped() {
    return stopped.getCount() == 0;
  }

  /** Waits that long, or throws as soon as the loop is stopped. */
  public void pause(Duration length) throws InterruptedException {
    if (stopped.await(length.toMillis(), TimeUnit.MILLISECONDS)) {
      throw new InterruptedException();
    }
  }

  /** Lets the work come to its end, or to its next pause. */
  public void stop() {
    stopped.countDown();
  }

  /** Stops the work wherever it waits. */
  public void interrupt() {
    stop();
    thread.interrupt();
  }

  public void awaitEnd(Duration timeout) {
    try {
      TimeUnit.NANOSECONDS.timedJoin(thread, timeout.toNanos());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    interrupt();
    awaitEnd(CLOSE_TIMEOUT);
  }

  private void repeat(RetryState retries, Work work, Consumer<Throwable> onFailure) {
    try {
      while (!isStopped()) {
        try {
          work.run();
        } catch (RuntimeException | Error e) {
          if (!isStopped()) {
            onFailure.accept(e);
            pause(retries.failed());
          }
        }
      }
    } catch (InterruptedException e) {
      // Stopped.
    }
  }
}
