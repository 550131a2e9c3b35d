package io.snapfeed.feed.watch;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.OutletClosedException;
import io.snapfeed.feed.poll.RenameUnderWayException;
import io.snapfeed.feed.poll.TableOrigin;
import io.snapfeed.feed.poll.TablePoller;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.SnapshotExpiry;
import io.snapfeed.history.TableState;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Decides when one table is polled.
 *
 * <pre>
 * waiting  its time comes, or it is woken and not backing off   queued
 * queued   a thread of its lane is free                         polling
 * polling  success                                              waiting, or queued if it was woken meanwhile
 * polling  failure, or a rename is under way                     waiting, for a back-off
 * any      its shard closes                                     stopped
 * </pre>
 *
 * A table whose source is swept, or that does not exist, waits without a time: a sweep or a listing
 * wakes it. No hint may cost a poll that finds nothing new, if that can be known: under load every
 * table would be polled twice, and the queue would never drain.
 */
final class TableWatch {
  private record Sweep(@Nullable String token, long startedAtMs) {}

  private final WatchedShard shard;
  private final SourceWatch source;
  private final FailureStreak failures;
  private final TablePoller poller;
  private final String table;

  private boolean busy;
  private boolean wokenWhileBusy;
  private @Nullable Sweep sweptWhileBusy;
  private boolean stopped;
  private @Nullable Future<?> alarm;
  private @Nullable Long checkedThroughMs;
  private boolean wasAbsent;
  private TableStatus.@Nullable State reportedState;
  private long reportedSequence;

  TableWatch(WatchedShard shard, SourceWatch source, Cursor cursor) {
    this.shard = shard;
    this.source = source;
    this.table = cursor.table();
    this.failures = shard.feed().failuresOf(table);
    this.poller =
        new TablePoller(
            shard.feed().engine(),
            source.source(),
            cursor,
            shard.outlet(),
            shard.feed().surroundings(this::origin));
  }

  SourceWatch source() {
    return source;
  }

  Cursor cursor() {
    return poller.cursor();
  }

  /** Polls as soon as possible. A hint never cuts a back-off short. */
  synchronized void wake() {
    if (failures.count() == 0) {
      pollNow();
    }
  }

  /** Polls as soon as possible, even during a back-off. */
  synchronized void pollNow() {
    if (busy) {
      wokenWhileBusy = true;
    } else if (!stopped) {
      busy = true;
      cancelAlarm();
      SourceWatch.Lane lane =
          failures.count() > 0
              ? SourceWatch.Lane.RETRY
              : poller.cursor().state().exists() ? SourceWatch.Lane.STEADY : SourceWatch.Lane.FIRST;
      source.lane(lane).execute(this::poll);
    }
  }

  /** Takes the news that the table has another name now. */
  void renamed() {
    poller.expectDrop();
    pollNow();
  }

  /** Takes a listing that holds the table. */
  synchronized void listed() {
    if (!busy && poller.isAbsent()) {
      wake();
    }
  }

  /** Takes the table's token from a sweep that began at this time; null if it found none. */
  synchronized void swept(@Nullable String token, long startedAtMs) {
    if (busy) {
      sweptWhileBusy = new Sweep(token, startedAtMs);
    } else if (!poller.isUpToDate(token, shard.feed().requests().baselineRequestedAtMs(table))) {
      wake();
    } else if (!isPaused()) {
      checkedThroughMs = Math.max(startedAtMs, requireNonNullElse(checkedThroughMs, 0L));
    }
  }

  synchronized void stop() {
    stopped = true;
    cancelAlarm();
  }

  /** Stops, and returns true, if there is no table and no listing that would wake it. */
  synchronized boolean stopIfAbsent() {
    if (!busy && poller.isAbsent() && !source.listing().contains(table)) {
      stop();
      return true;
    }
    return false;
  }

  /** Whether it has caught up once, or is not going to for now. */
  synchronized boolean isSettled() {
    return checkedThroughMs != null || isPaused() || failures.isStuck();
  }

  synchronized boolean owesFirstLook() {
    return poller.cursor().sequence() == 0 && failures.count() == 0 && !isSettled();
  }

