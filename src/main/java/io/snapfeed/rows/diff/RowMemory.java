package io.snapfeed.rows.diff;

import io.snapfeed.memory.MemoryPool;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;

/**
 * Shares the heap among differences. A small one never waits. Only a few large ones run at once, in
 * memory that the pool can spare, so neither kind takes what the file feed waits for. Safe for use
 * by many threads.
 */
public final class RowMemory {
  /** A difference that reads more of data files than this is large. */
  private static final long SMALL_READ_BYTES = 8 << 20;

  private static final long MAX_SMALL_BYTES = 16 << 20;
  private static final long MAX_LARGE_BYTES = 256 << 20;
  private static final Duration REFUSAL_REMEMBERED = Duration.ofSeconds(1);

  private final MemoryPool pool;
  private final long smallBytes;
  private final long largeBytes;
  private final long decoderBytes;
  private final Semaphore turns;
  private volatile long refusedAtNanos = System.nanoTime() - REFUSAL_REMEMBERED.toNanos();

  /** Memory for one difference, until it is closed. */
  public record Lease(WorkBudget budget, boolean isLarge, Runnable release)
      implements AutoCloseable {
    @Override
    public void close() {
      release.run();
    }
  }

  /**
   * The budget is for all differences together. A third of it is for decoding files, and the rest
   * for two large ones or more.
   */
  public RowMemory(MemoryPool pool, long budgetBytes) {
    this.pool = pool;
    this.smallBytes = Math.min(MAX_SMALL_BYTES, budgetBytes / 32);
    this.largeBytes = Math.min(MAX_LARGE_BYTES, budgetBytes / 3);
    this.decoderBytes = budgetBytes / 3;
    int cores = Runtime.getRuntime().availableProcessors();
    this.turns =
        new Semaphore(
            (int) Math.max(2, Math.min(cores, (budgetBytes - decoderBytes) / largeBytes)));
  }

  /** Memory to read so many bytes of data files. Empty if a large read must wait for its turn. */
  public Optional<Lease> lease(long readBytes) {
    if (readBytes <= SMALL_READ_BYTES) {
      MemoryPool.Account account = pool.tryReserve(smallBytes).orElseGet(pool::open);
      return Optional.of(new Lease(smallBudget(), false, account::close));
    }
    if (turns.tryAcquire()) {
      Optional<MemoryPool.Account> account = pool.tryReserve(largeBytes);
      if (account.isPresent()) {
        Runnable release =
            () -> {
              account.get().close();
              turns.release();
            };
        return Optional.of(new Lease(WorkBudget.of(largeBytes), true, release));
      }
      turns.release();
    }
    refusedAtNanos = System.nanoTime();
    return Optional.empty();
  }

  /** Whether a large read has just been told to wait. */
  public boolean isWanted() {
    return System.nanoTime() - refusedAtNanos < REFUSAL_REMEMBERED.toNanos();
  }

  MemoryPool pool() {
    return pool;
  }

  WorkBudget smallBudget() {
    return WorkBudget.of(smallBytes);
  }

  long decoderBytes() {
    return decoderBytes;
  }
}
