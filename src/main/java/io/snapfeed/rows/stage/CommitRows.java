package io.snapfeed.rows.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Change;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.TableSchema;
import io.snapfeed.kafka.follow.PostponedException;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.rows.RowChange;
import io.snapfeed.rows.RowOp;
import io.snapfeed.rows.diff.Bookmark;
import io.snapfeed.rows.diff.ChangeStream;
import io.snapfeed.rows.diff.RowDifference;
import io.snapfeed.rows.diff.RowMemory;
import io.snapfeed.rows.format.ChangeSource;
import io.snapfeed.rows.layout.RowLayout;
import io.snapfeed.rows.stage.RowCursor.Copy;
import io.snapfeed.rows.stage.RowCursor.Mode;
import io.snapfeed.rows.stage.RowCursor.OpenCommit;
import io.snapfeed.rows.stage.RowCursor.Sent;
import io.snapfeed.rows.stage.RowCursor.Shape;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes the log's last commit of one table, and keeps the table's cursor. A large commit takes
 * several transactions, each with a bookmark from which the next owner goes on.
 */
final class CommitRows {
  private static final Logger LOG = LoggerFactory.getLogger(CommitRows.class);

  /** A long read gives its memory up after this long, if another table waits for some. */
  private static final Duration SLICE = Duration.ofSeconds(10);

  private static final Duration ASK_AGAIN = Duration.ofMillis(200);
  private static final Duration AFTER_GIVING_WAY = Duration.ofSeconds(1);

  private final RowStage stage;
  private final TableContext table;
  private final RowTopic topic;
  private volatile RowCursor cursor;
  private volatile @Nullable RowDifference reading;

  /**
   * The size of a read that had to wait, so that its manifests are not read again before its turn.
   */
  private long awaitedBytes;

  CommitRows(RowStage stage, TableContext table, RowCursor cursor) {
    this.stage = stage;
    this.table = table;
    this.cursor = cursor;
    this.topic = new RowTopic(stage, table);
  }

  RowCursor cursor() {
    return cursor;
  }

  @Nullable Double progress() {
    RowDifference difference = reading;
    return difference == null ? null : difference.progress();
  }

  /** Stores the cursor with whatever the table's context flushes next. */
  void moveTo(RowCursor next) {
    next.store(cursor, table);
    cursor = next;
  }

  void save(RowCursor next) {
    next.store(cursor, table);
    table.flush();
    cursor = next;
  }

  /** Takes the commit's rows to be in the copy already, and publishes nothing. */
  void adopt(TableVersions versions) {
    Sent sent = cursor.sent();
    save(
        cursor
            .withSent(
                new Sent(
                    sent.topic(), sent.position(), sent.sequence(), false, requestedAtMs(), null))
            .settled(Copy.at(cursor.log(), null), versions.shape(/* followed= */ false), false));
  }

  /**
   * Publishes the commit from its first change, whether or not a part of it was published before.
   */
  void publish(Mode mode, TableVersions versions) {
    var unused = run(mode, null, versions);
  }

  /** Finishes the open commit. False, with nothing published, if its changes are others now. */
  boolean resume(TableVersions versions) {
    OpenCommit open = requireNonNull(cursor.sent().open());
    boolean canFollow = !follows(open.mode()) || versions.layoutChange().obstacle().isEmpty();
    return canFollow && run(open.mode(), open, versions);
  }

  /** Whether the changes continue rows that the copy holds. */
  private boolean follows(Mode mode) {
    return mode == Mode.CHANGES && cursor.copy() != null && !cursor.copy().holdsNothing();
  }

