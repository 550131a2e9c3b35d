package io.snapfeed.kafka.publish;

import io.snapfeed.codec.Json;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.history.Cursor;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.shards.OwnedShard;
import io.snapfeed.kafka.topics.HeaderStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a shard's cursors, or rebuilds them from the events and stores them. */
record CursorLoader(KafkaAccess kafka, CursorRebuild rebuild) {
  /** Marks a shard whose cursors cover every event. Without it, a missing cursor proves nothing. */
  static final String COMPLETE_KEY = "complete";

  /** What a shard has stored. */
  record Loaded(Map<String, StoredCursor> cursors, EndedStates ended) {}

  Loaded load(OwnedShard shard) {
    Map<String, byte[]> state = shard.loadState(EndedStates::owns);
    if (!state.containsKey(COMPLETE_KEY)) {
      return storeRebuilt(shard, state.keySet());
    }
    EndedStates ended = new EndedStates();
    state.keySet().stream().filter(EndedStates::owns).forEach(ended::note);
    try {
      return new Loaded(CursorRecords.read(state), ended);
    } catch (CorruptLogException e) {
      throw new CorruptLogException(
          e.getMessage()
              + " Stop the feed, delete the topic "
              + kafka.topics().cursors()
              + " and start again: cursors are rebuilt from the events.",
          e);
    }
  }

  private Loaded storeRebuilt(OwnedShard shard, Set<String> staleKeys) {
    List<CursorRebuild.Rebuilt> rebuilt = rebuild.cursorsOf(shard.number());
    Loaded loaded = new Loaded(new HashMap<>(), new EndedStates());
    shard.commit(
        transaction -> {
          staleKeys.stream()
              .filter(key -> !key.startsWith(HeaderStore.KEY_PREFIX))
              .forEach(stale -> transaction.store(stale, null));
          for (CursorRebuild.Rebuilt table : rebuilt) {
            Cursor cursor = table.stored().cursor();
            loaded.cursors().put(cursor.table(), table.stored());
            loaded.ended().changes(cursor, table.ended()).forEach(transaction::store);
            CursorRecords.changes(null, table.stored()).forEach(transaction::store);
          }
          transaction.store(COMPLETE_KEY, Json.write(Map.of()));
        });
    return loaded;
  }
}
