package io.snapfeed.feed.poll;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.FormerName;
import io.snapfeed.event.Reason;
import io.snapfeed.feed.Outlet;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.CursorLoss;
import io.snapfeed.history.Hole;
import io.snapfeed.history.OpenEvent;
import io.snapfeed.history.Planner;
import io.snapfeed.history.Presence;
import io.snapfeed.history.Start;
import io.snapfeed.history.TableState;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.catalog.folder.VersionNumbers;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Brings one table's log up to date, one poll at a time. Polls never overlap. */
public final class TablePoller {
  private final Engine engine;
  private final TableSource source;
  private final Outlet outlet;
  private final Surroundings surroundings;
  private final PastFinder pastFinder;
  private final GracePeriod grace;
  private final GracePeriod dropGrace;
  private final AtomicBoolean wasRenamed = new AtomicBoolean();
  private volatile Cursor cursor;
  private volatile @Nullable String token;
  private volatile boolean isAbsent;

  public TablePoller(
      Engine engine, TableSource source, Cursor cursor, Outlet outlet, Surroundings surroundings) {
    this.engine = engine;
    this.source = source;
    this.cursor = cursor;
    this.outlet = outlet;
    this.surroundings = surroundings;
    this.pastFinder = new PastFinder(surroundings, engine.clock());
    this.dropGrace = new GracePeriod(engine.options().dropGrace());
    this.grace = new GracePeriod(engine.options().gapGrace());
  }

  /** As stored. */
  public Cursor cursor() {
    return cursor;
  }

  /** Whether the last poll found no such table. */
  public boolean isAbsent() {
    return isAbsent;
  }

  /** Lets the next poll do without {@code drop.grace}: the table has another name now. */
  public void expectDrop() {
    wasRenamed.set(true);
  }

  /** Whether a poll that found this token would write nothing. Null stands for no such table. */
  public boolean isUpToDate(@Nullable String current, long baselineRequestedAtMs) {
    return current == null
        ? isAbsent
        : current.equals(token) && wantedBaseline(cursor.state(), baselineRequestedAtMs).isEmpty();
  }

  /**
   * When it returns, every change made before the call is stored. When it fails, the cursor is at a
   * point from which the next poll resumes.
   *
   * @throws RenameUnderWayException if the poll is to be repeated soon
   */
  public void poll(long baselineRequestedAtMs) {
    grace.beginPoll();
    dropGrace.beginPoll();
    boolean expectsDrop = wasRenamed.getAndSet(false);
    boolean needsMetadata = wantedBaseline(cursor.state(), baselineRequestedAtMs).isPresent();
    Lookup lookup = source.lookup(cursor.table(), needsMetadata ? null : token);
    if (lookup == Lookup.Nothing.UNCHANGED) {
      return;
    }
    token = null;
    if (lookup instanceof Lookup.Found) {
      isAbsent = false;
      requireUsable(baselineRequestedAtMs);
    } else if (cursor.holdsTable()) {
      requireUsable(baselineRequestedAtMs);
      if (!expectsDrop && !dropGrace.isOver()) {
        throw new RetryLaterException(
            "The table is not found. If that lasts for drop.grace, the feed publishes its drop.");
      }
    }
    CatchUpProgress progress = new CatchUpProgress(cursor.table());
    RecordWriter writer = new RecordWriter(engine, outlet, cursor, progress);
    try {
      if (lookup instanceof Lookup.Found found) {
        try (TableReader reader = new TableReader(engine, found)) {
          catchUp(reader, writer, progress, found, baselineRequestedAtMs);
        }
      } else {
        drop(writer, Reason.NOT_FOUND);
      }
    } finally {
      cursor = writer.close();
    }
    progress.finish();
    grace.reset();
    token = lookup instanceof Lookup.Found found ? found.token() : null;
    isAbsent = token == null;
  }

  /** Says in the log that the settings no longer include the table. */
  public static Cursor unwatch(Engine engine, Cursor cursor, Outlet outlet) {
    RecordWriter writer =
        new RecordWriter(engine, outlet, cursor, new CatchUpProgress(cursor.table()));
    writer.abortOpenEvent(List.of());
    writer.write(Planner.unwatch(writer.state(), writer.nowMs()));
    writer.endVersion();
    return writer.close();
  }

