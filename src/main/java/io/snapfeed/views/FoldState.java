package io.snapfeed.views;

import io.snapfeed.codec.Json;
import io.snapfeed.event.TableSchema;
import io.snapfeed.kafka.KafkaAccess;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.kafka.streams.state.KeyValueStore;
import org.jspecify.annotations.Nullable;

/**
 * What the fold remembers about one table. It commits together with the fold's output.
 *
 * @param share takes the keys and values that the console needs too
 */
record FoldState(
    KeyValueStore<String, byte[]> store, StoreKeys keys, BiConsumer<String, byte[]> share) {
  /** Half of what a topic takes, which leaves room for the key and the framing. */
  static final int MAX_VALUE_BYTES = KafkaAccess.MAX_RECORD_BYTES / 2;

  TableRecord state() {
    return read(keys.state(), TableRecord.class).orElseGet(() -> TableRecord.unseen(keys.table()));
  }

  /** Returns the state as it is stored. */
  byte[] put(TableRecord state) {
    byte[] json = Json.write(state);
    if (json.length > MAX_VALUE_BYTES) {
      json = Json.write(state.cut());
    }
    store.put(keys.state(), json);
    return json;
  }

  Optional<KnownSnapshot> snapshot(@Nullable Long id) {
    return id == null ? Optional.empty() : read(keys.snapshot(id), KnownSnapshot.class);
  }

  void put(KnownSnapshot snapshot) {
    String key = keys.snapshot(snapshot.snapshotId());
    byte[] json = Json.write(snapshot);
    store.put(key, json);
    share.accept(key, json);
  }

  Optional<TableSchema> schema(int id) {
    return read(keys.schema(id), TableSchema.class);
  }

  void put(TableSchema schema) {
    byte[] json = Json.write(schema);
    if (json.length <= MAX_VALUE_BYTES) {
      store.put(keys.schema(schema.schemaId()), json);
    }
  }

  private <T> Optional<T> read(String key, Class<T> type) {
    return Optional.ofNullable(store.get(key))
        .map(json -> Json.read(json, type, "The views' state of " + keys.table()));
  }
}
