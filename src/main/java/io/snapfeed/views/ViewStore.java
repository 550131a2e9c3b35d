package io.snapfeed.views;

import io.snapfeed.codec.Json;
import io.snapfeed.error.RetryLaterException;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * This instance's copy of the views of all tables, for any thread to read. While the views do not
 * run, every read fails with a {@link RetryLaterException} that says why.
 */
public final class ViewStore {
  /** Each table's present state, in outline. */
  private final Map<String, TableRecord> outlines = new ConcurrentHashMap<>();

  private final List<Listener> listeners = new CopyOnWriteArrayList<>();
  private final boolean enabled;

  /** Set as soon as the stores are open, which is before they may be shown. */
  private volatile @Nullable History followed;

  private volatile @Nullable Stores stores;
  private volatile @Nullable HistoryEntry lastArrival;
  private volatile String whyDetached;

  /** Whether the store answers. Views that have failed start again by themselves. */
  public enum State {
    RUNNING,
    STARTING,
    OFF;

    /** The name in the API. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private record Stores(ReadOnlyKeyValueStore<String, byte[]> tables, History history) {}

  /** Is told of events as they arrive. It runs on the views' thread, and must not block. */
  public interface Listener {
    /** The event that ends at this sequence can be read now. */
    void arrived(String table, long sequence);

    /** The views stopped, so events may be missed from here on. */
    void interrupted();
  }

  /** A store of an instance that runs no views, for this reason. */
  public ViewStore(String why) {
    this(why, /* enabled= */ false);
  }

  private ViewStore(String why, boolean enabled) {
    this.whyDetached = why;
    this.enabled = enabled;
  }

  static ViewStore starting() {
    return new ViewStore("The views are starting.", /* enabled= */ true);
  }

  public State availability() {
    return !enabled ? State.OFF : stores == null ? State.STARTING : State.RUNNING;
  }

  public Optional<String> whyUnavailable() {
    return stores == null ? Optional.of(whyDetached) : Optional.empty();
  }

  /**
   * Every table by name, without its metadata and its refs but main. Empty, rather than a failure,
   * while the views do not run.
   */
  public Map<String, TableRecord> summaries() {
    return stores == null ? Map.of() : Collections.unmodifiableMap(outlines);
  }

  /** The table at its last whole metadata version, which the tables topic may not have yet. */
  public Optional<TableRecord> state(String table) {
    Stores open = open();
    return History.whileOpen(
        () ->
            Optional.ofNullable(open.tables().get(table))
                .map(json -> TableProgress.latest(state(json), open.history())));
  }

  public History history() {
    return open().history();
  }

  public synchronized void addListener(Listener listener) {
    open();
    listeners.add(listener);
  }

  public void removeListener(Listener listener) {
    listeners.remove(listener);
  }

  /** Starts to answer, unless the check throws. It takes the history and every table's outline. */
  void attach(KafkaStreams streams, BiConsumer<History, Collection<TableRecord>> check) {
    ReadOnlyKeyValueStore<String, byte[]> tables = store(streams, ViewTopology.TABLES);
    History history = new History(store(streams, ViewTopology.HISTORY));
    followed = history;
    try (var all = tables.all()) {
      // Read again under the map's lock, since the table may be removed meanwhile.
      all.forEachRemaining(
          table -> outlines.compute(table.key, (name, kept) -> merge(kept, tables.get(name))));
    }
    check.accept(history, outlines.values());
    stores = new Stores(tables, history);
  }

  synchronized void detach(String why) {
    whyDetached = why;
    stores = null;
    followed = null;
    lastArrival = null;
    outlines.clear();
    listeners.forEach(Listener::interrupted);
  }

  /** The event that reached the history last, if any has since the stores were opened. */
  Optional<HistoryEntry> lastArrival() {
    return Optional.ofNullable(lastArrival);
  }

  void tableArrived(String table, byte @Nullable [] json) {
    if (followed != null) {
      outlines.compute(table, (name, kept) -> merge(kept, json));
    }
  }

  void historyArrived(String key, byte @Nullable [] value) {
    History history = followed;
    if (history == null || value == null) {
      return;
    }
    StoreKeys keys = StoreKeys.of(key);
    keys.sequenceOf(key)
        .ifPresent(
            sequence -> {
              HistoryEntry entry = History.decode(value, HistoryEntry.class);
              lastArrival = entry;
              if (entry.commit().endOfCommit()) {
                outlines.computeIfPresent(
                    keys.table(), (name, kept) -> TableProgress.latest(kept, history).outline());
              }
              listeners.forEach(listener -> listener.arrived(keys.table(), sequence));
            });
  }

  /** The outline after a record of the tables topic. The history may be ahead of that or behind. */
  private @Nullable TableRecord merge(@Nullable TableRecord kept, byte @Nullable [] json) {
    History history = followed;
    if (json == null || history == null) {
      return null;
    }
    TableRecord arrived = state(json).outline();
    return kept != null && kept.sequence() > arrived.sequence()
        ? kept
        : TableProgress.latest(arrived, history).outline();
  }

  private Stores open() {
    Stores open = stores;
    if (open == null) {
      throw new RetryLaterException(whyDetached);
    }
    return open;
  }

  private static ReadOnlyKeyValueStore<String, byte[]> store(KafkaStreams streams, String name) {
    return streams.store(
        StoreQueryParameters.fromNameAndType(
            name, QueryableStoreTypes.<String, byte[]>keyValueStore()));
  }

  private static TableRecord state(byte[] json) {
    return Json.read(json, TableRecord.class, "A record of the tables topic");
  }
}
