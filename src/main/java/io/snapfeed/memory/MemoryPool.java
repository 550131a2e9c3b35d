package io.snapfeed.memory;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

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
 * must not call it again, so there is no deadlock. When none is left to wait for, or only one that
 * takes long, the work goes ahead if that fills no more than seven eighths of the heap.
 *
 * <p>Work of up to a hundredth of the pool never waits, and is refused only if it is optional. So
 * large work does not hold up small work. Safe for use by many threads.
 */
public final class MemoryPool {
  /** Claims are counted in steps, to keep threads off the lock. */
  private static final int STEP_BYTES = 64 << 10;

  /** A single reservation is not waited for beyond this age, since its storage may hang. */
  private final Duration patience;

  private final long heapBytes;
  private final long smallBytes;
  private final Deque<Account> waiting = new ArrayDeque<>();
  private final Map<Account, Long> admittedAtNanos = new HashMap<>();
  private long usedBytes;

  /** The work would fit, if it were not for other work. */
  public final class BusyException extends RetryLaterException {
    private BusyException(String message) {
      super(message);
    }

    /** Asked after the work has given everything back, it tells whether waiting can help. */
    public boolean isPoolInUse() {
      return maxBytes() - freeBytes() > smallBytes;
    }
  }

  /** Takes the size of the whole heap. */
  public MemoryPool(long heapBytes) {
    this(heapBytes, Duration.ofSeconds(5));
  }

  MemoryPool(long heapBytes, Duration patience) {
    this.patience = patience;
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
    return new Account(maxBytes());
  }

  /** For brief work whose caller may have filled the pool itself. It may fill seven eighths. */
  public Account openNested() {
    return new Account(ceilingBytes());
  }

  /**
   * Waits for this many bytes, or for {@link #maxBytes} if that is less. The account's claims are
   * served from them first. Not for threads that all tables share.
   *
   * @throws RetryLaterException if waiting cannot make room, or the thread is interrupted
   */
  public synchronized Account reserve(long wanted) {
    long bytes = Math.min(wanted, maxBytes());
    Account account = open();
    if (bytes > smallBytes) {
      awaitTurn(account, bytes);
      if (usedBytes + bytes > ceilingBytes()) {
        throw busy();
      }
      admittedAtNanos.put(account, System.nanoTime());
    }
    account.count(bytes, 0);
    return account;
  }

  /** Empty unless the bytes are free now and nobody waits. */
  public synchronized Optional<Account> tryReserve(long bytes) {
    if (!waiting.isEmpty() || !hasRoomFor(bytes)) {
      return Optional.empty();
    }
    Account account = open();
    account.count(bytes, 0);
    return Optional.of(account);
  }

  private void awaitTurn(Account account, long bytes) {
    waiting.add(account);
    try {
      while (waiting.peek() != account || !(hasRoomFor(bytes) || isWaitingUseless(bytes))) {
        wait(1000);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new RetryLaterException("Stopped while waiting for memory.", e);
    } finally {
      waiting.remove(account);
      notifyAll();
    }
  }

  private boolean isWaitingUseless(long bytes) {
    return admittedAtNanos.isEmpty()
        || (admittedAtNanos.size() == 1
            && System.nanoTime() - Collections.min(admittedAtNanos.values()) > patience.toNanos()
            && usedBytes + bytes <= ceilingBytes());
  }

  private long ceilingBytes() {
    return heapBytes / 8 * 7;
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
    private final long poolLimit;
    private long reserved;
    private long claimed;
    private boolean isClosed;

    private Account(long poolLimit) {
      this.poolLimit = poolLimit;
    }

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
        admittedAtNanos.remove(this);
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
        } else if (total > smallBytes && growth > Math.max(0, poolLimit - usedBytes)) {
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
