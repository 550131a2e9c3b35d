package io.snapfeed.iceberg.catalog.remote;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One connection for many threads, made on first use. Threads that arrive during an attempt share
 * its outcome, so a catalog that hangs costs them one timeout in all rather than one each.
 */
public final class SharedConnection<C> implements AutoCloseable {
  private static final Duration BETWEEN_ATTEMPTS = Duration.ofMillis(250);
  private static final Duration BETWEEN_RENEWALS = Duration.ofSeconds(10);

  private final Supplier<C> connector;
  private final Consumer<C> closer;
  private @Nullable CompletableFuture<C> attempt;
  private long endedAtNanos;
  private long renewedAtNanos = System.nanoTime() - BETWEEN_RENEWALS.toNanos();
  private boolean closed;

  /** The connector fails with a {@link SnapfeedException}. */
  public SharedConnection(Supplier<C> connector, Consumer<C> closer) {
    this.connector = connector;
    this.closer = closer;
  }

  public C get() {
    CompletableFuture<C> own = new CompletableFuture<>();
    CompletableFuture<C> shared = joinOrBegin(own);
    if (shared == own) {
      connect(own);
    }
    try {
      return shared.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RetryLaterException("Stopped while connecting to a catalog.", e);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof SnapfeedException explained
          ? explained
          : new ActionRequiredException(
              "Cannot connect to a catalog: " + e.getCause(), e.getCause());
    }
  }

  /**
   * Gives up a connection that the catalog no longer accepts, and says whether {@link #get} now
   * gives another.
   */
  public synchronized boolean renew(C refused) {
    if (attempt == null
        || attempt.isCompletedExceptionally()
        || !attempt.isDone()
        || !attempt.join().equals(refused)) {
      return true;
    } else if (System.nanoTime() - renewedAtNanos < BETWEEN_RENEWALS.toNanos()) {
      return false;
    }
    renewedAtNanos = System.nanoTime();
    attempt = null;
    closer.accept(refused);
    return true;
  }

  /** Does not wait for an attempt that is under way. */
  @Override
  public synchronized void close() {
    if (attempt != null && !closed) {
      var unused = attempt.thenAccept(closer);
    }
    closed = true;
  }

  private synchronized CompletableFuture<C> joinOrBegin(CompletableFuture<C> own) {
    if (closed) {
      throw new RetryLaterException("The catalog is closed, since the feed is stopping.");
    }
    if (attempt == null
        || (attempt.isCompletedExceptionally()
            && System.nanoTime() - endedAtNanos > BETWEEN_ATTEMPTS.toNanos())) {
      attempt = own;
    }
    return attempt;
  }

  private void connect(CompletableFuture<C> outcome) {
    try {
      outcome.complete(connector.get());
    } catch (RuntimeException | Error e) {
      synchronized (this) {
        endedAtNanos = System.nanoTime();
        outcome.completeExceptionally(e);
      }
    }
  }
}