  private void catchUp(
      TableReader reader,
      RecordWriter writer,
      CatchUpProgress progress,
      Lookup.Found found,
      long baselineRequestedAtMs) {
    TableVersion latest = reader.latest();
    if (!latest.isSameTable(writer.state().position().uuid())) {
      drop(writer, Reason.RECREATED);
    } else if (writer.state().exists()) {
      requireNotStale(writer.state(), latest);
    }
    VersionPublisher publisher = new VersionPublisher(engine.planner(), reader, writer, grace);
    OpenEvent open = writer.cursor().open();
    if (open != null) {
      publisher.resume(open);
    }
    try (Backlog backlog =
        writer.state().exists()
            ? new Backlog(reader, reader.metadataLog().since(writer.state().position()))
            : open(
                writer.cursor(),
                latest,
                new LogOpener(
                    engine.planner().discoveries(),
                    reader,
                    writer,
                    publisher,
                    () -> isStillHere(found)))) {
      progress.expectVersions(backlog.remaining());
      while (backlog.remaining() > 0) {
        TableVersion version = backlog.next();
        publisher.publish(version, backlog.takeHole());
        progress.addVersion();
        wantedBaseline(writer.state(), baselineRequestedAtMs)
            .ifPresent(
                reason -> {
                  writer.amend(writer.state().owingBaselines(reason));
                  publisher.publish(version, Hole.NONE);
                });
      }
    }
  }

  private Backlog open(Cursor reached, TableVersion latest, LogOpener opener) {
    TableState state = reached.state();
    boolean isDropped = state.presence() == Presence.DROPPED;
    if (reached.holdsTable()) {
      return opener.recover(state.position());
    }
    PastFinder.Past past = pastFinder.find(reached, latest);
    PastFinder.Left left = past.left();
    if (left != null) {
      FormerName renamedFrom = left.table().equals(reached.table()) ? null : left.asFormerName();
      Optional<TableState> former =
          surroundings.directory().stateBefore(left.table(), left.departure().sequence());
      former.ifPresent(known -> requireNotStale(known, latest));
      return former.isPresent()
          ? opener.resume(former.get(), renamedFrom)
          : opener.resume(left.departure().position(), renamedFrom);
    } else if (isDropped && state.position().isOf(latest.uuid())) {
      // Without a UUID it may be the same table, whose history must not be told twice.
      return opener.begin(Start.Mode.CURRENT, TableOrigin.OLD);
    }
    TableOrigin origin = surroundings.origin().get();
    return opener.begin(
        engine.options().start(),
        origin.withTurnedUp((isDropped || origin.turnedUp()) && !past.isCopy()));
  }

  private boolean isStillHere(Lookup.Found found) {
    Lookup now = source.lookup(cursor.table(), found.token());
    return now == Lookup.Nothing.UNCHANGED
        || (now instanceof Lookup.Found later
            && found.version().isSameTable(later.version().uuid()));
  }

  /**
   * Times alone can mislead: after a rename or an absence, the position has the feed's time, which
   * is later than that of the versions that are still to be published.
   */
  private void requireNotStale(TableState state, TableVersion latest) {
    if (Planner.seemsStale(state, latest)
        && !VersionNumbers.isAfter(latest.location(), state.position().metadataLocation())
        && !grace.isOver()) {
      throw new RetryLaterException(
          String.format(
              "The catalog answers with %s, which is older than the published %s. If that lasts for"
                  + " gap.grace, the feed publishes a gap and continues from the older version.",
              latest.location(), state.position().metadataLocation()));
    }
  }

  /** Going on from a lost cursor may repeat sequence numbers, so only an operator can choose to. */
  private void requireUsable(long baselineRequestedAtMs) {
    CursorLoss loss = cursor.loss();
    if (loss != null && baselineRequestedAtMs <= loss.foundAtMs()) {
      throw new ActionRequiredException(
          String.format(
              "Its cursor could not be rebuilt: %s. Run `snapfeed baseline` on the table to"
                  + " continue after record %s. The table's log then has a gap and a break in its"
                  + " hash chain.",
              loss.why(), cursor.sequence()));
    }
  }

  private Optional<Reason> wantedBaseline(TableState state, long requestedAtMs) {
    long now = engine.clock().millis();
    boolean requested =
        state.exists()
            && state.position().finished()
            && requestedAtMs <= now
            && state.baselines().lastObservedAtMs() < requestedAtMs;
    return requested
        ? Optional.of(Reason.REQUESTED)
        : engine.options().baselines().wanted(state, now);
  }

  private static void drop(RecordWriter writer, Reason reason) {
    writer.abortOpenEvent(List.of());
    if (writer.cursor().holdsTable()) {
      writer.write(Planner.drop(writer.state(), reason, writer.nowMs()));
      writer.endVersion();
    }
  }
}
