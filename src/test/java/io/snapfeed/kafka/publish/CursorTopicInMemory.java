package io.snapfeed.kafka.publish;

import io.snapfeed.history.Cursor;
import java.util.HashMap;
import java.util.Map;

/**
 * Keeps cursors as the compacted topic does, as bytes under keys, for tests that run without a
 * broker.
 */
public final class CursorTopicInMemory {
  private final Map<String, byte[]> records = new HashMap<>();
  private StoredCursor last;

  public void store(Cursor cursor) {
    StoredCursor next = new StoredCursor(cursor, 0);
    CursorRecords.changes(last, next)
        .forEach((key, value) -> records.compute(key, (same, earlier) -> value));
    last = next;
  }

  public Cursor load(String table) {
    last = CursorRecords.read(records).get(table);
    return last == null ? Cursor.fresh(table) : last.cursor();
  }
}
