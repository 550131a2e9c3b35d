package io.snapfeed.iceberg.data;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.value.RowField;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The heap for the dictionaries, pages and stripes of all open files. They grow with a file's
 * columns, which its size does not show. Safe for use by many threads.
 */
public final class DecoderMemory {
  /** A file that holds no more than this is never asked to make do with less. */
  private static final long NEGLIGIBLE_BYTES = 256 << 10;

  private final AtomicLong freeBytes;
  private final long largestColumn;
  private final Path scratch;

  /** The file should be read some columns at a time. */
  static final class TooWideException extends RetryLaterException {
    private TooWideException() {
      super("The file's columns do not fit the heap together.");
    }
  }

  /**
   * @param largestColumn the most that one column may take, even where that is not free
   * @param scratch for the columns that wait for the others
   */
  public DecoderMemory(long bytes, long largestColumn, Path scratch) {
    this.freeBytes = new AtomicLong(bytes);
    this.largestColumn = largestColumn;
    this.scratch = scratch;
  }

  Path scratch() {
    return scratch;
  }

  Share shareFor(String location, RowField type) {
    return new Share(location, type);
  }

  /** What one open file holds, until it is closed. For one thread at a time. */
  final class Share implements AutoCloseable {
    private final String location;
    private final RowField type;
    private long held;

    private Share(String location, RowField type) {
      this.location = location;
      this.type = type;
    }

    /** Must be called before the bytes are allocated. It never waits. */
    void take(long bytes) {
      held += bytes;
      boolean isOverdrawn = freeBytes.addAndGet(-bytes) < 0 && held > NEGLIGIBLE_BYTES;
      if (type.children().size() > 1 && (isOverdrawn || held > largestColumn)) {
        throw new TooWideException();
      } else if (held > largestColumn) {
        throw new ActionRequiredException(
            "Cannot read %s: decoding its column %s takes %d MiB, and this heap allows %d MiB. Raise -Xmx in JAVA_OPTS, or name the column in rows.columns.exclude."
                .formatted(location, type.child(0).name(), held >> 20, largestColumn >> 20));
      }
    }

    long heldBytes() {
      return held;
    }

    void giveBack(long bytes) {
      held -= bytes;
      freeBytes.addAndGet(bytes);
    }

    @Override
    public void close() {
      giveBack(held);
    }
  }
}
