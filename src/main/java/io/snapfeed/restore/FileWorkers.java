package io.snapfeed.restore;

import io.snapfeed.concurrent.OrderedWork;
import io.snapfeed.concurrent.Threads;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ObjIntConsumer;

/** Works on many files side by side, since most of the time is spent waiting for storage. */
final class FileWorkers implements AutoCloseable {
  /** Work that is queued behind the threads, so that one slow file does not idle them. */
  private static final int QUEUED_PER_THREAD = 8;

  private final int threads;
  private final RestoreProgress progress;
  private final ExecutorService pool;

  FileWorkers(int threads, RestoreProgress progress) {
    this.threads = threads;
    this.progress = progress;
    this.pool = Threads.pool("restore", threads);
  }

  /** Does the work for each index. The sink gets the results in order, on the caller's thread. */
  <T> void forEach(String activity, int[] indexes, IntFunction<T> work, ObjIntConsumer<T> sink) {
    AtomicInteger done = new AtomicInteger();
    try (OrderedWork<T> ordered =
        inOrder(
            result -> {
              sink.accept(result, indexes[done.getAndIncrement()]);
              progress.did(activity, done.get(), indexes.length);
            })) {
      for (int index : indexes) {
        ordered.submit(() -> work.apply(index));
      }
      ordered.finish();
    }
  }

  <T> OrderedWork<T> inOrder(Consumer<T> sink) {
    return new OrderedWork<>(pool, threads * QUEUED_PER_THREAD, sink);
  }

  /** Fewer workers, for work that takes much heap. */
  FileWorkers atMost(int limit) {
    return new FileWorkers(Math.min(threads, limit), progress);
  }

  RestoreProgress progress() {
    return progress;
  }

  @Override
  public void close() {
    pool.shutdownNow();
  }
}