  synchronized TableStatus status() {
    Cursor cursor = poller.cursor();
    Optional<FailureStreak.Report> error =
        failures
            .report()
            .or(
                () ->
                    source.source().hasBulkTokens()
                        ? source.failures().report()
                        : Optional.empty());
    TableStatus.State state =
        isPaused()
            ? TableStatus.State.PAUSED
            : error.isPresent()
                ? TableStatus.State.FAILING
                : checkedThroughMs == null
                    ? TableStatus.State.CATCHING_UP
                    : poller.isAbsent() ? TableStatus.State.ABSENT : TableStatus.State.OK;
    boolean isBehind = state != TableStatus.State.OK && state != TableStatus.State.ABSENT;
    return shard.status(
        cursor,
        state,
        checkedThroughMs,
        error.orElse(null),
        isBehind ? historyExpiresAtMs(cursor.state()) : null);
  }

  /**
   * Under the lock, so that statuses reach the outlet in the order in which they were taken. That
   * of a dropped table is sent once.
   */
  synchronized void report() {
    TableStatus status = status();
    if (!(status.needsNoRefresh()
        && status.state() == reportedState
        && status.sequence() == reportedSequence)) {
      reportedState = status.state();
      reportedSequence = status.sequence();
      shard.outlet().report(status);
    }
  }

  private void poll() {
    forgetHints(); // This poll sees all that came while it was queued.
    long startedAtMs = shard.feed().nowMs();
    try {
      boolean skipped = isStopped() || isPaused();
      if (!skipped) {
        poller.poll(shard.feed().requests().baselineRequestedAtMs(table));
        failures.clear();
        shard.feed().locate(poller.cursor());
      }
      succeeded(startedAtMs, skipped);
    } catch (RenameUnderWayException e) {
      failures.clear();
      waitFor(e.retryAfterMs());
    } catch (OutletClosedException e) {
      stop();
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      if (!isStopped()) {
        waitFor(failures.add(e));
      }
    }
  }

  private synchronized void succeeded(long startedAtMs, boolean skipped) {
    long intervalMs = shard.feed().schedule().pollInterval().toMillis();
    // The second poll comes at a random point of the interval, which spreads the tables over it for
    // good.
    long delayMs =
        checkedThroughMs == null
            ? ThreadLocalRandom.current().nextLong(intervalMs + 1)
            : Math.min(intervalMs, startedAtMs + intervalMs - shard.feed().nowMs());
    if (!skipped) {
      checkedThroughMs = startedAtMs;
      if (poller.isAbsent() && reportedState == TableStatus.State.OK) {
        // It may have been renamed.
        source.listSoon();
      }
      wasAbsent |= poller.isAbsent();
    }
    boolean again = wokenWhileBusy;
    Sweep sweep = sweptWhileBusy;
    waitFor(skipped || poller.isAbsent() || source.source().hasBulkTokens() ? null : delayMs);
    if (again) {
      pollNow();
    } else if (sweep != null) {
      swept(sweep.token(), sweep.startedAtMs());
    }
  }

  private synchronized void forgetHints() {
    wokenWhileBusy = false;
    sweptWhileBusy = null;
  }

  private synchronized void waitFor(@Nullable Long delayMs) {
    busy = false;
    forgetHints();
    if (!stopped) {
      alarm =
          delayMs == null
              ? null
              : shard.feed().timer().schedule(this::pollNow, delayMs, TimeUnit.MILLISECONDS);
      if (status().state() != reportedState) {
        report();
      }
    }
  }

  private synchronized TableOrigin origin() {
    return new TableOrigin(shard.feed().firstStartMs(), wasAbsent || source.appearedLater(table));
  }

  /**
   * Unread commits are younger than the last check, so expiry cannot take them until that is older
   * than the table's limit.
   */
  private @Nullable Long historyExpiresAtMs(TableState state) {
    TableDescription description = state.description();
    if (description == null) {
      return null;
    }

    return requireNonNullElse(checkedThroughMs, shard.openedAtMs())
        + SnapshotExpiry.maxAgeMs(description);
  }

  private boolean isPaused() {
    return shard.feed().requests().isPaused(table);
  }

  private synchronized boolean isStopped() {
    return stopped;
  }

  private void cancelAlarm() {
    if (alarm != null) {
      alarm.cancel(/* mayInterruptIfRunning= */ false);
    }
  }
}
