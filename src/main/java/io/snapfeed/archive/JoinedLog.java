package io.snapfeed.archive;

import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableLog;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A table's older records from one log, continued by the newer ones from another. */
record JoinedLog(TableLog older, TableLog newer, long lastOlderSequence) implements TableLog {
  @Override
  public String table() {
    return older.table();
  }

  @Override
  public List<Landmark> landmarks() {
    return Stream.concat(older.landmarks().stream(), newer.landmarks().stream())
        .distinct()
        .toList();
  }

  @Override
  public void read(long fromSequence, Predicate<StoredRecord> reader) {
    AtomicBoolean wantsMore = new AtomicBoolean(true);
    if (fromSequence <= lastOlderSequence) {
      older.read(
          fromSequence,
          record -> {
            wantsMore.set(reader.test(record));
            return wantsMore.get();
          });
    }
    if (wantsMore.get()) {
      newer.read(Math.max(fromSequence, lastOlderSequence + 1), reader);
    }
  }
}
