package io.snapfeed.replay;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Reason;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.Totals;
import io.snapfeed.replay.files.FilePacker;
import io.snapfeed.replay.files.Inventory;
import io.snapfeed.replay.files.PackedFiles;
import io.snapfeed.replay.resolve.PromotedFloats;
import io.snapfeed.replay.resolve.Refusals;
import io.snapfeed.replay.resolve.Resolver;
import io.snapfeed.replay.resolve.TableOutline;
import io.snapfeed.replay.source.FileCounter;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Answers for one point: finds it, reading as little as it can, and folds its files. */
record Replay(LogReader reader, Point point) {
  /** A point and its files. */
  record FoldedPoint(Resolver.Resolution found, PackedFiles files) {
    ResolvedPoint position() {
      return found.position();
    }
  }

  ResolvedPoint position(boolean needsFiles) {
    return find(record -> {}, needsFiles).position();
  }

  FoldedPoint fold(FilePacker packer) {
    EagerFold eager = new EagerFold(point, packer);
    Resolver.Resolution found = find(eager::accept, /* needsFiles= */ true);
    List<LoggedEvent> recipe = found.recipe();
    if (recipe.isEmpty()) {
      return new FoldedPoint(found, new Inventory(packer).finish());
    }
    Inventory inventory = eager.inventory();
    if (!found.holders().contains(eager.sequence()) || found.promoted().concernAny()) {
      fold(recipe, found.promoted(), inventory);
    }
    PackedFiles files = inventory.finish();
    inventory.fault().ifPresent(this::damaged);
    LoggedEvent last = recipe.get(recipe.size() - 1);
    Totals stated = last.event().tally().totals();
    if (stated != null && !FileCounter.agree(stated, files.totals())) {
      damaged(
          "the files add up to %s, but record %s states %s"
              .formatted(files.totals(), last.lastSequence(), stated));
    }
    return new FoldedPoint(found, files);
  }

  private Resolver.Resolution find(Consumer<FeedRecord> eager, boolean needsFiles) {
    Predicate<FeedRecord> settles = settling();
    TableOutline outline =
        new TableOutline(
            reader,
            this::isEarlyEnough,
            this::essentials,
            record -> {
              boolean proceed = !record.part().first() || !settles.test(record);
              if (proceed) {
                eager.accept(record);
              }
              return proceed;
            });
    while (true) {
      if (outline.extendBefore(this::isTooLate)) {
        continue;
      } else if (outline.events().isEmpty()) {
        if (!outline.extendLater()) {
          throw Refusals.emptyLog(reader);
        }
        continue;
      }
      try {
        Resolver.Resolution found = new Resolver(point, outline, needsFiles).resolve();
        if (!found.lacksSchema() || !outline.extendEarlier()) {
          return found;
        }
      } catch (NoAnswerException e) {
        if (e.isConclusive() || !(outline.extendEarlier() || outline.extendLater())) {
          throw e;
        }
      }
    }
  }

  /**
   * For a time, the feed must also have seen the landmark by then. A table that comes back after a
   * drop may bring a writer's time from before it left.
   */
  private boolean isEarlyEnough(Landmark landmark) {
    if (point instanceof Point.Sequence sequence) {
      return landmark.sequence() <= sequence.sequence();
    }
    return !(point instanceof Point.Time time)
        || time.clock().latestOf(landmark) <= time.instant().toEpochMilli();
  }

  /** Whether the events before this one are needed to tell which table a time is asked of. */
  private boolean isTooLate(LoggedEvent earliest) {
    return point instanceof Point.Time time
        && (earliest.isLost()
            || time.clock().latestOf(earliest.envelope()) > time.instant().toEpochMilli());
  }

  /**
   * Takes each event's first record, and says whether nothing from there on can change the answer.
   */
  private Predicate<FeedRecord> settling() {
    if (!(point instanceof Point.Time time)) {
      return first ->
          point instanceof Point.Sequence wanted && first.sequence() > wanted.sequence();
    }
    AtomicInteger laterDrops = new AtomicInteger();
    return first -> {
      Envelope envelope = first.envelope();
      // A discovery will not do, nor its baseline: the snapshots announced next may be older. So
      // they may after the first drop, if the table comes back.
      return time.clock().of(envelope) > time.instant().toEpochMilli()
          && switch (envelope.type()) {
            case TABLE_BASELINE -> envelope.reason() != Reason.START;
            case TABLE_DROPPED -> laterDrops.incrementAndGet() > 1;
            default -> false;
          };
    };
  }

  /** Leaves out what is large and says nothing about where a point is. */
  private Details essentials(Details details) {
    SnapshotInfo snapshot = details.snapshot();
    boolean namesPoint =
        point instanceof Point.Snapshot wanted && details.snapshotIds().contains(wanted.id());
    return details
        .withSnapshot(
            snapshot == null ? null : snapshot.with(Map.of(), List.of(), snapshot.schema()))
        .withChanges(null)
        .withSnapshotIds(namesPoint ? List.of(((Point.Snapshot) point).id()) : List.of());
  }

  /** Reads once for each run of the recipe that follows the order of one name's log. */
  private void fold(List<LoggedEvent> recipe, PromotedFloats promoted, Inventory inventory) {
    Deque<LoggedEvent> left = new ArrayDeque<>(recipe);
    while (!left.isEmpty()) {
      int before = left.size();
      long from = left.element().firstSequence();
      String table = left.element().table();
      reader
          .of(table)
          .records(
              from,
              sequence -> sequence >= left.element().firstSequence(),
              record -> {
                if (record.sequence() - record.part().number() != left.element().firstSequence()) {
                  return false;
                }
                inventory.apply(record, file -> promoted.respell(left.element(), file));
                if (record.part().last()) {
                  left.remove();
                }
                return !left.isEmpty()
                    && left.element().table().equals(table)
                    && left.element().lastSequence() > record.sequence();
              });
      if (left.size() == before) {
        throw new RetryLaterException(
            "Cannot replay %s at %s: record %d left the log while it was being read. Pass --archive for older history."
                .formatted(reader.table(), point, from));
      }
    }
  }

  private void damaged(String why) {
    reader
        .damage()
        .found("The log of %s is broken at %s: %s.".formatted(reader.table(), point, why));
  }
}
