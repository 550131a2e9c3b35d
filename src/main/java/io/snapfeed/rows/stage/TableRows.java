package io.snapfeed.rows.stage;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.TableDescription;
import io.snapfeed.history.SnapshotExpiry;
import io.snapfeed.kafka.follow.PostponedException;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.kafka.follow.TableEvent;
import io.snapfeed.kafka.follow.TableFollower;
import io.snapfeed.rows.diff.Side;
import io.snapfeed.rows.diff.SideGoneException;
import io.snapfeed.rows.layout.LayoutChange;
import io.snapfeed.rows.stage.RowCursor.Mode;
import io.snapfeed.rows.stage.RowCursor.Sent;
import io.snapfeed.views.KnownSnapshot.Standing;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what one table's copy is owed. An event is only folded; the commit that it ends is
 * published before the next is folded, or when none waits. So a commit that was cut short by a
 * crash is always the one that the stored fold describes.
 *
 * <pre>
 * asked to restate                      t and r, at the newest commit
 * not started                           by rows.start
 * the copy holds no rows                every row, as c or r
 * the commit's files are gone           nothing; a later commit is compared with the copy
 * a drop, the copy's files are gone,
 *   another key or type, a torn copy    by rows.on-loss
 * a surprise for copies by name         by rows.on-schema
 * otherwise                             the difference
 * </pre>
 */
final class TableRows implements TableFollower<TableEvent> {
  private static final Logger LOG = LoggerFactory.getLogger(TableRows.class);

  /**
   * A table starts at the log's last commit after this long, although its catalog has a later one.
   */
  private static final Duration WAIT_FOR_FEED = Duration.ofSeconds(30);

  private static final Duration ASK_AGAIN = Duration.ofSeconds(1);

  /** A stopped table spends at most one part in this many of its time on finding its files gone. */
  private static final int REST_FACTOR = 20;

  private final RowStage stage;
  private final RowOptions options;
  private final TableContext table;
  private final CommitRows commits;
  private long foldedAtNanos = System.nanoTime();
  private @Nullable GoneFile goneFile;

  /** A file that the copy at a position needs but is gone, and when it is worth looking again. */
  private record GoneFile(String location, long position, long retryAtNanos) {
    boolean stillStops(Sent sent) {
      return position == sent.position() && System.nanoTime() - retryAtNanos < 0;
    }
  }

  TableRows(RowStage stage, TableContext table, RowCursor cursor) {
    this.stage = stage;
    this.options = stage.options();
    this.table = table;
    this.commits = new CommitRows(stage, table, cursor);
  }

  @Override
  public void handle(TableEvent event) {
    if (event.event().envelope().type() == EventType.TABLE_UNWATCHED && !event.followsHole()) {
      return;
    }
    try {
      publishWhatIsDue(event);
    } catch (StoppedException e) {
      LOG.debug(
          "{} gets no row commit at {}: {}",
          table.table(),
          cursor().log().sequence(),
          e.getMessage());
    }
    foldedAtNanos = System.nanoTime();
    commits.moveTo(cursor().after(event));
  }

  /** Only a later request to restate passes it. */
  @Override
  public void damaged(CorruptLogException failure, long writtenAtMs) {
    if (table.requestedAtMs(ControlRequest.Action.RESTATE).orElse(0L) < writtenAtMs) {
      throw new CorruptLogException(
          failure.getMessage()
              + " To continue without that record, run `snapfeed restate` and `snapfeed baseline`"
              + " for the table.",
          failure);
    }
  }

  @Override
  public void caughtUp() {
    if (cursor().log().phase() == LoggedTable.Phase.UNKNOWN && cursor().log().sequence() > 0) {
      throw new ActionRequiredException(
          "Some of its events are no longer in the topic. Run `snapfeed baseline %s`."
              .formatted(table.table()));
    }
    publishWhatIsDue(null);
  }

