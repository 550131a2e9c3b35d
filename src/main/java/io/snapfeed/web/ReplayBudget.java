package io.snapfeed.web;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import io.snapfeed.memory.MemoryPool;
import java.time.Duration;

/**
 * Ends a replay that would take too much of the service's heap or time. It watches the records as
 * they are decoded, which is before their files are kept, and claims memory for them until it is
 * closed.
 */
final class ReplayBudget implements RecordDecoder, AutoCloseable {
  private static final Duration TIME_LIMIT = Duration.ofMinutes(1);
  private static final String REMEDY =
      " Use `snapfeed replay` or `snapfeed diff`, which have no such limit.";

  /** A request may hold two states. */
  private static final int FILE_BYTES = 2 * 170;

  private final RecordDecoder decoder;
  private final long maxFiles;
  private final MemoryPool.Account account;
  private final MemoryPool.Claim claim;
  private final long deadline = System.nanoTime() + TIME_LIMIT.toNanos();
  private long addedByEvent;

  /** For one request. */
  ReplayBudget(RecordDecoder decoder, long maxFiles, MemoryPool memory) {
    this.decoder = decoder;
    this.maxFiles = maxFiles;
    this.account = memory.open();
    this.claim = account.claim(0);
  }

  @Override
  public FeedRecord decode(byte[] value) {
    FeedRecord record = decoder.decode(value);
    count(record);
    return record;
  }

  @Override
  public void close() {
    account.close();
  }

  private synchronized void count(FeedRecord record) {
    addedByEvent = (record.part().first() ? 0 : addedByEvent) + record.files().added().size();
    Totals totals = requireNonNullElse(record.tally(), Tally.NONE).totals();
    long files = Math.max(addedByEvent, totals == null ? 0 : totals.files());
    String prefix = "Cannot replay " + record.table() + " here: ";
    if (files > maxFiles) {
      throw new ActionRequiredException(
          String.format(
              "%snear that point it has more than %s files, the most that console.max-files"
                  + " allows.%s",
              prefix, maxFiles, REMEDY));
    } else if (System.nanoTime() - deadline > 0) {
      throw new ActionRequiredException(
          prefix + "it takes longer than " + TIME_LIMIT.toSeconds() + " s." + REMEDY);
    }
    try {
      // Whoever has raised console.max-files beyond this has decided that it fits.
      claim.growTo(Math.min(account.pool().heapBytes() / 2, FILE_BYTES * files));
    } catch (MemoryPool.BusyException e) {
      throw new RetryLaterException(prefix + "other work fills the heap. Try again shortly.", e);
    }
  }
}
