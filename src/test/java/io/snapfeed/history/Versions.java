package io.snapfeed.history;

import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SortOrder;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Builds a line of metadata versions directly, for histories that no one writer would make. */
final class Versions {
  private static final TableDescription DESCRIPTION =
      new TableDescription(
          2,
          "/t",
          new TableSchema(0, List.of(), List.of()),
          0,
          List.of(),
          new SortOrder(0, List.of()),
          Map.of(),
          List.of());

  private final Map<Long, SnapshotInfo> snapshots = new LinkedHashMap<>();
  private final Map<Long, SnapshotInfo> expired = new HashMap<>();
  private final SortedMap<String, TableVersion.Head> refs = new TreeMap<>();
  private final List<TableVersion.Move> moves = new ArrayList<>();
  private final List<TableVersion.Previous> previous = new ArrayList<>();
  private boolean keepsLogs = true;
  private long now = 1000;
  private int lists;

  Versions withoutLogs() {
    keepsLogs = false;
    return this;
  }

  /** Adds a snapshot that no ref points at. A parent of 0 means none. */
  Versions stage(long id, long parent, String operation) {
    return stage(id, parent, operation, Map.of(), now += 10);
  }

  Versions stage(
      long id, long parent, String operation, Map<String, String> summary, long timestampMs) {
    snapshots.put(
        id,
        new SnapshotInfo(
            id,
            parent == 0 ? null : parent,
            id,
            timestampMs,
            operation,
            summary,
            0,
            "/t/list-" + lists++,
            List.of(),
            null,
            null,
            null,
            List.of(),
            null));
    return this;
  }

  Versions commit(long id, long parent) {
    stage(id, parent, "append");
    moves.add(new TableVersion.Move(id, now));
    return set(Ref.branch("main"), id);
  }

  Versions main(long id) {
    moves.add(new TableVersion.Move(id, now += 10));
    return set(Ref.branch("main"), id);
  }

  Versions set(Ref ref, long id) {
    refs.put(ref.name(), new TableVersion.Head(ref, snapshots.get(id)));
    return this;
  }

  Versions remove(String ref) {
    refs.remove(ref);
    return this;
  }

  Versions expire(long... ids) {
    LongStream.of(ids).forEach(id -> expired.put(id, snapshots.remove(id)));
    return this;
  }

  /** Makes the very snapshot that expired the head of main again. */
  Versions bringBack(long id) {
    snapshots.put(id, expired.get(id));
    return main(id);
  }

  long now() {
    return now;
  }

  TableVersion next() {
    String location = "/t/v" + previous.size() + ".metadata.json";
    TableVersion version =
        new TableVersion(
            location,
            "uuid",
            ++now,
            DESCRIPTION,
            Map.of(0, DESCRIPTION.schema()),
            new LinkedHashMap<>(snapshots),
            new TreeMap<>(refs),
            keepsLogs ? List.copyOf(moves) : List.of(),
            keepsLogs ? List.copyOf(previous) : List.of(),
            null);
    previous.add(new TableVersion.Previous(location, now));
    return version;
  }
}
