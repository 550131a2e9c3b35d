package io.snapfeed.concurrent;

import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;

/**
 * Work that an executor may do ahead of time, and that otherwise is done by the thread that needs
 * it.
 */
public final class Prefetch<T> {
  private final FutureTask<T> task;

  private Prefetch(Supplier<T> work) {
    this.task = new FutureTask<>(work::get);
  }

  public static <T> Prefetch<T> start(Executor executor, Supplier<T> work) {
    Prefetch<T> ahead = new Prefetch<>(work);
    executor.execute(ahead.task);
    return ahead;
  }

  /** The result, or the exception that the work threw. */
  public T get() {
    task.run();
    try {
      return task.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException failure
          ? failure
          : new IllegalStateException(e);
    }
  }

  /** Does the work now if nobody has begun it. */
  public void help() {
    task.run();
  }

  public boolean isDone() {
    return task.isDone();
  }

  /** Spares the work if it has not begun. */
  public void cancel() {
    task.cancel(/* mayInterruptIfRunning= */ false);
  }
}
