package io.snapfeed.feed.poll;

import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.TableState;
import io.snapfeed.history.TableVersion;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.memory.MemoryPool.Claim;
import java.util.Map;

/** Estimates what one poll of a table keeps in memory, and claims it from the pool. */
final class TableHeap implements AutoCloseable {
  /** A snapshot as parsed, with its share of the planner's indexes and of a baseline's details. */
  private static final int SNAPSHOT_BYTES = 800;

  /** An earlier version's entries for a snapshot that it shares with the latest. */
  private static final int SHARED_SNAPSHOT_BYTES = 80;

  /** The planned step that announces a snapshot. */
  private static final int STEP_BYTES = 700;

  private static final int MAX_SNAPSHOTS_AHEAD = 50_000;

  private final MemoryPool.Account account;
  private final Map<Long, SnapshotInfo> latest;

  /** The latest version is kept for the whole poll. */
  TableHeap(MemoryPool memory, TableVersion latest) {
    this.account = memory.open();
    this.latest = latest.snapshots();
    account.claim((long) SNAPSHOT_BYTES * this.latest.size());
  }

  MemoryPool.Account account() {
    return account;
  }

  Claim claimForKeeping(TableVersion earlier) {
    return account.claim(
        earlier.snapshots().keySet().stream()
            .mapToLong(id -> latest.containsKey(id) ? SHARED_SNAPSHOT_BYTES : SNAPSHOT_BYTES)
            .sum());
  }

  Claim claimForPlanning(TableState state, TableVersion version) {
    return account.claim((long) STEP_BYTES * (version.snapshots().size() - state.known().size()));
  }

  /** How many versions like this one may be read ahead of need. */
  int versionsAhead(TableVersion version) {
    long snapshots = Math.min(MAX_SNAPSHOTS_AHEAD, account.pool().freeBytes() / 4 / SNAPSHOT_BYTES);
    return (int) (snapshots / (1 + Math.max(latest.size(), version.snapshots().size())));
  }

  @Override
  public void close() {
    account.close();
  }
}
