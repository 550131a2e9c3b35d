package io.snapfeed.history;

import io.snapfeed.event.Ref;
import io.snapfeed.event.RefType;
import io.snapfeed.event.SnapshotInfo;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The snapshots of a version that are new to the log, and the branch that each landed on. */
final class NewSnapshots {
  private final TableVersion version;
  private final Map<Long, SnapshotInfo> byId = new LinkedHashMap<>();
  private final Map<Long, String> branches = new HashMap<>();

  NewSnapshots(
      TableVersion version, Predicate<SnapshotInfo> isKnown, Predicate<String> isFollowed) {
    this.version = version;
    version.snapshots().values().stream()
        .filter(isKnown.negate())
        .forEach(snapshot -> byId.put(snapshot.snapshotId(), snapshot));
    if (byId.isEmpty()) {
      return;
    }
    // A snapshot does not record its branch. The snapshot log shows main's past; for others only
    // the heads do.
    claim(version.head(Ref.MAIN), Ref.MAIN);
    version.snapshotLog().forEach(move -> claim(byId.get(move.snapshotId()), Ref.MAIN));
    version.refs().values().stream()
        .filter(head -> head.ref().type() == RefType.BRANCH)
        .sorted(Comparator.comparing(head -> !isFollowed.test(head.ref().name())))
        .forEach(head -> claim(head.snapshot(), head.ref().name()));
  }

  /** In the order of their timestamps, but always parents first, since clocks skew. */
  List<SnapshotInfo> inCommitOrder() {
    List<SnapshotInfo> byTime = new ArrayList<>(byId.values());
    byTime.sort(
        Comparator.comparingLong(SnapshotInfo::timestampMs)
            .thenComparingLong(SnapshotInfo::sequenceNumber));
    List<SnapshotInfo> ordered = new ArrayList<>();
    Set<Long> placed = new HashSet<>();
    Deque<SnapshotInfo> line = new ArrayDeque<>();
    for (SnapshotInfo snapshot : byTime) {
      for (SnapshotInfo at = snapshot;
          at != null && contains(at.snapshotId()) && placed.add(at.snapshotId());
          at = version.parentOf(at)) {
        line.addFirst(at);
      }
      ordered.addAll(line);
      line.clear();
    }
    return ordered;
  }

  boolean contains(long snapshotId) {
    return byId.containsKey(snapshotId);
  }

  /** Null for a staged snapshot. */
  @Nullable String branchOf(SnapshotInfo snapshot) {
    return branches.get(snapshot.snapshotId());
  }

  private void claim(@Nullable SnapshotInfo head, String branch) {
    SnapshotInfo at = head;
    while (at != null
        && contains(at.snapshotId())
        && branches.putIfAbsent(at.snapshotId(), branch) == null) {
      at = version.parentOf(at);
    }
  }
}
