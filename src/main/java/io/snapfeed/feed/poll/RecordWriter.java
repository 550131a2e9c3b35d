package io.snapfeed.feed.poll;

import io.snapfeed.codec.CloudEvents;
import io.snapfeed.codec.HashChain;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Details;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Part;
import io.snapfeed.event.Tally;
import io.snapfeed.feed.Batch;
import io.snapfeed.feed.Outlet;
import io.snapfeed.feed.OutletClosedException;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.OpenEvent;
import io.snapfeed.history.Planner;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.history.Step;
import io.snapfeed.history.TableState;
import io.snapfeed.history.VersionPosition;
import io.snapfeed.iceberg.diff.FileDiff;
import io.snapfeed.log.ChainLink;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Numbers, chains and encodes one table's records, and hands them to the outlet in batches. Records
 * are held back until a metadata version is done, unless they grow large, so that a failure usually
 * leaves the cursor where it was.
 */
final class RecordWriter {
  private static final int BATCH_BYTES = 1 << 20;

  private final Engine engine;
  private final Outlet outlet;
  private final CatchUpProgress progress;
  private final Deque<InFlight> inFlight = new ArrayDeque<>();
  private final List<Batch.Entry> pending = new ArrayList<>();
  private int pendingBytes;
  private Cursor cursor;

  /** How many pending records will be published in any case, and the cursor after them. */
  private int kept;

  private Cursor keptCursor;
  private Cursor publishedCursor;

  private record InFlight(int bytes, CompletableFuture<Void> stored) {}

  RecordWriter(Engine engine, Outlet outlet, Cursor cursor, CatchUpProgress progress) {
    this.engine = engine;
    this.outlet = outlet;
    this.progress = progress;
    this.cursor = cursor;
    this.keptCursor = cursor;
    this.publishedCursor = cursor;
  }

  Cursor cursor() {
    return cursor;
  }

  TableState state() {
    return cursor.state();
  }

  long nowMs() {
    return engine.clock().millis();
  }

  /** Changes the state without a record. It is stored with the next one. */
  void amend(TableState state) {
    cursor = cursor.withState(state);
  }

  void write(Step withoutFiles) {
    write(withoutFiles, UnaryOperator.identity());
  }

  /** Writes a step, and adds to the state after it what its records do not say. */
  void write(Step withoutFiles, UnaryOperator<TableState> amendment) {
    Event event = withoutFiles.toEvent();
    write(event, amendment.apply(state().apply(event)));
  }

  /** Closes the open event, if there is one, as one that cannot be finished, and adds a gap. */
  void abortOpenEvent(List<Long> lostSnapshots) {
    OpenEvent open = cursor.open();
    if (open != null) {
      VersionPosition lastWhole = state().position();
      Event aborted =
          new Event(
              open.envelope(),
              Details.NONE,
              Tally.NONE,
              /* aborted= */ true,
              /* endOfCommit= */ false);
      write(aborted, state().apply(aborted));
      write(Planner.gapAfter(open.envelope(), lostSnapshots, lastWhole, nowMs()));
      endVersion();
    }
  }

  private void write(Event event, TableState after) {
    new EventParts(this, engine.options().partBytes(), event, null).finish(after);
  }

  /** Writes an event with its files, or the rest of it if it is the open one. */
  void write(Event event, SnapshotPair pair, FileDiff files, TableState after) {
    EventParts parts = new EventParts(this, engine.options().partBytes(), event, pair);
    files.forEach(parts::add);
    parts.finish(after);
    keepIfLarge();
  }

  void append(
      Event event,
      Part part,
      Details details,
      @Nullable String overflow,
      FileLists files,
      TableState state,
      @Nullable OpenEvent open) {
    long sequence = cursor.sequence() + 1;
    FeedRecord record =
        new FeedRecord(
            cursor.table(),
            sequence,
            previousHash(),
            event.envelope(),
            part,
            details,
            overflow,
            files,
            part.last() ? event.tally() : null);
    byte[] value = engine.encoder().encode(record);
    if (value.length > outlet.largestRecord()) {
      // Kafka would refuse the whole transaction, with the other tables' records.
      throw new ActionRequiredException(
          ("Record %s takes %s bytes, and Kafka accepts %s. Raise both the events topic's"
               + " max.message.bytes and kafka.max.request.size, and restart. Or lower part.size,"
               + " or turn files.statistics off.")
              .formatted(sequence, value.length, outlet.largestRecord()));
    }
    boolean isDrop = event.envelope().type() == EventType.TABLE_DROPPED;
    pending.add(
        new Batch.Entry(
            sequence,
            event.envelope(),
            part,
            CloudEvents.headers(record, engine.encoder().contentType()),
            ByteBuffer.wrap(value),
            isDrop && state().exists() ? state() : null));
    pendingBytes += value.length;
    String hash = HashChain.hash(value);
    cursor =
        open == null
            ? cursor.after(event, state, sequence, hash)
            : cursor.inside(open, sequence, hash);
    progress.addFiles(files.size());
  }

  /** Marks a point from which the feed can resume, and publishes up to it if much is pending. */
  void keepIfLarge() {
    if (pendingBytes >= Math.min(BATCH_BYTES, engine.options().transactionBytes())) {
      keep();
      flush();
    }
  }

  /**
   * Marks the end of a version. It goes out at once if the outlet is idle, and otherwise with those
   * that follow.
   */
  void endVersion() {
    keep();
    if (inFlight.stream().allMatch(batch -> batch.stored().isDone())) {
      flush();
    }
    keepIfLarge();
  }

  /** Publishes all that is written, and returns once it is stored. */
  void store() {
    keep();
    flush();
    awaitInFlight(0);
  }

  /** Publishes what is kept, forgets the rest, and returns the cursor once that is stored. */
  Cursor close() {
    pending.subList(kept, pending.size()).clear();
    flush();
    awaitInFlight(0);
    return publishedCursor;
  }

  private @Nullable String previousHash() {
    return cursor.sequence() > 0 && cursor.lastHash() == null
        ? ChainLink.LOST_HASH
        : cursor.lastHash();
  }

  private void keep() {
    if (pending.size() > kept) {
      kept = pending.size();
      keptCursor = cursor;
    }
  }

  private void flush() {
    if (!pending.isEmpty()) {
      Batch batch = new Batch(List.copyOf(pending), keptCursor);
      pending.clear();
      pendingBytes = 0;
      kept = 0;
      awaitInFlight(engine.options().transactionBytes());
      inFlight.add(new InFlight(batch.bytes(), engine.publish(outlet, batch)));
      publishedCursor = batch.cursor();
    }
  }

  /** Bounding each table's share keeps a huge commit from filling the queue ahead of the others. */
  private void awaitInFlight(int maxBytes) {
    while (!inFlight.isEmpty()
        && (inFlight.getFirst().stored().isDone()
            || inFlight.stream().mapToLong(InFlight::bytes).sum() > maxBytes)) {
      try {
        inFlight.getFirst().stored().join();
      } catch (CompletionException | CancellationException e) {
        throw new OutletClosedException(e);
      }
      inFlight.removeFirst();
    }
  }
}