  @Override
  public Standing standing() {
    RowCursor cursor = cursor();
    LoggedTable log = cursor.log();
    boolean isBehind = log.owed().commits() > 0;
    Long behindSinceMs =
        isBehind ? Long.valueOf(Math.max(table.sinceMs(), log.owed().sinceMs())) : null;
    Long restateAtMs = restateRequest(cursor).orElse(null);
    TableDescription description = cursor.description();
    RowCursor.Copy copy = cursor.copy();
    long neededAtMs =
        copy == null || copy.snapshot() == null ? log.mainAtMs() : copy.snapshotAtMs();
    return new Standing(
        cursor.sent().sequence(),
        cursor.sent().position(),
        behindSinceMs != null ? behindSinceMs : restateAtMs,
        commits.progress(),
        description == null ? null : neededAtMs + SnapshotExpiry.maxAgeMs(description),
        log.phase() == LoggedTable.Phase.DROPPED && !isBehind);
  }

  private RowCursor cursor() {
    return commits.cursor();
  }

  /** A table that has not started meets a request by starting. */
  private Optional<Long> restateRequest(RowCursor cursor) {
    return table
        .requestedAtMs(ControlRequest.Action.RESTATE)
        .filter(atMs -> atMs != cursor.sent().restatedAtMs())
        .filter(atMs -> cursor.copy() != null || cursor.sent().open() != null);
  }

  /** The next event is null if none waits. */
  private void publishWhatIsDue(@Nullable TableEvent next) {
    RowCursor cursor = cursor();
    LoggedTable log = cursor.log();
    if (!log.endsCommit()) {
      return;
    }
    TableVersions versions = new TableVersions(stage, table.table(), cursor);
    Optional<Long> request = restateRequest(cursor);
    long beganAtNanos = System.nanoTime();
    try {
      if (request.isPresent()) {
        if (next == null || log.observedAtMs() >= request.get()) {
          commits.publish(Mode.RESTATE, versions);
        }
      } else if (cursor.sent().open() != null) {
        resume(versions);
      } else if (cursor.sent().sequence() < log.sequence() && cursor.copy() == null) {
        start(next, versions);
      } else if (cursor.sent().sequence() < log.sequence()) {
        advance(requireNonNull(cursor.copy()), versions);
      }
    } catch (SideGoneException e) {
      if (e.side() == Side.TARGET) {
        throw commitIsGone(e, versions);
      }
      long nowNanos = System.nanoTime();
      long restNanos =
          Math.max(options.maxBackoff().toNanos(), REST_FACTOR * (nowNanos - beganAtNanos));
      goneFile = new GoneFile(e.location(), cursor().sent().position(), nowNanos + restNanos);
      lose(gone(e.location()), versions);
    } catch (RowTopic.DeletedException e) {
      lose(String.valueOf(e.getMessage()), versions);
    }
  }

  private void resume(TableVersions versions) {
    if (!commits.resume(versions)) {
      commits.save(cursor().torn());
      advance(requireNonNull(cursor().copy()), versions);
    }
  }

  private void start(@Nullable TableEvent next, TableVersions versions) {
    LoggedTable log = cursor().log();
    boolean isRecent = isRecent(log.changedAtMs(), log.observedAtMs());
    boolean isEarliest = options.start() == RowOptions.RowStart.EARLIEST;
    Optional<Long> request = table.requestedAtMs(ControlRequest.Action.RESTATE);
    if (next != null && log.observedAtMs() < request.orElse(0L)) {
      return; // The request passes over a first commit that cannot be read.
    }
    if (log.phase() == LoggedTable.Phase.DROPPED) {
      if (isEarliest || isRecent) {
        commits.publish(Mode.CHANGES, versions);
      } else {
        commits.save(cursor().settled(null, null, false));
      }
    } else if (isEarliest || (isRecent && log.beginsTable())) {
      commits.publish(log.beginsTable() ? Mode.CHANGES : Mode.FIRST_READ, versions);
    } else if (isRecent || isLastBeforeStart(next, versions)) {
      boolean isNewName = isRecent && log.arrival() != LoggedTable.Arrival.FOUND;
      if (options.start() == RowOptions.RowStart.SNAPSHOT || isNewName || request.isPresent()) {
        commits.publish(Mode.FIRST_READ, versions);
      } else {
        commits.adopt(versions);
      }
    }
  }

