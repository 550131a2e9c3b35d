package io.snapfeed.kafka.follow;

import io.snapfeed.error.CorruptLogException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One table's queue of events, and the turns in which its follower handles them. At most one turn
 * is under way or due. Safe for use by many threads.
 */
final class TableWorker<T> {
  /** After this long a table with more events goes to the back of the line. */
  private static final Duration TURN = Duration.ofMillis(200);

  private final Stage<T> stage;
  private final TableContext context;
  private final StageSession session;
  private final AtomicLong partitionQueueBytes;
  private final TableFailure failures;
  private final Deque<Queued<T>> events = new ArrayDeque<>();
  private Map<String, byte[]> storedState;
  private volatile @Nullable TableFollower<T> follower;
  private long queueBytes;
  private boolean isCurrent;
  private boolean owesCaughtUp = true;
  private @Nullable PostponedException postponement;
  private boolean isClosed;
  private @Nullable Future<?> turn;
  private @Nullable Future<?> alarm;
  private @Nullable Future<?> wakeUp;

  /** What waits for the follower, and where in the partition it starts. */
  sealed interface Queued<T> {
    long firstOffset();

    long heapBytes();
  }

  record Whole<T>(StageInput.Item<T> item, long firstOffset, StageRecords.Position after)
      implements Queued<T> {
    @Override
    public long heapBytes() {
      return item.heapBytes();
    }
  }

  /** A record that the feed cannot have written. */
  record Damaged<T>(CorruptLogException failure, long firstOffset, long writtenAtMs)
      implements Queued<T> {
    @Override
    public long heapBytes() {
      return 4 << 10;
    }
  }

  TableWorker(
      Stage<T> stage,
      TableContext context,
      Map<String, byte[]> storedState,
      StageSession session,
      AtomicLong partitionQueueBytes) {
    this.stage = stage;
    this.context = context;
    this.storedState = storedState;
    this.session = session;
    this.partitionQueueBytes = partitionQueueBytes;
    this.failures = new TableFailure(context.table(), session.options());
  }

  /** An event behind others does not end a back-off, since it cannot be handled first. */
  synchronized void offer(Queued<T> next) {
    events.add(next);
    count(next.heapBytes());
    owesCaughtUp = true;
    if (events.size() == 1) {
      startTurn();
    }
  }

  /** Says whether the queue holds all of the table's events that the log has. */
  synchronized void setCurrent(boolean value) {
    boolean hasBecome = value && !isCurrent;
    isCurrent = value;
    if (hasBecome && events.isEmpty()) {
      wake();
    }
  }

  /** Gives the table a turn now, whatever it waits for. */
  synchronized void wake() {
    owesCaughtUp = true;
    startTurn();
  }

  /** Empty before the table's first turn. */
  Optional<TableFollower<T>> follower() {
    return Optional.ofNullable(follower);
  }

  synchronized long queueBytes() {
    return queueBytes;
  }

  /** Where the first event starts whose output has not been handed over. */
  synchronized OptionalLong firstUnhandledOffset() {
    return events.isEmpty()
        ? OptionalLong.empty()
        : OptionalLong.of(events.getFirst().firstOffset());
  }

  /** Whether it has done all that it can for now. */
  synchronized boolean isSettled() {
    boolean isBlocked = failures.report() != null && (isCurrent || !events.isEmpty());
    return turn == null
        && (postponement == null ? isBlocked || !isBehind() : !postponement.leavesWorkUndone());
  }

  boolean isFailing() {
    return failures.report() != null;
  }

  /** Empty for a table that is over. */
  synchronized Optional<StageStatus> status(int shard, long nowMs) {
    TableFollower.Standing standing =
        follower().map(TableFollower::standing).orElse(TableFollower.Standing.UNKNOWN);
    TableFailure.Report failure = failures.report();
    Long behindSinceMs = standing.behindSinceMs();
    if (behindSinceMs == null && events.peekFirst() instanceof Whole<T> next) {
      behindSinceMs = Math.max(context.sinceMs(), next.item().seenAtMs());
    }
    boolean isBehind = behindSinceMs != null || !isCurrent;
    if (standing.isOver() && failure == null && !isBehind) {
      return Optional.empty();
    }
    return Optional.of(
        new StageStatus(
            context.table(),
            failure != null
                ? stateOf(failure)
                : isBehind ? StageStatus.State.CATCHING_UP : StageStatus.State.OK,
            standing.sequence(),
            standing.position(),
            behindSinceMs,
            standing.progress(),
            failure == null ? null : failure.message(),
            failure == null ? null : failure.sinceMs(),
            behindSinceMs == null ? null : standing.expiresAtMs(),
            session.options().instanceName(),
            shard,
            nowMs));
  }

