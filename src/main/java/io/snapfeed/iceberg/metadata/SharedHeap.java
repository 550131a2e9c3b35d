package io.snapfeed.iceberg.metadata;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Counts the heap that all tables' metadata takes at one time. Long histories that each fit may not
 * fit together, and then some must try again later. Nobody waits, so nobody can block the others,
 * and a table that takes little is never refused. Safe for use by many threads.
 */
public final class SharedHeap {
  /** An account is small up to this fraction of the whole. */
  private static final int SMALL_SHARE = 100;

  /** Claims are added up in steps, to keep threads off one counter. */
  private static final int STEP_BYTES = 64 << 10;

  private final long maxBytes;
  private final AtomicLong claimed = new AtomicLong();

  SharedHeap(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  public long maxBytes() {
    return maxBytes;
  }

  public Account open() {
    return new Account();
  }

  /** The table would fit, if it were not for others that are being read. */
  public static final class BusyException extends RetryLaterException {
    private BusyException(String message) {
      super(message);
    }
  }

  /** One table's claims. Closing it ends them all, and any that are made later count nothing. */
  public final class Account implements AutoCloseable {
    private long total;
    private boolean isClosed;

    private Account() {}

    /**
     * Claims bytes until the result is closed.
     *
     * @throws BusyException if they do not fit now
     * @throws ActionRequiredException if they never would
     */
    public Claim claim(long bytes) {
      Claim claim = new Claim();
      claim.growTo(bytes);
      return claim;
    }

    @Override
    public synchronized void close() {
      add(-total);
      isClosed = true;
    }

    /** Returns whether all is still within the limit. */
    private boolean add(long bytes) {
      if (isClosed) {
        return true;
      }
      total += bytes;
      return claimed.addAndGet(bytes) <= maxBytes || total <= maxBytes / SMALL_SHARE;
    }

    /** A part of the account, used by one thread at a time. */
    public final class Claim implements AutoCloseable {
      private long own;

      private Claim() {}

      /** If that is too much, gives up the whole claim and throws. */
      void growTo(long bytes) {
        if (bytes - own < STEP_BYTES) {
          return;
        }
        synchronized (Account.this) {
          boolean fits = add(bytes - own);
          own = bytes;
          if (!fits) {
            boolean fitsAlone = total <= maxBytes;
            close();
            throw refusal(fitsAlone);
          }
        }
      }

      @Override
      public void close() {
        synchronized (Account.this) {
          add(-own);
          own = 0;
        }
      }
    }
  }

  private RuntimeException refusal(boolean fitsAlone) {
    String share = "the " + (maxBytes >> 20) + " MiB that this heap has for metadata. ";
    return fitsAlone
        ? new BusyException(
            "Its history waits for other tables to leave room in "
                + share
                + "If that lasts, raise -Xmx in JAVA_OPTS or expire snapshots.")
        : new ActionRequiredException(
            "Its history does not fit into "
                + share
                + "Raise -Xmx in JAVA_OPTS, or expire snapshots.");
  }
}
