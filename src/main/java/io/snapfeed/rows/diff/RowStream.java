package io.snapfeed.rows.diff;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DataRows;
import io.snapfeed.iceberg.data.RowBatch;
import io.snapfeed.value.RowField;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One side's rows, in the order of its files. Other threads decode the next batches, and open the
 * next few files if those are small. For one thread.
 */
final class RowStream implements AutoCloseable {
  /** Whoever reads a stream tells of its progress after so many rows. */
  static final int ROWS_PER_REPORT = 4096;

  static final int MAX_FILES_AHEAD = 8;
  private static final RowBatch NO_BATCH = RowBatch.empty(/* isLast= */ false);

  private final SideReader side;
  private final RowField type;
  private final boolean isByColumn;
  private final Supplier<FileReads.@Nullable Read> reads;
  private final WorkBudget budget;
  private final Executor helpers;
  private final Deque<OpenFile> open = new ArrayDeque<>();
  private FileReads.@Nullable Read nextRead;
  private RowBatch batch = NO_BATCH;
  private int index;
  private long filesDone;
  private int nextPosition;
  private long bytesDone;

  /** By column is faster if most rows are to be {@link #skipEqual skipped}, and else slower. */
  RowStream(
      SideReader side,
      RowField type,
      boolean isByColumn,
      FileReads files,
      Bookmark from,
      WorkBudget budget,
      Executor helpers) {
    this.side = side;
    this.type = type;
    this.isByColumn = isByColumn;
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
      } else if (batch.isLast() && batch.rest() == null) {
        finished(open.removeFirst().file());
        nextPosition = 0;
        openMore();
      }
      index = 0;
      batch = NO_BATCH;
      if (open.isEmpty()) {
        return null;
      }
      batch = open.getFirst().take();
    }
    nextPosition = batch.positions()[index] + 1;
    return batch.rows().get(index++);
  }

  /**
   * Passes over some of the next rows that equal the other's next, in both, and returns how many.
   * The bookmarks move only with the next row.
   */
  int skipEqual(RowStream other) {
    int equal = batch.rows().countEqual(index, other.batch.rows(), other.index);
    index += equal;
    other.index += equal;
    return equal;
  }

  /** The place after the row that was last returned. */
  Bookmark bookmark() {
    return new Bookmark(filesDone, nextPosition);
  }

  /** The size of the files that are done, and the share of the current one by its rows. */
  long bytesDone() {
    OpenFile current = open.peekFirst();
    if (current == null || current.file().recordCount() <= 0) {
      return bytesDone;
    }
    ContentFile file = current.file();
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

  private DataRows open(FileReads.Read read, int first, WorkBudget own) {
    DataRows rows = side.open(read, first, type, own);
    return isByColumn ? rows.keepColumnsApart() : rows;
  }

  private void openMore() {
    long smallBytes = budget.bufferBytes() / MAX_FILES_AHEAD;
    while (nextRead != null
        && (open.isEmpty()
            || (open.size() <= MAX_FILES_AHEAD && nextRead.file().sizeBytes() <= smallBytes))) {
      boolean isFirst = open.isEmpty();
      FileReads.Read read = nextRead;
      int first = isFirst ? nextPosition : 0;
      WorkBudget own = isFirst ? budget : budget.withFewerKeys(MAX_FILES_AHEAD);
      open.add(new OpenFile(read.file(), side.side(), () -> open(read, first, own), own, helpers));
      nextRead = reads.get();
    }
  }
}
