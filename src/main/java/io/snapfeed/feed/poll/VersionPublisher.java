package io.snapfeed.feed.poll;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Details;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Reason;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.Tally;
import io.snapfeed.history.Hole;
import io.snapfeed.history.OpenEvent;
import io.snapfeed.history.Planner;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.history.Step;
import io.snapfeed.history.TableState;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.diff.FileDiff;
import io.snapfeed.iceberg.diff.SnapshotGoneException;
import io.snapfeed.memory.MemoryPool.Claim;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out the plan of one version after another, and plans again whenever it finds that files
 * are gone.
 */
final class VersionPublisher {
  private static final int STEPS_AHEAD = 16;

  /** Bounds one gap record, and the work of planning against an ever older cursor. */
  private static final int MAX_DEFERRED_GAP = 1000;

  private final Planner planner;
  private final TableReader reader;
  private final RecordWriter writer;
  private final GracePeriod grace;
  private final Map<Long, SnapshotPointer> unreadable = new HashMap<>();
  private Hole hole = Hole.NONE;

  VersionPublisher(Planner planner, TableReader reader, RecordWriter writer, GracePeriod grace) {
    this.planner = planner;
    this.reader = reader;
    this.writer = writer;
    this.grace = grace;
  }

  /**
   * Publishes a version. If it has nothing readable to tell, it is left for a later gap to name, so
   * that a long lost stretch makes one gap.
   */
  void publish(TableVersion version, Hole before) {
    if (before.reason() != null) {
      hole = hole.plus(before.reason(), before.versions(), before.snapshotIds());
    }
    try (Claim plan = reader.heap().claimForPlanning(writer.state(), version)) {
      planAndCarryOut(version);
    }
    writer.endVersion();
  }

  private void planAndCarryOut(TableVersion version) {
    Set<SnapshotPair> probed = new HashSet<>();
    boolean metLoss = false;
    boolean done = false;
    while (!done) {
      List<Step> steps = planner.plan(writer.state(), version, hole, unreadable, writer.nowMs());
      try {
        boolean isOutOfDate =
            metLoss && steps.size() > STEPS_AHEAD && findLosses(version, steps, probed);
        done = !isOutOfDate && (defer(version, steps) || carryOut(version, steps));
      } catch (SnapshotGoneException e) {
        acceptLoss(e);
        metLoss = true;
      }
    }
  }

  /**
   * Losses seldom come alone, and planning a long history again for each would take quadratic time.
   * So this looks for all of them in one pass, and returns whether it found any.
   */
  private boolean findLosses(TableVersion version, List<Step> steps, Set<SnapshotPair> probed) {
    int before = unreadable.size();
    for (Step step : steps) {
      SnapshotPair planned = step.pair();
      if (planned != null && !isLost(planned.target())) {
        SnapshotPair pair =
            isLost(planned.base()) ? new SnapshotPair(null, planned.target()) : planned;
        try {
          if (probed.add(pair)) {
            reader.probe(version, pair);
          }
        } catch (SnapshotGoneException e) {
          acceptLoss(e);
        }
      }
    }
    return unreadable.size() > before;
  }

  private boolean isLost(@Nullable SnapshotPointer snapshot) {
    return snapshot != null && snapshot.sameAs(unreadable.get(snapshot.snapshotId()));
  }

  /** Finishes the event that a stop interrupted, or aborts it if its files have gone since. */
  void resume(OpenEvent open) {
    SnapshotPair pair = open.pair();
    List<Long> lost = List.of();
    if (pair != null) {
      try (FileDiff diff = reader.diff(reader.latest(), pair)) {
        write(reader.latest(), open.toStep(), pair, diff);
        writer.endVersion();
        return;
      } catch (SnapshotGoneException e) {
        acceptLoss(e);
        lost = e.snapshot().sameAs(pair.target()) ? List.of(e.snapshot().snapshotId()) : lost;
      }
    }
    writer.abortOpenEvent(lost);
  }

