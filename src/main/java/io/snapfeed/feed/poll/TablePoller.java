package io.snapfeed.feed.poll;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.Reason;
import io.snapfeed.feed.Outlet;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.Hole;
import io.snapfeed.history.OpenEvent;
import io.snapfeed.history.Planner;
import io.snapfeed.history.Presence;
import io.snapfeed.history.Start;
import io.snapfeed.history.TableState;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Brings one table's log up to date, one poll at a time. Polls never overlap. */
public final class TablePoller {
  private final Engine engine;
  private final TableSource source;
  private final Outlet outlet;
  private final Function<TableVersion, TableOrigin> origin;
  private final GracePeriod grace;
  private volatile Cursor cursor;
  private volatile @Nullable String token;
  private volatile boolean isAbsent;

  public TablePoller(
      Engine engine,
      TableSource source,
      Cursor cursor,
      Outlet outlet,
      Function<TableVersion, TableOrigin> origin) {
    this.engine = engine;
    this.source = source;
    this.cursor = cursor;
    this.outlet = outlet;
    this.origin = origin;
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

  /** Whether a poll that found this token would write nothing. Null stands for no such table. */
  public boolean isUpToDate(@Nullable String current, long baselineRequestedAtMs) {
    return current == null
        ? isAbsent
        : current.equals(token) && wantedBaseline(cursor.state(), baselineRequestedAtMs).isEmpty();
  }

  /**
   * When it returns, every change made before the call is stored. When it fails, the cursor is at a
   * point from which the next poll resumes.
   */
  public void poll(long baselineRequestedAtMs) {
    grace.beginPoll();
    boolean needsMetadata = wantedBaseline(cursor.state(), baselineRequestedAtMs).isPresent();
    Lookup lookup = source.lookup(cursor.table(), needsMetadata ? null : token);
    if (lookup == Lookup.Nothing.UNCHANGED) {
      return;
    }
    token = null;
    CatchUpProgress progress = new CatchUpProgress(cursor.table());
    RecordWriter writer = new RecordWriter(engine, outlet, cursor, progress);
    try {
      if (lookup instanceof Lookup.Found found) {
        try (TableReader reader = new TableReader(engine, found)) {
          catchUp(reader, writer, progress, baselineRequestedAtMs);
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
      long baselineRequestedAtMs) {
    TableVersion latest = reader.latest();
    if (!latest.isSameTable(writer.state().position().uuid())) {
      drop(writer, Reason.RECREATED);
    } else if (writer.state().exists()
        && Planner.seemsStale(writer.state(), latest)
        && !grace.isOver()) {
      throw new RetryLaterException(
          String.format(
              "The catalog answers with %s, which is older than the published %s. If that lasts for"
                  + " gap.grace, the feed follows it back after a gap.",
              latest.location(), writer.state().position().metadataLocation()));
    }
    VersionPublisher publisher = new VersionPublisher(engine.planner(), reader, writer, grace);
    OpenEvent open = writer.cursor().open();
    if (open != null) {
      publisher.resume(open);
    }
    try (Backlog backlog =
        writer.state().exists()
            ? new Backlog(reader, reader.metadataLog().since(writer.state().position()))
            : discover(reader, writer, publisher)) {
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

  private Backlog discover(TableReader reader, RecordWriter writer, VersionPublisher publisher) {
    TableState state = writer.state();
    boolean isSuccessor =
        state.presence() == Presence.DROPPED
            && !Objects.equals(state.position().uuid(), reader.latest().uuid());
    // A table that comes back, or whose log retention has cut, is restated; its history must not be
    // told twice.
    boolean returns = writer.cursor().sequence() > 0 && !isSuccessor;
    LogStart start =
        LogStart.choose(
            reader,
            engine.planner(),
            returns ? Start.Mode.CURRENT : engine.options().start(),
            returns
                ? TableOrigin.OLD
                : isSuccessor ? TableOrigin.NEW : origin.apply(reader.latest()),
            writer.nowMs());
    Hole hole =
        returns && state.presence() == Presence.UNSEEN
            ? Hole.of(Reason.VERSIONS_GONE)
            : start.hole();
    writer.write(start.discovery().foretelling(hole));
    publisher.publish(start.version(), hole);
    return start.rest();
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
    if (writer.cursor().sequence() > 0 && writer.state().presence() != Presence.DROPPED) {
      writer.write(Planner.drop(writer.state(), reason, writer.nowMs()));
      writer.endVersion();
    }
  }
}
