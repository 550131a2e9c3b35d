package io.snapfeed.replay.source;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainLink;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.Executor;
import java.util.concurrent.ForkJoinPool;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/**
 * One pass over stored records. It decodes large ones a little ahead on other cores, and hands all
 * on in order.
 */
final class ParallelDecoder {
  /** Smaller records decode faster than another thread wakes up. */
  private static final int LARGE_BYTES = 32 << 10;

  private static final int MAX_QUEUED = 8;

  private record DecodeTask(StoredRecord stored, Prefetch<FeedRecord> decoded) {}

  private final RecordDecoder decoder;
  private final LongPredicate wanted;
  private final Predicate<FeedRecord> reader;
  private final Deque<DecodeTask> queue = new ArrayDeque<>();
  private long previous;
  private boolean stopped;

  ParallelDecoder(RecordDecoder decoder, LongPredicate wanted, Predicate<FeedRecord> reader) {
    this.decoder = decoder;
    this.wanted = wanted;
    this.reader = reader;
  }

  void read(TableLog log, long from) {
    log.read(
        from,
        stored -> {
          boolean large = stored.value().length >= LARGE_BYTES && wanted.test(stored.sequence());
          Executor others = large ? ForkJoinPool.commonPool() : leftToThisThread -> {};
          queue.add(
              new DecodeTask(
                  stored,
                  Prefetch.start(others, () -> decoder.decode(stored.value()), unread -> {})));
          return deliverAllBut(large ? MAX_QUEUED : 0);
        });
    deliverAllBut(0);
  }

  private boolean deliverAllBut(int kept) {
    while (!stopped && queue.size() > kept) {
      stopped = !deliver(queue.remove());
    }
    return !stopped;
  }

  private boolean deliver(DecodeTask task) {
    StoredRecord stored = task.stored();
    FeedRecord record =
        stored.sequence() == 0 || wanted.test(stored.sequence()) ? decoded(task) : null;
    long sequence = record == null ? stored.sequence() : record.sequence();
    if (previous != 0 && ChainLink.ofSequences(previous, sequence) != ChainLink.INTACT) {
      throw new CorruptLogException(
          "Cannot read the log of %s: record %d is followed by record %d, at %s. Run `snapfeed verify`."
              .formatted(stored.table(), previous, sequence, stored.place()));
    }
    previous = sequence;
    return record == null || !wanted.test(sequence) || reader.test(record);
  }

  private FeedRecord decoded(DecodeTask task) {
    // While another thread is at this record, this one takes on those behind it.
    task.decoded().help();
    for (Iterator<DecodeTask> later = queue.iterator();
        !task.decoded().isDone() && later.hasNext(); ) {
      later.next().decoded().help();
    }
    try {
      return task.decoded().get();
    } catch (CorruptLogException e) {
      throw new CorruptLogException(
          "Cannot read the log of %s at %s. %s Run `snapfeed verify`."
              .formatted(task.stored().table(), task.stored().place(), e.getMessage()),
          e);
    }
  }
}
