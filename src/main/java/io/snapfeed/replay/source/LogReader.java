package io.snapfeed.replay.source;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FormerName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.function.Predicate;

/** Decodes a table's records, and hands over none whose chain it has not checked. */
public final class LogReader {
  /** The bound of a read that goes to the end of the log. */
  public static final long END = Long.MAX_VALUE;

  private final LogSource source;
  private final TableLog log;
  private final RecordDecoder decoder;
  private final Damage damage;
  private final Map<String, LogReader> opened;

  public LogReader(LogSource source, String table, RecordDecoder decoder, Damage damage) {
    this(source, table, decoder, damage, new HashMap<>());
  }

  private LogReader(
      LogSource source,
      String table,
      RecordDecoder decoder,
      Damage damage,
      Map<String, LogReader> opened) {
    this.source = source;
    this.log = source.log(table);
    this.decoder = decoder;
    this.damage = damage;
    this.opened = opened;
    opened.put(table, this);
  }

  /** The reader of any name's log from the same source. Each log is opened once. */
  public LogReader of(String table) {
    LogReader known = opened.get(table);
    return known != null ? known : new LogReader(source, table, decoder, damage, opened);
  }

  public String table() {
    return log.table();
  }

  public List<Landmark> landmarks() {
    return log.landmarks();
  }

  public List<String> namesNear() {
    return source.namesNear(table());
  }

  public Damage damage() {
    return damage;
  }

  /**
   * Hands over the wanted records from a sequence on, while the reader returns true. Most others
   * are not decoded, and missing ones are passed over.
   */
  public void records(long from, LongPredicate wanted, Predicate<FeedRecord> reader) {
    new CheckedRead(log, damage, from, END, wanted, reader, lost -> {}).run(decoder);
  }

  /**
   * Hands over the whole events from a sequence on, and a stand-in wherever records are missing: at
   * the start, in the middle, or at the end that a witness knows.
   *
   * @param until a sequence before which the log is known to have had all records, or {@link #END}
   * @param proceed sees every record first, and ends the read by returning false
   */
  public void events(
      long from, long until, Predicate<FeedRecord> proceed, Consumer<LoggedEvent> reader) {
    Joining joining = new Joining(proceed, reader);
    OptionalLong last =
        new CheckedRead(log, damage, from, until, sequence -> true, joining::add, joining::lose)
            .run(decoder);
    long end =
        until != END
            ? until - 1
            : log.witnesses().stream().mapToLong(Witness::sequence).max().orElse(0);
    if (last.isPresent() && last.getAsLong() < end) {
      joining.lose(new LostRecords(table(), last.getAsLong() + 1, end));
    }
  }

  /** Joins records into events, and leaves out what remains of an event that lost a part. */
  private final class Joining {
    private final Predicate<FeedRecord> proceed;
    private final Consumer<LoggedEvent> reader;
    private final EventJoiner joiner = new EventJoiner();
    private final FileCounter counter = new FileCounter();
    private boolean begun;

    Joining(Predicate<FeedRecord> proceed, Consumer<LoggedEvent> reader) {
      this.proceed = proceed;
      this.reader = reader;
    }

    boolean add(FeedRecord record) {
      begun |= record.part().first();
      if (!begun) {
        return true;
      } else if (!proceed.test(record)) {
        return false;
      }
      long first = record.sequence() - record.part().number();
      counter.add(record);
      joiner
          .add(record)
          .map(event -> new LoggedEvent(table(), first, record.sequence(), counter.marked(event)))
          .map(this::withoutHiddenName)
          .ifPresent(reader);
      return true;
    }

    private LoggedEvent withoutHiddenName(LoggedEvent event) {
      FormerName former = event.details().renamedFrom();
      return former == null || source.shows(former.table())
          ? event
          : event.keeping(event.details().withRenamedFrom(null));
    }

    void lose(LostRecords lost) {
      begun = false;
      reader.accept(LoggedEvent.inPlaceOf(lost));
    }
  }
}
