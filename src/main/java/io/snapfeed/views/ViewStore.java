package io.snapfeed.views;

import io.snapfeed.codec.Json;
import io.snapfeed.error.RetryLaterException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiPredicate;
import java.util.function.Function;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * This instance's copy of the views of all tables, for any thread to read. While the views do not
 * run, every read fails with a {@link RetryLaterException} that says why.
 */
public final class ViewStore {
  /** One page reads no more than this, however few entries its filter takes. */
  private static final long SCAN_BUDGET_BYTES = 32L << 20;

  private final Map<String, TableSummary> summaries = new ConcurrentHashMap<>();
  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private volatile @Nullable Stores stores;
  private volatile String whyDetached;

  private record Stores(
      ReadOnlyKeyValueStore<String, byte[]> tables,
      ReadOnlyKeyValueStore<String, byte[]> history) {}

  /** Is told of events as they arrive. It runs on the views' thread, and must not block. */
  public interface Listener {
    /** The event that ends at this sequence can be read now. */
    void arrived(String table, long sequence);

    /** The views stopped, so events may be missed from here on. */
    void interrupted();
  }

  /** A store that answers nothing yet, for this reason. */
  public ViewStore(String why) {
    this.whyDetached = why;
  }

  public Optional<String> whyUnavailable() {
    return stores == null ? Optional.of(whyDetached) : Optional.empty();
  }

  /** Every table by name; empty, rather than a failure, while the views do not run. */
  public Map<String, TableSummary> summaries() {
    return stores == null ? Map.of() : Collections.unmodifiableMap(summaries);
  }

  public Optional<TableRecord> state(String table) {
    return read(open -> Optional.ofNullable(open.tables().get(table)).map(ViewStore::state));
  }

  public Optional<KnownSnapshot> snapshot(String table, long snapshotId) {
    return read(
        open ->
            Optional.ofNullable(open.history().get(new StoreKeys(table).snapshot(snapshotId)))
                .map(
                    json ->
                        Json.read(
                            json, KnownSnapshot.class, "A snapshot in the views of " + table)));
  }

  /** The event that has a part with this sequence. */
  public Optional<HistoryEntry> entry(String table, long sequence) {
    StoreKeys keys = new StoreKeys(table);
    return read(
        open -> {
          try (var entries =
              open.history().range(keys.entry(sequence), keys.entry(Long.MAX_VALUE))) {
            return entries.hasNext()
                ? Optional.of(entry(entries.next().value))
                    .filter(entry -> entry.commit().firstSequence() <= sequence)
                : Optional.empty();
          }
        });
  }

  /**
   * Offers a table's entries between two sequences, both excluded and newest first, until the
   * visitor declines one or the budget of one page is spent.
   *
   * @param visitor takes an entry and its size in bytes
   * @return the {@code before} that continues the scan; empty if it reached the end
   */
  public OptionalLong scan(
      String table, long after, long before, BiPredicate<HistoryEntry, Integer> visitor) {
    if (before - 1 <= after) {
      return OptionalLong.empty();
    }
    StoreKeys keys = new StoreKeys(table);
    return read(
        open -> {
          try (var entries =
              open.history().reverseRange(keys.entry(after + 1), keys.entry(before - 1))) {
            for (long spent = 0; entries.hasNext(); ) {
              byte[] json = entries.next().value;
              HistoryEntry entry = entry(json);
              spent += json.length;
              if (spent > SCAN_BUDGET_BYTES || !visitor.test(entry, json.length)) {
                return OptionalLong.of(entry.commit().sequence() + 1);
              }
            }
            return OptionalLong.empty();
          }
        });
  }

  public synchronized void addListener(Listener listener) {
    read(open -> listeners.add(listener));
  }

  public void removeListener(Listener listener) {
    listeners.remove(listener);
  }

  void attach(KafkaStreams streams) {
    Stores open =
        new Stores(store(streams, ViewTopology.TABLES), store(streams, ViewTopology.HISTORY));
    try (var tables = open.tables().all()) {
      tables.forEachRemaining(table -> tableArrived(table.key, table.value));
    }
    stores = open;
  }

  synchronized void detach(String why) {
    whyDetached = why;
    stores = null;
    summaries.clear();
    listeners.forEach(Listener::interrupted);
  }

  void tableArrived(String table, byte[] json) {
    summaries.merge(
        table,
        TableSummary.of(state(json)),
        (kept, arrived) -> arrived.sequence() >= kept.sequence() ? arrived : kept);
  }

  void historyArrived(String key) {
    if (!listeners.isEmpty()) {
      StoreKeys keys = StoreKeys.of(key);
      keys.sequenceOf(key)
          .ifPresent(
              sequence -> listeners.forEach(listener -> listener.arrived(keys.table(), sequence)));
    }
  }

  private <T> T read(Function<Stores, T> query) {
    Stores open = stores;
    if (open == null) {
      throw new RetryLaterException(whyDetached);
    }
    try {
      return query.apply(open);
    } catch (InvalidStateStoreException e) {
      throw new RetryLaterException("The views are restarting. Try again shortly.", e);
    }
  }

  private static ReadOnlyKeyValueStore<String, byte[]> store(KafkaStreams streams, String name) {
    return streams.store(
        StoreQueryParameters.fromNameAndType(
            name, QueryableStoreTypes.<String, byte[]>keyValueStore()));
  }

  private static TableRecord state(byte[] json) {
    return Json.read(json, TableRecord.class, "A record of the tables topic");
  }

  private static HistoryEntry entry(byte[] json) {
    return Json.read(json, HistoryEntry.class, "A record of the views' history");
  }
}
