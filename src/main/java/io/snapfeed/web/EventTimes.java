package io.snapfeed.web;

import io.snapfeed.event.Change;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.History;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Tells what is known of the time of events that no writer has dated. For one request. */
final class EventTimes {
  /** The events that one poll made of one metadata version. */
  private record Version(String table, String location, long observedAtMs) {}

  private final History history;
  private final Map<Version, Boolean> followsUnseenTime = new HashMap<>();

  EventTimes(History history) {
    this.history = history;
  }

  /**
   * Whether the event reports a table or a ref that came to be while the feed was not looking:
   * before a discovery, or inside a gap. Its {@code changed_at_ms} is then only an upper bound.
   */
  boolean isFirstSeen(CommitRecord event) {
    return switch (event.type()) {
      case TABLE_DISCOVERED -> true;
      case TABLE_BASELINE -> event.reason() == Reason.START && followsUnseenTime(event);
      case REF_UPDATED ->
          event.snapshotId() != null
              && event.baseSnapshotId() == null
              && event.change() != Change.ROLLBACK
              && !Ref.MAIN.equals(event.ref())
              && followsUnseenTime(event);
      default -> false;
    };
  }

  /**
   * For a drop, when the feed published the table's last event. The drop happened between then and
   * its own time. Null for other events, and if the views no longer hold the one before.
   */
  @Nullable Long existedAtMs(CommitRecord event) {
    return event.type() != EventType.TABLE_DROPPED
        ? null
        : lastBefore(event, earlier -> earlier.type() != EventType.TABLE_UNWATCHED)
            .map(CommitRecord::observedAtMs)
            .orElse(null);
  }

  /** A version whose start is not found is taken for a discovery's, which claims less. */
  private boolean followsUnseenTime(CommitRecord event) {
    return followsUnseenTime.computeIfAbsent(
        new Version(event.table(), event.metadataLocation(), event.observedAtMs()),
        version ->
            lastBefore(
                    event,
                    earlier ->
                        earlier.endOfCommit()
                            || earlier.type() == EventType.TABLE_DISCOVERED
                            || earlier.type() == EventType.HISTORY_GAP)
                .filter(CommitRecord::endOfCommit)
                .isEmpty());
  }

  /** Looks as far back as one page of the history reaches. */
  private Optional<CommitRecord> lastBefore(CommitRecord event, Predicate<CommitRecord> wanted) {
    AtomicReference<CommitRecord> found = new AtomicReference<>();
    history.scan(
        event.table(),
        0,
        event.firstSequence(),
        (entry, size) -> {
          if (wanted.test(entry.commit())) {
            found.set(entry.commit());
          }
          return found.get() == null;
        });
    return Optional.ofNullable(found.get());
  }
}
