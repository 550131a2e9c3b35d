package io.snapfeed.feed.poll;

import io.snapfeed.event.FormerName;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.Discoveries;
import io.snapfeed.history.Hole;
import io.snapfeed.history.Start;
import io.snapfeed.history.TableState;
import io.snapfeed.history.TableVersion;
import io.snapfeed.history.VersionPosition;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the log of a table that it does not hold now, for one poll: a new table, one that was
 * renamed or is back, or one whose cursor was rebuilt from a log that retention has cut. Each
 * method returns the versions that are still to be published.
 */
final class LogOpener {
  private static final Logger LOG = LoggerFactory.getLogger(LogOpener.class);

  private final Discoveries discoveries;
  private final TableReader reader;
  private final RecordWriter writer;
  private final VersionPublisher publisher;
  private final BooleanSupplier isStillHere;

  /** The last argument asks the catalog whether the name still holds the table. */
  LogOpener(
      Discoveries discoveries,
      TableReader reader,
      RecordWriter writer,
      VersionPublisher publisher,
      BooleanSupplier isStillHere) {
    this.discoveries = discoveries;
    this.reader = reader;
    this.writer = writer;
    this.publisher = publisher;
    this.isStillHere = isStillHere;
  }

  /** Begins the log of a table that it has never told of. */
  Backlog begin(Start start, TableOrigin origin) {
    LogStart chosen = LogStart.choose(reader, discoveries, start, origin, writer.nowMs());
    return closedOnFailure(
        chosen.rest(),
        () -> {
          writer.write(
              chosen.discovery().foretelling(chosen.hole()),
              state -> state.identifiedBy(chosen.version()));
          if (chosen.discovery().envelope().reason() == Reason.HISTORY
              || chosen.rest().remaining() > 0) {
            claim();
          }
          publisher.publish(chosen.version(), chosen.hole());
        });
  }

  /** Goes on from the state in which a drop left the table. */
  Backlog resume(TableState former, @Nullable FormerName renamedFrom) {
    VersionPosition position = former.position();
    Hole owed = former.baselines().owesGap() ? Hole.of(Reason.VERSIONS_GONE) : Hole.NONE;
    // Restating that version ends it again. If it has partly expired, the next one does as well.
    Optional<TableVersion> last = finishedVersionAt(position).filter(this::isRetained);
    if (last.isPresent()) {
      rediscover(former, renamedFrom, owed);
      publisher.publish(last.get(), Hole.NONE);
      return after(position);
    }
    Backlog rest = after(position);
    return closedOnFailure(
        rest,
        () -> {
          TableVersion first = rest.next();
          Hole hole = rest.takeHole();
          rediscover(former, renamedFrom, hole.isEmpty() ? owed : hole);
          publisher.publish(first, hole);
        });
  }

  /** Goes on from a drop of which only the last version is known. */
  Backlog resume(VersionPosition position, @Nullable FormerName renamedFrom) {
    return finishedVersionAt(position)
        .map(version -> resume(discoveries.stateAt(version), renamedFrom))
        .orElseGet(() -> restartAfter(position, renamedFrom));
  }

  /**
   * Goes on from a log that holds neither a discovery nor a baseline any more. Its readers have all
   * that it told, so a baseline that changes nothing will do.
   */
  Backlog recover(VersionPosition position) {
    Optional<TableVersion> last = finishedVersionAt(position).filter(this::isRetained);
    if (last.isEmpty()) {
      return restartAfter(position, null);
    }
    writer.amend(discoveries.stateAt(last.get()).owingBaselines(Reason.AGE));
    publisher.publish(last.get(), Hole.NONE);
    return after(position);
  }

  /**
   * Which snapshots were announced is not known, and none may be told twice. So the log starts
   * again with the oldest readable version that it has not finished, and a gap.
   */
  private Backlog restartAfter(VersionPosition position, @Nullable FormerName renamedFrom) {
    Backlog rest = position.isKnown() ? after(position) : Backlog.ofLatest(reader);
    return closedOnFailure(
        rest,
        () -> {
          TableVersion first = rest.next();
          Hole hole = rest.takeHole().plus(Reason.VERSIONS_GONE, List.of(), List.of());
          rediscover(discoveries.stateAt(first), renamedFrom, hole);
          publisher.publish(first, hole);
        });
  }

  private void rediscover(TableState former, @Nullable FormerName renamedFrom, Hole hole) {
    writer.write(
        discoveries.ofReturn(former, renamedFrom, writer.nowMs()).foretelling(hole),
        state -> state.remembering(former));
    claim();
    if (renamedFrom != null) {
      LOG.info("{}: renamed from {}", writer.cursor().table(), renamedFrom.table());
    }
  }

  /**
   * Stores the discovery before any commit is announced. A rename after the check finds it, and
   * waits for this name's drop. After an earlier one, the commits are left to the new name.
   */
  private void claim() {
    writer.store();
    if (!isStillHere.getAsBoolean()) {
      throw new RenameUnderWayException(0);
    }
  }

  private Optional<TableVersion> finishedVersionAt(VersionPosition position) {
    return position.isKnown() && position.finished()
        ? reader.versionAt(position)
        : Optional.empty();
  }

  /** Whether the table still holds the snapshot of the version's main, and so its files. */
  private boolean isRetained(TableVersion version) {
    SnapshotInfo head = version.head(Ref.MAIN);
    return head == null || reader.latest().holds(head.pointer());
  }

  private Backlog after(VersionPosition position) {
    return new Backlog(reader, reader.metadataLog().since(position));
  }

  private static Backlog closedOnFailure(Backlog backlog, Runnable work) {
    try {
      work.run();
      return backlog;
    } catch (RuntimeException | Error e) {
      backlog.close();
      throw e;
    }
  }
}
