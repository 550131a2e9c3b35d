package io.snapfeed.rows.diff;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DataRows;
import io.snapfeed.iceberg.data.RowBatch;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The batches of one data file, which other threads make ahead. They take turns to fetch a batch's
 * pages, and decode side by side. For one thread.
 */
final class OpenFile implements AutoCloseable {
  /** So many reach into the next pages, which are then decompressed while the last are decoded. */
  private static final int MAX_BATCHES_AHEAD = 8;

  private final ContentFile file;
  private final Side side;
  private final Supplier<DataRows> opener;
  private final WorkBudget budget;
  private final Executor helpers;
  private final Deque<Prefetch<RowBatch>> ahead = new ArrayDeque<>();
  private @Nullable Prefetch<Supplier<RowBatch>> lastFetch;
  private @Nullable DataRows rows;
  private boolean isClosed;
  private volatile long pageBytes;

  /** It begins with one batch, since that may be all. */
  OpenFile(
      ContentFile file, Side side, Supplier<DataRows> opener, WorkBudget budget, Executor helpers) {
    this.file = file;
    this.side = side;
    this.opener = opener;
    this.budget = budget;
    this.helpers = helpers;
    beginBatch();
  }

  ContentFile file() {
    return file;
  }

  RowBatch take() {
    RowBatch taken = ahead.removeFirst().get();
    if (taken.rest() != null) {
      ahead.addFirst(start(taken.rest()));
    }
    // Each batch may hold pages of its own.
    long width = Math.min(MAX_BATCHES_AHEAD, 1 + budget.bufferBytes() / Math.max(1, pageBytes));
    while (!taken.isLast() && ahead.size() < width) {
      beginBatch();
    }
    return taken;
  }

  @Override
  public void close() {
    ahead.forEach(Prefetch::cancel);
    synchronized (this) {
      isClosed = true;
      if (rows != null) {
        rows.close();
      }
    }
  }

  private void beginBatch() {
    Prefetch<Supplier<RowBatch>> before = lastFetch;
    Prefetch<Supplier<RowBatch>> fetch =
        Prefetch.onDemand(
            () -> {
              if (before != null) {
                var unused = before.get();
              }
              return fetchBatch();
            });
    lastFetch = fetch;
    ahead.add(start(() -> fetch.get().get()));
  }

  private Prefetch<RowBatch> start(Supplier<RowBatch> work) {
    return Prefetch.start(helpers, () -> side.reading(work), unused -> {});
  }

  private synchronized Supplier<RowBatch> fetchBatch() {
    // Several files may wait with their first batches.
    long maxPageBytes = budget.bufferBytes() / (rows == null ? RowStream.MAX_FILES_AHEAD : 1);
    if (isClosed) {
      return () -> RowBatch.END;
    } else if (rows == null) {
      rows = opener.get();
    }
    Supplier<RowBatch> batch = rows.nextBatch(budget.batchBytes(), maxPageBytes);
    pageBytes = rows.pageBytes();
    return batch;
  }
}
