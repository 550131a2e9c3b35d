package io.snapfeed.restore;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.concurrent.OrderedWork;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.Totals;
import io.snapfeed.log.FileFold;
import io.snapfeed.replay.NoAnswerException;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ReplayedTable;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.restore.LaterPoint.Outcome;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Finds the first later point whose files are all there. It reads on in the log, checks each file
 * that is added, and keeps only the missing ones in mind. For one search.
 */
final class WholePointSearch {
  private static final long MAX_CHECKS = 1_000_000;

  private final TableHistory history;
  private final FileWorkers workers;
  private final FileFinder finder;
  private final ResolvedPoint start;
  private final String ref;

  /** How often each missing file is live, and how the event being read changes that. */
  private final Map<Long, Integer> missing = new HashMap<>();

  private final Map<Long, Integer> change = new HashMap<>();

  /** The snapshot that the records read so far lead to; null if the log lost track. */
  private @Nullable Long reached;

  private boolean folding;
  private long observedAtMs;
  private long checks;
  private LaterPoint result;

  WholePointSearch(
      TableHistory history, ResolvedPoint start, FileFinder finder, FileWorkers workers) {
    this.history = history;
    this.workers = workers;
    this.finder = finder;
    this.start = start;
    this.ref =
        start.refs().stream()
            .filter(state -> state.name().equals(start.ref()) && state.followed())
            .map(RefState::name)
            .findFirst()
            .orElse(Ref.MAIN);
    this.result = new LaterPoint(Outcome.NONE, start.table(), ref, start.sequence(), null, 0);
  }

  LaterPoint after(FoundFiles found) {
    ResolvedPoint from = ref.equals(start.ref()) ? start : commitOfSnapshot();
    reached = start.snapshotId();
    found.missing().forEach(i -> missing.merge(key(found.logged(i)), 1, Integer::sum));
    if (!ref.equals(start.ref()) && !isAt(from, reached)) {
      startOnMain(from);
    }
    readOn(from.table(), from.sequence() + 1);
    String nameNow = history.reader().table();
    if (!nameNow.equals(from.table()) && result.outcome() == Outcome.NONE) {
      readOn(nameNow, 1);
    }
    return result;
  }

  /** What is later than a tag is what came after its snapshot. */
  private ResolvedPoint commitOfSnapshot() {
    try {
      return history.resolve(new Point.Snapshot(requireNonNull(start.snapshotId())));
    } catch (NoAnswerException e) {
      return start;
    }
  }

  private boolean isAt(ResolvedPoint point, @Nullable Long snapshotId) {
    return point.refs().stream()
        .anyMatch(
            state ->
                state.name().equals(ref)
                    && Objects.equals(state.snapshot().snapshotId(), snapshotId));
  }

  /** The point is beside main, whose later events build on other files. */
  private void startOnMain(ResolvedPoint from) {
    missing.clear();
    try {
      ReplayedTable main =
          history.under(from.table()).stateAt(new Point.Sequence(ref, from.sequence()));
      reached = main.position().snapshotId();
      new FoundFiles(main.files(), finder, workers)
          .missing()
          .forEach(i -> missing.merge(key(main.files().get(i)), 1, Integer::sum));
    } catch (NoAnswerException e) {
      reached = null;
    }
  }

  /** Files are checked ahead, and each result is folded in its turn. */
  private void readOn(String table, long fromSequence) {
    try (OrderedWork<Runnable> steps = workers.inOrder(Runnable::run)) {
      history
          .reader()
          .of(table)
          .records(
              fromSequence,
              sequence -> true,
              record -> {
                if (isFolded(record)) {
                  submit(record, steps);
                }
                return result.outcome() == Outcome.NONE;
              });
      if (result.outcome() == Outcome.NONE) {
        steps.finish();
      }
    }
  }

  private boolean isFolded(FeedRecord record) {
    Envelope envelope = record.envelope();
    if (record.part().first()) {
      // A table that was renamed back has its older events under this name too.
      boolean isLater =
          Objects.equals(envelope.tableUuid(), start.tableUuid())
              && (record.table().equals(start.table()) || envelope.observedAtMs() >= observedAtMs);
      observedAtMs = isLater ? envelope.observedAtMs() : observedAtMs;
      folding =
          isLater
              && ref.equals(envelope.refName())
              && FileFold.changesBranch(envelope)
              && FileFold.appliesTo(envelope, reached)
              && (reached == null || !reached.equals(envelope.snapshotId()));
    }
    return folding;
  }

  private void submit(FeedRecord record, OrderedWork<Runnable> steps) {
    if (record.part().first()) {
      steps.submit(() -> change::clear);
    }
    FileFold.apply(
        record.files(),
        (file, sequenceNumber) -> steps.submit(() -> () -> removed(file)),
        file ->
            steps.submit(
                () -> {
                  boolean isMissing = finder.find(file).size() != file.sizeBytes();
                  return () -> added(file, isMissing);
                }));
    if (record.part().last() && !record.part().aborted()) {
      reached = record.envelope().snapshotId();
      steps.submit(() -> () -> ended(record));
    }
  }

  private void removed(ContentFile file) {
    long key = key(file);
    if (missing.containsKey(key)) {
      change.merge(key, -1, Integer::sum);
    }
  }

  private void added(ContentFile file, boolean isMissing) {
    workers.progress().did("Looked for a whole point among", ++checks, 0);
    if (isMissing) {
      change.merge(key(file), 1, Integer::sum);
    }
  }

  private void ended(FeedRecord last) {
    Envelope envelope = last.envelope();
    if (FileFold.startsAfresh(envelope)) {
      missing.clear();
    }
    change.forEach(
        (key, difference) ->
            missing.compute(
                key,
                (same, live) -> {
                  int copies = requireNonNullElse(live, 0) + difference;
                  return copies > 0 ? copies : null;
                }));
    Totals totals = requireNonNull(last.tally()).totals();
    boolean isWhole = missing.isEmpty() && totals != null && totals.dataFiles() > 0;
    if (result.outcome() == Outcome.NONE && (isWhole || checks >= MAX_CHECKS)) {
      result =
          new LaterPoint(
              isWhole ? Outcome.WHOLE : Outcome.UNKNOWN,
              last.table(),
              ref,
              last.sequence(),
              isWhole ? envelope.snapshotId() : null,
              envelope.changedAtMs());
    }
  }

  private static long key(ContentFile file) {
    return PathDigest.of(file.id().toString()).asLong();
  }
}
