package io.snapfeed.memory;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/**
 * Counts the heap that all work of one process takes. Work opens an account in one of three ways:
 *
 * <pre>
 * work             opens with   may fill the heap to   and otherwise
 * that grows       open         three quarters         fails with BusyException, to try again later
 * of a known size  reserve      a half                 waits for its turn
 * that is optional tryReserve   a half                 is left out
 * </pre>
 *
 * <p>Only {@link #reserve} waits, and only for the accounts that it gave out earlier. Their holders
 * must not call it again, so there is no deadlock. When none is left to wait for, the work goes
 * ahead alone if that fills no more than seven eighths of the heap, and otherwise tries again
 * later.
 *
 * <p>An account of up to a hundredth of the pool never waits and is never refused, so large work
 * does not hold up small work. Safe for use by many threads.
 */
public final class MemoryPool {
  /** Claims are counted in steps, to keep threads off the lock. */
  private static final int STEP_BYTES = 64 << 10;

  private final long heapBytes;
  private final long smallBytes;
  private final Deque<Account> waiting = new ArrayDeque<>();
  private final Set<Account> admitted = new HashSet<>();
  private long usedBytes;

  /** The work would fit, if it were not for other work. */
  public static final class BusyException extends RetryLaterException {
    private BusyException(String message) {
      super(message);
    }
  }

  /** Takes the size of the whole heap. */
  public MemoryPool(long heapBytes) {
    this.heapBytes = heapBytes;
    this.smallBytes = Math.max(STEP_BYTES, maxBytes() / 100);
  }

  public long heapBytes() {
    return heapBytes;
  }

  /** The most that one account may take. */
  public long maxBytes() {
    return heapBytes / 4 * 3;
  }

  /** What no account takes now. A cache keeps to a share of this, and so gives way. */
  public synchronized long freeBytes() {
    return Math.max(0, maxBytes() - usedBytes);
  }

  public Account open() {
    return new Account();
  }

  /**
   * Waits for this many bytes, or for {@link #maxBytes} if that is less. The account's claims are
   * served from them first. Not for threads that all tables share.
   *
   * @throws RetryLaterException if waiting cannot make room, or the thread is interrupted
   */
  public synchronized Account reserve(long wanted) {
    long bytes = Math.min(wanted, maxBytes());
    Account account = new Account();
    if (bytes > smallBytes) {
      awaitTurn(account, bytes);
      if (usedBytes + bytes > heapBytes / 8 * 7) {
        throw busy();
      }
      admitted.add(account);
    }
    account.count(bytes, 0);
    return account;
  }

  /** Empty unless the bytes are free now and nobody waits. */
  public synchronized Optional<Account> tryReserve(long bytes) {
    if (!waiting.isEmpty() || !hasRoomFor(bytes)) {
      return Optional.empty();
    }
    Account account = new Account();
    account.count(bytes, 0);
    return Optional.of(account);
  }

  private void awaitTurn(Account account, long bytes) {
    waiting.add(account);
    try {
      while (waiting.peek() != account || !(hasRoomFor(bytes) || admitted.isEmpty())) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RetryLaterException("Stopped while waiting for memory.", e);
    } finally {
      waiting.remove(account);
      notifyAll();
    }
  }

  private boolean hasRoomFor(long bytes) {
    return bytes <= heapBytes / 2 - usedBytes;
  }

  private BusyException busy() {
    return new BusyException(
        "Its history waits for other tables to leave room in "
            + describe()
            + ". If that lasts, raise -Xmx in JAVA_OPTS or expire snapshots.");
  }

  private String describe() {
    return "the " + (maxBytes() >> 20) + " MiB that this heap has for reading tables";
  }

  /** One piece of work's memory. Closing it ends its claims, and later ones count nothing. */
  public final class Account implements AutoCloseable {
    private long reserved;
    private long claimed;
    private boolean isClosed;

    private Account() {}

    public MemoryPool pool() {
      return MemoryPool.this;
    }

    /** A claim that fails as {@link Claim#growTo} does. */
    public Claim claim(long bytes) {
      Claim claim = new Claim(this);
      claim.growTo(bytes);
      return claim;
    }

    @Override
    public void close() {
      synchronized (MemoryPool.this) {
        admitted.remove(this);
        count(0, 0);
        isClosed = true;
      }
    }

    private void add(long bytes) {
      synchronized (MemoryPool.this) {
        if (isClosed) {
          return;
        }
        long total = claimed + bytes;
        long growth = total - Math.max(reserved, claimed);
        if (total > maxBytes()) {
          throw new ActionRequiredException(
              "Its history does not fit into %s. Raise -Xmx in JAVA_OPTS, or expire snapshots."
                  .formatted(describe()));
        } else if (total > smallBytes && growth > freeBytes()) {
          throw busy();
        }
        count(reserved, total);
      }
    }

    private void count(long newReserved, long newClaimed) {
      usedBytes += Math.max(newReserved, newClaimed) - Math.max(reserved, claimed);
      reserved = newReserved;
      claimed = newClaimed;
      MemoryPool.this.notifyAll();
    }
  }

  /** A part of an account, until it is closed. For one thread at a time. */
  public static final class Claim implements AutoCloseable {
    private final Account account;
    private long bytes;

    private Claim(Account account) {
      this.account = account;
    }

    /**
     * Never waits, and never shrinks.
     *
     * @throws BusyException if the bytes do not fit now
     * @throws ActionRequiredException if they never would
     */
    public void growTo(long total) {
      if (total - bytes >= STEP_BYTES) {
        account.add(total - bytes);
        bytes = total;
      }
    }

    @Override
    public void close() {
      account.add(-bytes);
      bytes = 0;
    }
  }
}
