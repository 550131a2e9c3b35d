package io.snapfeed.views;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.event.Event;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.streams.state.KeyValueStore;

/**
 * Joins the parts of a table's event through the store, so that an unfinished event survives a
 * restart. It keeps no files, and only the parts that carry details.
 */
record PendingParts(KeyValueStore<String, byte[]> store, StoreKeys keys) {
  private static final JsonCodec CODEC = new JsonCodec();

  /** An event, with the record that completed it and the offset of its first part. */
  record Joined(Event event, FeedRecord lastPart, long firstOffset) {}

  /** Takes the table's next record. An event whose first part it did not see yields nothing. */
  Optional<Joined> add(FeedRecord record, long offset) {
    if (!record.part().last()) {
      keep(record, offset);
      return Optional.empty();
    }
    EventJoiner joiner = new EventJoiner();
    long firstOffset = record.part().first() ? offset : takeEarlierParts(record, joiner);
    return joiner.add(record).map(event -> new Joined(event, record, firstOffset));
  }

  private void keep(FeedRecord record, long offset) {
    if (record.part().first()
        || record.overflow() != null
        || !record.details().snapshotIds().isEmpty()) {
      byte[] json =
          CODEC.encode(
              new FeedRecord(
                  record.table(),
                  record.sequence(),
                  record.previousHash(),
                  record.envelope(),
                  record.part(),
                  record.details(),
                  record.overflow(),
                  FileLists.EMPTY,
                  null));
      store.put(
          keys.part(record.part().number()),
          ByteBuffer.allocate(Long.BYTES + json.length).putLong(offset).put(json).array());
    }
  }

  /** Returns the first part's offset. Parts of an event that never ended are dropped. */
  private long takeEarlierParts(FeedRecord last, EventJoiner joiner) {
    long firstOffset = 0;
    List<String> taken = new ArrayList<>();
    try (var parts = store.range(keys.part(0), keys.part(Integer.MAX_VALUE))) {
      while (parts.hasNext()) {
        var stored = parts.next();
        taken.add(stored.key);
        FeedRecord part =
            CODEC.decode(Arrays.copyOfRange(stored.value, Long.BYTES, stored.value.length));
        if (firstSequence(part) == firstSequence(last)) {
          firstOffset = part.part().first() ? ByteBuffer.wrap(stored.value).getLong() : firstOffset;
          joiner.add(part);
        }
      }
    }
    taken.forEach(store::delete);
    return firstOffset;
  }

  private static long firstSequence(FeedRecord record) {
    return record.sequence() - record.part().number();
  }
}
