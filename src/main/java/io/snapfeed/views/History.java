package io.snapfeed.views;

import io.snapfeed.error.RetryLaterException;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;

/** Reads this instance's copy of the history topic, which holds the past of all tables. */
public final class History {
  /** One page reads no more than this, however few entries its filter takes. */
  private static final long SCAN_BUDGET_BYTES = 16L << 20;

  private static final long END = Long.MAX_VALUE;

  private final ReadOnlyKeyValueStore<String, byte[]> store;
  private final Predicate<String> shown;

  History(ReadOnlyKeyValueStore<String, byte[]> store) {
    this(store, table -> true);
  }

  private History(ReadOnlyKeyValueStore<String, byte[]> store, Predicate<String> shown) {
    this.store = store;
    this.shown = shown;
  }

  /**
   * The history under some names only. The others have none. A rename to one of them is a drop, and
   * {@link Renames} takes a rename from one for a discovery.
   */
  public History limitedTo(Predicate<String> names) {
    return new History(store, shown.and(names));
  }

  public Optional<KnownSnapshot> snapshot(String table, long snapshotId) {
    return get(new StoreKeys(table).snapshot(snapshotId), KnownSnapshot.class)
        .filter(found -> shows(table));
  }

  public Caveats caveats(String table) {
    return get(new StoreKeys(table).caveats(), Caveats.class)
        .filter(found -> shows(table))
        .orElse(Caveats.NONE);
  }

  /** The event that has a part with this sequence. */
  public Optional<HistoryEntry> entry(String table, long sequence) {
    return entryFrom(table, sequence)
        .filter(entry -> shows(table) && entry.commit().firstSequence() <= sequence);
  }

  /** The last rename away from this name whose drop lies between two sequences, both included. */
  public Optional<NextName> lastDeparture(String table, long from, long to) {
    StoreKeys keys = new StoreKeys(table);
    return first(() -> store.reverseRange(keys.departure(from), keys.departure(to)), NextName.class)
        .filter(next -> shows(table) && shows(next.table()));
  }

  /**
   * Offers a table's entries between two sequences, both excluded and newest first, until the
   * visitor declines one or the budget of one page is spent.
   *
   * @param visitor takes an entry and its stored size in bytes
   * @return the {@code before} that continues the scan; empty if it reached the end
   */
  public OptionalLong scan(
      String table, long after, long before, BiPredicate<HistoryEntry, Integer> visitor) {
    if (before - 1 <= after || !shows(table)) {
      return OptionalLong.empty();
    }
    StoreKeys keys = new StoreKeys(table);
    return whileOpen(
        () -> {
          try (var entries = store.reverseRange(keys.entry(after + 1), keys.entry(before - 1))) {
            for (long spent = 0; entries.hasNext(); ) {
              byte[] stored = entries.next().value;
              HistoryEntry entry = decode(stored, HistoryEntry.class);
              spent += stored.length;
              if (spent > SCAN_BUDGET_BYTES || !visitor.test(entry, stored.length)) {
                return OptionalLong.of(entry.commit().sequence() + 1);
              }
            }
            return OptionalLong.empty();
          }
        });
  }

  boolean shows(String table) {
    return shown.test(table);
  }

  /** Offers the entries after a sequence, oldest first, until the visitor declines one. */
  void forwards(String table, long after, Predicate<HistoryEntry> visitor) {
    StoreKeys keys = new StoreKeys(table);
    try (var entries = store.range(keys.entry(after + 1), keys.entry(END))) {
      for (boolean wanted = true; wanted && entries.hasNext(); ) {
        wanted = visitor.test(decode(entries.next().value, HistoryEntry.class));
      }
    }
  }

  /** The first event that ends at this sequence or later. */
  Optional<HistoryEntry> entryFrom(String table, long sequence) {
    StoreKeys keys = new StoreKeys(table);
    return first(() -> store.range(keys.entry(sequence), keys.entry(END)), HistoryEntry.class);
  }

  Optional<Origin> originAt(String table, long sequence) {
    StoreKeys keys = new StoreKeys(table);
    return first(() -> store.reverseRange(keys.origin(0), keys.origin(sequence)), Origin.class);
  }

  Optional<Origin> originAfter(String table, long sequence) {
    StoreKeys keys = new StoreKeys(table);
    return sequence == END
        ? Optional.empty()
        : first(() -> store.range(keys.origin(sequence + 1), keys.origin(END)), Origin.class);
  }

  /** Runs a query of the stores, which Kafka Streams may close at any time. */
  static <T> T whileOpen(Supplier<T> query) {
    try {
      return query.get();
    } catch (InvalidStateStoreException e) {
      throw new RetryLaterException("The views are restarting. Try again shortly.", e);
    }
  }

  private <T> Optional<T> get(String key, Class<T> type) {
    return whileOpen(() -> Optional.ofNullable(store.get(key)).map(value -> decode(value, type)));
  }

  private static <T> Optional<T> first(
      Supplier<KeyValueIterator<String, byte[]>> range, Class<T> type) {
    return whileOpen(
        () -> {
          try (var values = range.get()) {
            return values.hasNext()
                ? Optional.of(decode(values.next().value, type))
                : Optional.empty();
          }
        });
  }

  static <T> T decode(byte[] stored, Class<T> type) {
    return Shorthand.read(stored, type, "A record of the views' history");
  }
}