  /** Interrupts a turn that is under way. */
  synchronized void close() {
    isClosed = true;
    Stream.of(turn, alarm, wakeUp)
        .filter(Objects::nonNull)
        .forEach(pending -> pending.cancel(true));
  }

  private static StageStatus.State stateOf(TableFailure.Report failure) {
    return failure.needsOperator() ? StageStatus.State.STOPPED : StageStatus.State.FAILING;
  }

  private boolean isBehind() {
    return !events.isEmpty() || !isCurrent || owesCaughtUp;
  }

  private boolean hasWork() {
    return !events.isEmpty() || (isCurrent && owesCaughtUp);
  }

  private void count(long bytes) {
    queueBytes += bytes;
    partitionQueueBytes.addAndGet(bytes);
  }

  private synchronized void startTurn() {
    if (turn == null && !isClosed && hasWork()) {
      if (alarm != null) {
        alarm.cancel(/* mayInterruptIfRunning= */ false);
      }
      postponement = null;
      turn = session.workers().submit(this::takeTurn);
    }
  }

  private void takeTurn() {
    long deadline = System.nanoTime() + TURN.toNanos();
    Queued<T> next = null;
    try {
      do {
        synchronized (this) {
          if (isClosed || !hasWork()) {
            break;
          }
          next = events.peekFirst();
          owesCaughtUp = next != null;
        }
        work(next);
      } while (System.nanoTime() - deadline < 0);
      endTurn(null, null);
    } catch (PostponedException e) {
      endTurn(e.delay(), e);
    } catch (CancellationException e) {
      Duration delay = session.options().maxBackoff();
      endTurn(delay, new PostponedException(delay));
    } catch (RuntimeException | Error e) {
      if (!isClosed()) {
        Duration spent = Duration.ofNanos(System.nanoTime() - deadline).plus(TURN);
        endTurn(
            failures.failed(session.explain(e), next != null, spent, session.clock().millis()),
            null);
      }
    }
  }

  private void work(@Nullable Queued<T> next) {
    TableFollower<T> known = follower;
    if (known == null) {
      known = stage.follow(context, storedState);
      follower = known;
      storedState = Map.of();
    }
    if (next == null) {
      known.caughtUp();
      context.flush();
    } else {
      if (next instanceof Whole<T> whole) {
        context.handling(whole.after().offset() - 1);
        known.handle(whole.item().value());
        context.flushAt(whole.after());
      } else if (next instanceof Damaged<T> damaged) {
        known.damaged(damaged.failure(), damaged.writtenAtMs());
      }
      synchronized (this) {
        count(-events.removeFirst().heapBytes());
      }
    }
    failures.succeeded(next != null);
  }

  private synchronized void wakeAfter(Duration delay) {
    if (wakeUp != null) {
      wakeUp.cancel(/* mayInterruptIfRunning= */ false);
    }
    wakeUp =
        isClosed
            ? null
            : session.timer().schedule(this::wake, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  private synchronized boolean isClosed() {
    return isClosed;
  }

  /**
   * Without a delay the turn went well. An event that came while it failed cuts the delay short.
   */
  private synchronized void endTurn(
      @Nullable Duration delay, @Nullable PostponedException postponed) {
    context.discard();
    turn = null;
    context.takeWakeUp().ifPresent(this::wakeAfter);
    TableFailure.Report failure = failures.report();
    boolean hasNews =
        postponed == null && failure != null && !failure.blocksEvents() && owesCaughtUp;
    if (delay == null || hasNews) {
      startTurn();
    } else if (!isClosed) {
      owesCaughtUp = true;
      postponement = postponed;
      alarm = session.timer().schedule(this::startTurn, delay.toMillis(), TimeUnit.MILLISECONDS);
    }
  }
}
