package io.snapfeed.rows.diff;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DataRows;
import io.snapfeed.value.RowField;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One side's rows, in the order of its files. Other threads decode the next batch, and open the
 * next few files if those are small. For one thread.
 */
final class RowStream implements AutoCloseable {
  private static final int MAX_FILES_AHEAD = 8;
  private static final int BATCH_ROWS = 4096;

  private final SideReader side;
  private final RowField type;
  private final Supplier<FileReads.@Nullable Read> reads;
  private final WorkBudget budget;
  private final Executor helpers;
  private final Deque<OpenFile> open = new ArrayDeque<>();
  private FileReads.@Nullable Read nextRead;
  private Batch batch = Batch.EMPTY;
  private int index;
  private long filesDone;
  private int nextPosition;
  private long bytesDone;

  @SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
  private record Batch(List<byte[]> rows, int[] positions, boolean isLast) {
    static final Batch EMPTY = new Batch(List.of(), new int[0], false);
  }

  RowStream(
      SideReader side,
      RowField type,
      FileReads files,
      Bookmark from,
      WorkBudget budget,
      Executor helpers) {
    this.side = side;
    this.type = type;
    this.reads = files.reader();
    this.budget = budget;
    this.helpers = helpers;
    for (nextRead = reads.get();
        nextRead != null && filesDone < from.file();
        nextRead = reads.get()) {
      finished(nextRead.file());
    }
    this.nextPosition = (int) from.row();
    openMore();
  }

  /** Null at the end. */
  byte @Nullable [] next() {
    while (index == batch.rows().size()) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException("Interrupted");
      } else if (batch.isLast()) {
        finished(open.removeFirst().read.file());
        nextPosition = 0;
        openMore();
      }
      index = 0;
      batch = Batch.EMPTY;
      if (open.isEmpty()) {
        return null;
      }
      batch = open.getFirst().take();
    }
    nextPosition = batch.positions()[index] + 1;
    return batch.rows().get(index++);
  }

  /** The place after the row that was last returned. */
  Bookmark bookmark() {
    return new Bookmark(filesDone, nextPosition);
  }

  /** The size of the files that are done, and the share of the current one by its rows. */
  long bytesDone() {
    OpenFile current = open.peekFirst();
    if (current == null || current.read.file().recordCount() <= 0) {
      return bytesDone;
    }
    ContentFile file = current.read.file();
    return bytesDone
        + (long) (file.sizeBytes() * Math.min(1.0, (double) nextPosition / file.recordCount()));
  }

  @Override
  public void close() {
    open.forEach(OpenFile::close);
  }

  private void finished(ContentFile file) {
    filesDone++;
    bytesDone += file.sizeBytes();
  }

  private void openMore() {
    long smallBytes = budget.bufferBytes() / MAX_FILES_AHEAD;
    while (nextRead != null
        && (open.isEmpty()
            || (open.size() <= MAX_FILES_AHEAD && nextRead.file().sizeBytes() <= smallBytes))) {
      boolean isFirst = open.isEmpty();
      open.add(
          new OpenFile(
              nextRead,
              isFirst ? nextPosition : 0,
              isFirst ? budget : budget.withFewerKeys(MAX_FILES_AHEAD)));
      nextRead = reads.get();
    }
  }

  private final class OpenFile {
    private final FileReads.Read read;
    private final WorkBudget own;
    private Prefetch<Batch> ahead;
    private RowSelection selection = RowSelection.ALL;
    private @Nullable DataRows rows;
    private int position;
    private boolean isClosed;

    OpenFile(FileReads.Read read, int firstPosition, WorkBudget own) {
      this.read = read;
      this.own = own;
      this.position = firstPosition;
      this.ahead = prefetch();
    }

    Batch take() {
      Batch taken = ahead.get();
      if (!taken.isLast()) {
        ahead = prefetch();
      }
      return taken;
    }

    void close() {
      ahead.cancel();
      release();
    }

    private Prefetch<Batch> prefetch() {
      return Prefetch.start(helpers, () -> side.side().reading(this::decode), unused -> {});
    }

    private synchronized Batch decode() {
      if (isClosed) {
        return Batch.EMPTY;
      } else if (rows == null) {
        selection = select();
        rows = side.open(read.file(), type, own);
      }
      List<byte[]> decoded = new ArrayList<>();
      int[] positions = new int[BATCH_ROWS];
      for (long bytes = 0; decoded.size() < BATCH_ROWS && bytes < own.batchBytes(); position++) {
        position = selection.next(position);
        byte[] row = position < 0 ? null : rows.rowAt(position);
        if (row == null) {
          release();
          return new Batch(decoded, positions, /* isLast= */ true);
        }
        positions[decoded.size()] = position;
        decoded.add(row);
        bytes += row.length;
      }
      return new Batch(decoded, positions, /* isLast= */ false);
    }

    private RowSelection select() {
      ContentFile file = read.file();
      return read.positions() != null
          ? RowSelection.only(read.positions())
          : RowSelection.allBut(side.hidden(file, side.deletesOf(file), null, own));
    }

    private synchronized void release() {
      isClosed = true;
      if (rows != null) {
        rows.close();
        rows = null;
      }
    }
  }
}
