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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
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
      watch.pollNow();
    }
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

  Stream<Cursor> cursors() {
    return Stream.concat(
        dormant.values().stream(), watches.values().stream().map(TableWatch::cursor));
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

  private void unwatchSoon(String table) {
    feed.engine().fetchers().execute(() -> unwatch(table));
  }

  private void unwatch(String table) {
    Cursor cursor = requireNonNull(dormant.get(table));
    try {
      Cursor after = TablePoller.unwatch(feed.engine(), cursor, outlet);
      outlet.report(status(after, TableStatus.State.UNWATCHED, null, null, null));
      unwatching.remove(table);
      LOG.info("{}: the settings no longer include it", table);
    } catch (OutletClosedException e) {
      LOG.debug("{}: left to the shard's next owner", table, e);
    } catch (SnapfeedException e) {
      long delayMs = requireNonNull(unwatching.get(table)).add(e);
      var unused = feed.timer().schedule(() -> unwatchSoon(table), delayMs, TimeUnit.MILLISECONDS);
    }
  }
}
