package io.snapfeed.concurrent;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Work that an executor may do ahead of time. Otherwise the thread that needs it does it. */
public final class Prefetch<T> {
  private final AtomicReference<@Nullable Supplier<T>> notBegun;
  private final CompletableFuture<T> result = new CompletableFuture<>();
  private final Consumer<T> closer;

  private Prefetch(Supplier<T> work, Consumer<T> closer) {
    this.notBegun = new AtomicReference<>(work);
    this.closer = closer;
  }

  /** The closer gets a result that turns out not to be needed. */
  public static <T> Prefetch<T> start(Executor executor, Supplier<T> work, Consumer<T> closer) {
    Prefetch<T> prefetch = new Prefetch<>(work, closer);
    executor.execute(prefetch::help);
    return prefetch;
  }

  /** Work that is done at most once, by the first thread that needs it. */
  public static <T> Prefetch<T> onDemand(Supplier<T> work) {
    return new Prefetch<>(work, unused -> {});
  }

  /** The result, or the exception that the work threw. An interrupt cancels it. */
  public T get() {
    help();
    try {
      return result.get();
    } catch (InterruptedException e) {
      cancel();
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted");
    } catch (ExecutionException e) {
      if (e.getCause() instanceof RuntimeException failure) {
        throw failure;
      }
      throw (Error) e.getCause();
    }
  }

  /** Does the work now if nobody has begun it. */
  public void help() {
    Supplier<T> work = notBegun.getAndSet(null);
    try {
      if (work != null) {
        result.complete(work.get());
      }
    } catch (RuntimeException | Error e) {
      result.completeExceptionally(e);
    }
  }

  public boolean isDone() {
    return result.isDone();
  }

  /** Spares the work if it has not begun. Otherwise its result is closed, now or when it ends. */
  public void cancel() {
    if (notBegun.getAndSet(null) != null) {
      result.cancel(/* mayInterruptIfRunning= */ false);
    }
    var unused = result.thenAccept(closer);
  }
}