  private boolean run(Mode mode, @Nullable OpenCommit open, TableVersions versions) {
    LoggedTable log = cursor.log();
    if (log.phase() == LoggedTable.Phase.DROPPED) {
      endWithDrop(mode);
      return true;
    } else if (open == null && !needsReading(mode, versions)) {
      finish(mode, begin(mode, null, versions.layout()), versions);
      return true;
    }
    RowMemory.Lease lease = awaitedBytes > 0 ? lease(awaitedBytes) : null;
    try (RowDifference difference =
        stage.differ().compare(follows(mode) ? versions.sinceCopy() : versions.wholeTable())) {
      lease = lease != null ? lease : lease(difference.bytes());
      reading = lease.isLarge() ? difference : null;
      RowLayout layout = versions.layout();
      String plan =
          difference.settle(lease.budget())
              + "-"
              + HashChain.hash(Json.write(layout)).substring(0, 16);
      if (open != null && !open.plan().equals(plan)) {
        return false;
      }
      // Changes that were published cannot be taken back, so where files may be gone it looks
      // first.
      boolean mayBeGone = !versions.holdsTarget() || (follows(mode) && !versions.holdsCopy());
      if (open == null && (mayBeGone || mode == Mode.RESTATE)) {
        difference.requireFiles();
      }
      if (open == null
          && follows(mode)
          && log.owed().onlyCompacts()
          && difference.cancelsOut(lease.budget())) {
        finish(mode, begin(mode, null, layout), versions);
        return true;
      }
      try (ChangeStream changes =
          difference.read(lease.budget(), open == null ? Bookmark.START : open.bookmark())) {
        ChangeWriter writer = begin(mode, open, layout);
        writeAll(changes, writer, mode, plan, lease.isLarge() ? difference.bytes() : 0);
        finish(mode, writer, versions);
      }
      return true;
    } catch (ActionRequiredException e) {
      // The table may go on without this commit, and its next flush must not hold a part of it.
      table.discard();
      topic.forget();
      throw e;
    } finally {
      reading = null;
      if (lease != null) {
        lease.close();
      }
    }
  }

  private boolean needsReading(Mode mode, TableVersions versions) {
    LoggedTable log = cursor.log();
    Copy copy = cursor.copy();
    if (copy == null || !follows(mode)) {
      return log.main() != null;
    }
    boolean isTrusted =
        stage.options().compactions() == RowOptions.Compactions.TRUST && log.owed().onlyCompacts();
    return versions.mayRebind()
        || !(isTrusted || requireNonNull(copy.snapshot()).sameAs(log.main()));
  }

  private RowMemory.Lease lease(long bytes) {
    awaitedBytes = bytes;
    RowMemory.Lease lease =
        stage.differ().memory().lease(bytes).orElseThrow(() -> new PostponedException(ASK_AGAIN));
    awaitedBytes = 0;
    return lease;
  }

  private ChangeWriter begin(Mode mode, @Nullable OpenCommit open, RowLayout layout) {
    LoggedTable log = cursor.log();
    boolean truncates = mode == Mode.RESTATE && open == null;
    Change change = log.owed().change();
    if (change == null || (mode != Mode.CHANGES && log.owed().commits() > 1)) {
      change = mode == Mode.CHANGES ? Change.OVERWRITE : Change.BASELINE;
    }
    ChangeSource source =
        new ChangeSource(
            table.table(),
            log.snapshotId(),
            log.sequence(),
            layout.schema().schemaId(),
            change,
            log.changedAtMs());
    RowTopic.Checked checked = topic.open(cursor.sent(), truncates, !layout.keyIds().isEmpty());
    ChangeWriter writer =
        new ChangeWriter(stage, table, checked, layout, source, cursor.sent().position(), open);
    if (truncates) {
      writer.truncate();
    }
    return writer;
  }

  /** A read of so many bytes may give way to another table's; one of none never does. */
  private void writeAll(
      ChangeStream changes, ChangeWriter writer, Mode mode, String plan, long bytes) {
    long sliceEndNanos = System.nanoTime() + SLICE.toNanos();
    for (RowChange change = changes.next(); change != null; change = changes.next()) {
      writer.write(mode == Mode.CHANGES ? change : new RowChange(RowOp.READ, null, change.after()));
      if (table.isFull()) {
        OpenCommit open =
            new OpenCommit(mode, plan, changes.bookmark(), writer.counts(), writer.duplicateKeys());
        save(cursor.withSent(sentBy(writer, mode, open)));
        if (bytes > 0
            && changes.resumesCheaply()
            && System.nanoTime() - sliceEndNanos > 0
            && stage.differ().memory().isWanted()) {
          awaitedBytes = bytes;
          throw new PostponedException(AFTER_GIVING_WAY);
        }
      }
    }
  }