  private boolean defer(TableVersion version, List<Step> steps) {
    boolean onlyLosses =
        !steps.isEmpty()
            && isGap(steps.get(0))
            && steps.stream()
                .allMatch(
                    step ->
                        !step.endsVersion()
                            && (isGap(step)
                                || step.envelope().type() == EventType.SNAPSHOTS_EXPIRED));
    if (!onlyLosses
        || hole.versions().size() >= MAX_DEFERRED_GAP
        || version.location().equals(reader.latest().location())) {
      return false;
    }
    Step gap = steps.get(0);
    hole =
        hole.plus(
            requireNonNull(gap.envelope().reason()),
            List.of(version.location()),
            gap.details().snapshotIds());
    return true;
  }

  /** Returns false if the rest of the plan is out of date. */
  private boolean carryOut(TableVersion version, List<Step> steps) {
    // A gap waits until the first files after it have been read, since reading them may widen it.
    int firstPair =
        IntStream.range(0, steps.size())
            .filter(i -> steps.get(i).pair() != null)
            .findFirst()
            .orElse(steps.size());
    int next = 0;
    int expected = firstPair + 1;
    for (int i = firstPair; i < steps.size(); i++) {
      for (; expected < Math.min(steps.size(), i + STEPS_AHEAD); expected++) {
        Optional.ofNullable(steps.get(expected).pair())
            .ifPresent(pair -> reader.prefetchDiff(version, pair));
      }
      SnapshotPair pair = steps.get(i).pair();
      if (pair != null) {
        try (FileDiff diff = reader.diff(version, pair)) {
          steps.subList(next, i).forEach(step -> writeWithoutFiles(version, step));
          next = i + 1;
          if (!write(version, steps.get(i), pair, diff)) {
            return false;
          }
        }
      }
    }
    steps.subList(next, steps.size()).forEach(step -> writeWithoutFiles(version, step));
    return true;
  }

  /** Returns false if the event makes its branch owe a baseline that the plan did not foresee. */
  private boolean write(TableVersion version, Step planned, SnapshotPair pair, FileDiff diff) {
    boolean newRowIds = planned.envelope().followed() && diff.rowIdsDiffer();
    RestoreHints hints = planned.details().restoreHints();
    Details details =
        planned
            .details()
            .withRestoreHints(hints == null ? null : hints.withRepeatedFiles(diff.repeatedFiles()));
    Step step = new Step(planned.envelope(), details, pair, planned.endsVersion() && !newRowIds);
    TableState before = writer.state();
    Event event =
        step.toEvent(
            before,
            new Tally(diff.counts(), reader.totals(before, version, pair, diff), diff.partitions()),
            diff.newManifests());
    TableState after = atEnd(version, step, before.apply(event));
    writer.write(
        event,
        pair,
        diff,
        newRowIds
            ? after.owingBaselines(
                List.of(requireNonNull(step.envelope().refName())), Reason.ROW_IDS)
            : after);
    reader.leave(after, pair.base());
    return !newRowIds;
  }

  private void writeWithoutFiles(TableVersion version, Step step) {
    if (isGap(step)) {
      hole = Hole.NONE;
    }
    writer.write(step, after -> atEnd(version, step, after));
  }

  /** An event that is resumed is given the latest version, which need not be its own. */
  private static TableState atEnd(TableVersion version, Step step, TableState after) {
    return step.endsVersion() && version.location().equals(step.envelope().metadataLocation())
        ? after.identifiedBy(version)
        : after;
  }

  /**
   * A snapshot that has expired is gone for good. One that the table still holds ought to be
   * readable, so its files get time to come back; and a followed branch's head can never be done
   * without.
   */
  private void acceptLoss(SnapshotGoneException loss) {
    SnapshotPointer snapshot = loss.snapshot();
    boolean isError =
        reader.latest().holds(snapshot)
            && (planner.isFollowedHead(reader.latest(), snapshot) || !grace.isOver());
    if (isError || snapshot.sameAs(unreadable.put(snapshot.snapshotId(), snapshot))) {
      throw loss;
    }
  }

  private static boolean isGap(Step step) {
    return step.envelope().type() == EventType.HISTORY_GAP;
  }
}