  /**
   * Whether it came after the stage was told to take the table. A feed may be replaying history.
   */
  private boolean isRecent(long changedAtMs, long observedAtMs) {
    return Math.min(changedAtMs, observedAtMs) >= table.sinceMs();
  }

  private boolean isLastBeforeStart(@Nullable TableEvent next, TableVersions versions) {
    if (next != null) {
      Envelope envelope = next.event().envelope();
      return options.start() == RowOptions.RowStart.NOW
          && isRecent(envelope.changedAtMs(), envelope.observedAtMs());
    } else if (System.nanoTime() - foldedAtNanos < WAIT_FOR_FEED.toNanos()
        && !versions.isCurrent()) {
      throw new PostponedException(ASK_AGAIN);
    }
    return true;
  }

  private void advance(RowCursor.Copy copy, TableVersions versions) {
    LoggedTable log = cursor().log();
    if (copy.holdsNothing()) {
      boolean isOtherTable = !copy.belongsTo(log.uuid()) || log.commits() == 1;
      commits.publish(
          isOtherTable && !log.beginsTable() ? Mode.FIRST_READ : Mode.CHANGES, versions);
    } else if (copy.torn()) {
      lose(
          "a commit was published in part, and its files or settings have changed since", versions);
    } else if (log.phase() == LoggedTable.Phase.DROPPED) {
      lose("the table was dropped or renamed", versions);
    } else if (goneFile != null && goneFile.stillStops(cursor().sent())) {
      lose(gone(goneFile.location()), versions);
    } else {
      goneFile = null;
      follow(versions);
    }
  }

  private void follow(TableVersions versions) {
    LayoutChange change = versions.layoutChange();
    Optional<String> obstacle = change.obstacle();
    Optional<String> surprise =
        change.surpriseByName(requireNonNull(cursor().shape()).formerNames());
    if (obstacle.isPresent()) {
      lose(obstacle.get(), versions);
    } else if (surprise.isEmpty()) {
      commits.publish(Mode.CHANGES, versions);
    } else {
      switch (options.onSchema()) {
        case STOP ->
            throw stop(
                "A copy that matches columns by name would be wrong, since " + surprise.get(),
                "on-schema");
        case RESTATE -> restate(surprise.get(), versions);
        case FOLLOW -> {
          commits.publish(Mode.CHANGES, versions);
          LOG.warn(
              "In {}, {}. A copy that matches columns by name is wrong from here on. See the"
                  + " setting rows.on-schema.",
              table.table(),
              surprise.get());
        }
      }
    }
  }

  /** No changes can take the copy to the log's last commit. The reason is a clause. */
  private void lose(String why, TableVersions versions) {
    if (options.onLoss() == RowOptions.OnLoss.STOP) {
      throw stop("Row changes alone cannot bring a copy up to date, since " + why, "on-loss");
    }
    restate(why, versions);
  }

  private void restate(String why, TableVersions versions) {
    try {
      commits.publish(Mode.RESTATE, versions);
    } catch (SideGoneException e) {
      throw commitIsGone(e, versions);
    }
    LOG.info("Restated the rows of {}, since {}", table.table(), why);
  }

  private StoppedException stop(String cause, String setting) {
    return new StoppedException(
        "%s. Run `snapfeed restate %s` to publish a truncation and all rows again, or set rows.%s=restate."
            .formatted(cause, table.table(), setting));
  }

  private static String gone(String location) {
    return "the file " + location + " is gone, which its last published rows need";
  }

  private static StoppedException commitIsGone(SideGoneException failure, TableVersions versions) {
    return new StoppedException(
        failure.getMessage()
            + (versions.holdsTarget()
                ? " Restore it, or commit a version of the table that does not need the file."
                : " Its snapshot is gone, so the row changes continue when the feed has published a"
                    + " later commit."));
  }
}
