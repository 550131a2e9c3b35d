package io.snapfeed.feed.watch;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.Outlet;
import io.snapfeed.feed.OutletClosedException;
import io.snapfeed.feed.poll.TablePoller;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.Presence;
import io.snapfeed.history.VersionPosition;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The tables of one shard, for as long as this instance owns it and its outlet works. */
public final class WatchedShard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WatchedShard.class);

  private final Feed feed;
  private final int number;
  private final Outlet outlet;
  private final long openedAtMs;
  private final Map<String, Cursor> dormant = new ConcurrentHashMap<>();
  private final Map<String, TableWatch> watches = new ConcurrentHashMap<>();
  private final Map<String, FailureStreak> unwatching = new ConcurrentHashMap<>();

  /** The dormant tables that are gone, and may still have a status. */
  private final Set<String> lingering = new HashSet<>();

  private boolean closed;

  WatchedShard(Feed feed, int number, Collection<Cursor> cursors, Outlet outlet) {
    this.feed = feed;
    this.openedAtMs = feed.nowMs();
    this.number = number;
    this.outlet = outlet;
    cursors.forEach(cursor -> dormant.put(cursor.table(), cursor));
  }

  /** Watches every table that the log says is there, whether or not a listing shows it. */
  synchronized void resume() {

    for (Cursor cursor : List.copyOf(dormant.values())) {
      Presence presence = cursor.state().presence();
      Optional<SourceWatch> source = feed.sourceOf(cursor.table());
      if (source.isPresent() && presence != Presence.DROPPED) {
        offer(source.get(), cursor.table());
      } else if (presence == Presence.DROPPED) {
        lingering.add(cursor.table());
        if (!isLongGone(cursor)) {
          // The owner before may have stopped between the drop and its status.
          outlet.report(status(cursor, TableStatus.State.ABSENT, openedAtMs, null, null));
        }
      } else if (presence == Presence.WATCHED) {
        unwatching.put(cursor.table(), feed.failuresOf(cursor.table()));
      }
    }
    unwatching.keySet().forEach(this::unwatchSoon);
  }

  /** Takes a table that its source lists. */
  synchronized void offer(SourceWatch source, String table) {
    TableWatch watch = watches.get(table);
    if (watch != null) {
      watch.listed();
    } else if (!closed) {
      watch = new TableWatch(this, source, dormant.getOrDefault(table, Cursor.fresh(table)));
      watches.put(table, watch);
      dormant.remove(table);
      lingering.remove(table);
      watch.pollNow();
    }
  }

  /** Lets go of all but the cursor of each table that is long gone, and returns their names. */
  synchronized Set<String> retire() {
    for (TableWatch watch : List.copyOf(watches.values())) {
      if (isLongGone(watch.cursor()) && watch.stopIfAbsent()) {
        Cursor cursor = watch.cursor();
        watches.remove(cursor.table());
        dormant.put(cursor.table(), cursor);
        lingering.add(cursor.table());
      }
    }
    Set<String> retired =
        lingering.stream()
            .filter(table -> isLongGone(requireNonNull(dormant.get(table))))
            .collect(Collectors.toSet());
    lingering.removeAll(retired);
    retired.forEach(outlet::withdraw);
    retired.forEach(table -> dormant.remove(table, Cursor.fresh(table)));
    return retired;
  }

  @Override
  public synchronized void close() {
    closed = true;
    feed.forget(this);
    watches.values().forEach(TableWatch::stop);
  }

  Feed feed() {
    return feed;
  }

  int number() {
    return number;
  }

  Outlet outlet() {
    return outlet;
  }

  long openedAtMs() {
    return openedAtMs;
  }

  Map<String, TableWatch> watches() {
    return watches;
  }

  boolean isSettled() {
    return unwatching.values().stream().allMatch(failures -> failures.report().isPresent())
        && watches.values().stream().allMatch(TableWatch::isSettled);
  }

  TableStatus status(
      Cursor cursor,
      TableStatus.State state,
      @Nullable Long checkedThroughMs,
      FailureStreak.@Nullable Report error,
      @Nullable Long historyExpiresAtMs) {
    VersionPosition position = cursor.state().position();
    boolean isPublished = cursor.sequence() > 0;
    return new TableStatus(
        cursor.table(),
        state,
        cursor.sequence(),
        isPublished ? position.metadataLocation() : null,
        checkedThroughMs,
        isPublished ? position.changedAtMs() : null,
        feed.instance().name(),
        number,
        error == null ? null : feed.instance().scrubber().apply(error.message()),
        error == null ? null : error.sinceMs(),
        historyExpiresAtMs,
        feed.nowMs());
  }

  /** A drop has the feed's time. A name that was listed but never seen has nothing to show. */
  private boolean isLongGone(Cursor cursor) {
    long goneForMs = feed.nowMs() - cursor.state().position().changedAtMs();
    return cursor.sequence() == 0
        || (cursor.state().presence() == Presence.DROPPED
            && goneForMs >= feed.schedule().keepDropped().toMillis());
  }

  private void unwatchSoon(String table) {
    feed.engine().fetchers().execute(() -> unwatch(table));
  }

  private void unwatch(String table) {
    Cursor cursor = requireNonNull(dormant.get(table));
    try {
      Cursor after = TablePoller.unwatch(feed.engine(), cursor, outlet);
      outlet.report(status(after, TableStatus.State.UNWATCHED, null, null, null));
      unwatching.remove(table);
      LOG.info("{}: no longer watched, since the settings no longer include it", table);
    } catch (OutletClosedException e) {
      LOG.debug("{}: left to the shard's next owner", table, e);
    } catch (SnapfeedException e) {
      long delayMs = requireNonNull(unwatching.get(table)).add(e);
      var unused = feed.timer().schedule(() -> unwatchSoon(table), delayMs, TimeUnit.MILLISECONDS);
    }
  }
}
