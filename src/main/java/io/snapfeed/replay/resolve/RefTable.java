package io.snapfeed.replay.resolve;

import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A table's branches and tags, as its events move them. */
public final class RefTable {
  private final Map<String, RefState> refs = new TreeMap<>();

  /** The refs after these events. */
  static List<RefState> after(List<LoggedEvent> events) {
    RefTable table = new RefTable();
    events.forEach(event -> table.apply(event.event()));
    return table.all();
  }

  /** Whether the event says where every ref stands, so that any it leaves out is gone. */
  static boolean restatesAll(EventType type) {
    return type == EventType.TABLE_DISCOVERED
        || type == EventType.TABLE_BASELINE
        || type == EventType.TABLE_DROPPED;
  }

  public void apply(Event event) {
    if (event.aborted()) {
      return;
    }
    Envelope envelope = event.envelope();
    if (restatesAll(envelope.type())) {
      refs.clear();
      event.details().refs().forEach(ref -> refs.put(ref.name(), ref));
    }
    Ref ref = envelope.ref();
    Long snapshotId = envelope.snapshotId();
    if (ref != null && snapshotId == null) {
      refs.remove(ref.name());
    } else if (ref != null && snapshotId != null) {
      SnapshotInfo snapshot = event.details().snapshot();
      SnapshotPointer pointer =
          snapshot == null
              ? new SnapshotPointer(snapshotId, null, null, List.of())
              : snapshot.pointer();
      refs.put(ref.name(), RefState.of(ref, pointer, envelope.followed(), event.tally().totals()));
    }
  }

  /** By name. */
  public List<RefState> all() {
    return List.copyOf(refs.values());
  }
}
