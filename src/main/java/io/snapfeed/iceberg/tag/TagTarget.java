package io.snapfeed.iceberg.tag;

import io.snapfeed.error.ActionRequiredException;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;

/** The snapshot that a tag is to name. */
public sealed interface TagTarget {
  /**
   * Finds the snapshot, or throws {@link ActionRequiredException} with a clause that says why there
   * is none.
   */
  long in(TableMetadata table);

  /** Where main stands. */
  record Current() implements TagTarget {
    @Override
    public long in(TableMetadata table) {
      if (table.currentSnapshot() == null) {
        throw new ActionRequiredException(
            "the table is empty, and a tag needs a snapshot. Write to it first.");
      }
      return table.currentSnapshot().snapshotId();
    }
  }

  /** A snapshot on any branch or on none. */
  record Id(long snapshotId) implements TagTarget {
    @Override
    public long in(TableMetadata table) {
      if (table.snapshot(snapshotId) == null) {
        throw new ActionRequiredException(
            String.format(
                "the table has no snapshot %s. If it has expired, a tag cannot bring its data back,"
                    + " though `snapfeed replay` still lists its files.%s",
                snapshotId, oldest(table)));
      }
      return snapshotId;
    }
  }

  /** Where main stood at an instant, by the table's own snapshot log. */
  record Time(Instant instant) implements TagTarget {
    @Override
    public long in(TableMetadata table) {
      List<HistoryEntry> log = table.snapshotLog();
      if (log.isEmpty()) {
        new Current().in(table);
      }
      int index = log.size() - 1;
      while (index >= 0 && log.get(index).timestampMillis() > instant.toEpochMilli()) {
        index--;
      }
      if (index < 0) {
        throw new ActionRequiredException(
            "the table keeps no snapshot that was current at "
                + instant
                + ". That snapshot has expired, or the table was created later."
                + oldest(table));
      } else if (index + 1 < log.size() && mayHideExpiry(table, log.get(index + 1))) {
        throw new ActionRequiredException(
            "the snapshot that was current at "
                + instant
                + " may have expired. Find it with `snapfeed replay --at`, and give its id with"
                + " --snapshot.");
      }
      return new Id(log.get(index).snapshotId()).in(table);
    }

    /** Some writers expire a snapshot from the middle of the log, which then shows no hole. */
    private static boolean mayHideExpiry(TableMetadata table, HistoryEntry next) {
      Snapshot snapshot = table.snapshot(next.snapshotId());
      boolean committedThen =
          snapshot != null && snapshot.timestampMillis() == next.timestampMillis();
      return committedThen
          && (snapshot.parentId() == null || table.snapshot(snapshot.parentId()) == null);
    }
  }

  private static String oldest(TableMetadata table) {
    return table.snapshots().stream()
        .min(Comparator.comparingLong(Snapshot::timestampMillis))
        .map(
            snapshot ->
                " The oldest that can be tagged is %s, of %s."
                    .formatted(
                        snapshot.snapshotId(), Instant.ofEpochMilli(snapshot.timestampMillis())))
        .orElse("");
  }
}
