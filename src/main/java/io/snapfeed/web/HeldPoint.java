package io.snapfeed.web;

import io.snapfeed.event.EventType;
import io.snapfeed.event.Gap;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.History;
import io.snapfeed.views.HistoryEntry;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** One search, from the newest event backwards, for where a ref stood at a time. */
final class HeldPoint {
  /** In pages of the history. */
  private static final int MAX_SCANS = 10;

  /** Why the totals at the time are not certain. */
  enum Doubt {
    /** The time lies in a gap, or among records that are lost. */
    GAP,
    /** The feed had stopped watching the table. */
    UNWATCHED,
    /** The table may have been dropped already. Only with this doubt is there still a point. */
    DROP,
    /** The time lies further back than one request searches. */
    TOO_OLD;

    /** The name in the API. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Both are null if the events that were searched say nothing of the ref at that time. */
  record Held(@Nullable TrendPoint point, @Nullable Doubt doubt) {}

  private final String ref;
  private final long timeMs;
  private @Nullable HistoryEntry firstLater;
  private boolean reachedTime;
  private @Nullable HistoryEntry found;
  private @Nullable Doubt doubt;
  private boolean finished;

  HeldPoint(String ref, long timeMs) {
    this.ref = ref;
    this.timeMs = timeMs;
  }

  /** Searches between two sequences, both excluded. */
  Held find(History history, String table, long after, long before) {
    OptionalLong next = OptionalLong.of(before);
    for (int scans = 0; next.isPresent() && !finished && scans < MAX_SCANS; scans++) {
      next = history.scan(table, after, next.getAsLong(), (entry, size) -> take(entry));
    }
    if (doubt != null && doubt != Doubt.DROP) {
      return new Held(null, doubt);
    } else if (found == null) {
      return new Held(null, next.isPresent() ? Doubt.TOO_OLD : null);
    }
    return new Held(TrendPoint.of(found, history, history.caveats(table)), doubt);
  }

  /** Returns whether to look further back. */
  private boolean take(HistoryEntry entry) {
    CommitRecord event = entry.commit();
    if (isGapAroundTime(entry)) {
      doubt = Doubt.GAP;
    } else if (found == null && event.changedAtMs() > timeMs) {
      firstLater = entry;
    } else if (found == null) {
      doubt = reachedTime ? doubt : doubtAfter(event);
      reachedTime = true;
      boolean placesRef = ref.equals(event.ref()) && !event.aborted();
      found = placesRef || event.type() == EventType.TABLE_DROPPED ? entry : null;
    }
    // The snapshots that survived a gap follow it in the log, so the version's start decides.
    finished = (doubt != null && doubt != Doubt.DROP) || (found != null && event.endOfCommit());
    return !finished;
  }

  private boolean isGapAroundTime(HistoryEntry entry) {
    return entry.commit().type() == EventType.HISTORY_GAP
        && timeMs < entry.commit().changedAtMs()
        && Optional.ofNullable(entry.gap()).map(Gap::afterMs).orElse(Long.MIN_VALUE) < timeMs;
  }

  /** Takes the last event before the time. */
  private @Nullable Doubt doubtAfter(CommitRecord last) {
    if (firstLater == null) {
      return last.type() == EventType.TABLE_UNWATCHED ? Doubt.UNWATCHED : null;
    } else if (firstLater.missingRecords() > 0) {
      return Doubt.GAP;
    }
    boolean dropFollows = firstLater.commit().type() == EventType.TABLE_DROPPED;
    return dropFollows && last.observedAtMs() < timeMs ? Doubt.DROP : null;
  }
}