  private void finish(Mode mode, ChangeWriter writer, TableVersions versions) {
    LoggedTable log = cursor.log();
    Copy before = follows(mode) ? cursor.copy() : null;
    Long held = before == null ? Long.valueOf(0) : before.rows();
    Shape shape = versions.shape(before != null);
    boolean isNew =
        !cursor.sent().announced()
            || mode == Mode.RESTATE
            || cursor.shape() == null
            || !cursor.shape().layout().equals(shape.layout())
            || !requireNonNull(cursor.copy()).belongsTo(log.uuid());
    TableSchema schema =
        isNew ? shape.layout().shownSchema(stage.options().columns().maskSecret()) : null;
    if (before != null
        && log.owed().onlyCompacts()
        && writer.total() > 0
        && !versions.mayRebind()) {
      table.afterCommit(() -> reportDamage(log, writer));
    }
    RowCursor done = cursor.withSent(sentBy(writer, mode, null));
    sendRowCommit(
        done.sent(),
        writer.counts(),
        writer.duplicateKeys(),
        shape.layout().schema().schemaId(),
        schema);
    save(done.settled(Copy.at(log, held == null ? null : held + writer.growth()), shape, true));
  }

  /** A copy of a dropped table holds nothing, and has no schema. */
  private void endWithDrop(Mode mode) {
    RowCursor done = cursor;
    Map<String, Long> counts = ChangeWriter.noCounts();
    if (mode == Mode.RESTATE) {
      RowLayout layout = cursor.shape() != null ? cursor.shape().layout() : RowLayout.EMPTY;
      ChangeWriter writer = begin(mode, null, layout);
      done = cursor.withSent(sentBy(writer, mode, null));
      counts = writer.counts();
    }
    sendRowCommit(done.sent(), counts, 0, null, null);
    save(
        done.settled(
            cursor.copy() == null && done.sent().position() == 0 ? null : Copy.at(cursor.log(), 0L),
            cursor.shape(),
            false));
  }

  /** Whatever starts the copy afresh meets the request that stood when it began. */
  private Sent sentBy(ChangeWriter writer, Mode mode, @Nullable OpenCommit open) {
    Sent sent = cursor.sent();
    boolean startsAfresh = writer.beganHere() && (mode == Mode.RESTATE || cursor.copy() == null);
    writer.countOnCommit();
    return new Sent(
        writer.destination(),
        writer.position(),
        sent.sequence(),
        sent.announced(),
        startsAfresh ? writer.requestedAtMs() : sent.restatedAtMs(),
        open);
  }

  private long requestedAtMs() {
    return table.requestedAtMs(ControlRequest.Action.RESTATE).orElse(0L);
  }

  private void sendRowCommit(
      Sent sent,
      Map<String, Long> counts,
      long duplicateKeys,
      @Nullable Integer schemaId,
      @Nullable TableSchema schema) {
    LoggedTable log = cursor.log();
    boolean isDropped = log.phase() == LoggedTable.Phase.DROPPED;
    RowCommit commit =
        new RowCommit(
            table.table(),
            isDropped ? null : log.uuid(),
            log.sequence(),
            isDropped ? null : log.metadataLocation(),
            log.snapshotId(),
            schemaId,
            sent.position(),
            counts,
            duplicateKeys,
            log.changedAtMs(),
            sent.topic() == null ? null : sent.topic().name(),
            schema);
    table.send(
        new ProducerRecord<>(
            stage.names().commits(), table.table().getBytes(UTF_8), Json.write(commit)));
    table.afterCommit(() -> stage.metrics().committed(log.observedAtMs(), duplicateKeys));
  }

  private void reportDamage(LoggedTable log, ChangeWriter writer) {
    stage.metrics().compactionChangedRows();
    LOG.warn(
        "The compaction {} of {} changed rows: {}. A compaction must not change rows, so the engine"
            + " that ran it has damaged the table. The changes are published.",
        log.snapshotId(),
        table.table(),
        writer.counts());
  }
}
