package io.snapfeed.replay.source;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.FeedRecord;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** Decodes a table's records, and refuses to pass over a hole or a repeat. */
public record LogReader(TableLog log, RecordDecoder decoder) {

  public String table() {
    return log.table();
  }

  public List<Landmark> landmarks() {
    return log.landmarks();
  }

  /**
   * Hands over the wanted records from a sequence on, while the reader returns true. The others are
   * not decoded.
   */
  public void records(long from, LongPredicate wanted, Predicate<FeedRecord> reader) {
    new ParallelDecoder(decoder, sequence -> sequence >= from && wanted.test(sequence), reader)
        .read(log, from);
  }

  /**
   * Hands over the whole events from a sequence on.
   *
   * @param proceed sees every record first, and ends the read by returning false
   */
  public void events(long from, Predicate<FeedRecord> proceed, Consumer<LoggedEvent> reader) {
    EventJoiner joiner = new EventJoiner();
    records(
        from,
        sequence -> true,
        record -> {
          if (!proceed.test(record)) {
            return false;
          }
          long first = record.sequence() - record.part().number();
          joiner
              .add(record)
              .ifPresent(event -> reader.accept(new LoggedEvent(first, record.sequence(), event)));
          return true;
        });
  }
}
