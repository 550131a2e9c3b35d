package io.snapfeed.replay;

import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.Totals;
import io.snapfeed.replay.files.FilePacker;
import io.snapfeed.replay.files.Inventory;
import io.snapfeed.replay.files.PackedFiles;
import io.snapfeed.replay.resolve.EventOutline;
import io.snapfeed.replay.resolve.Resolver;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.LogReader;
import io.snapfeed.replay.source.LoggedEvent;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Answers for one point: finds it, reading as little as it can, and folds its files. */
record Replay(LogReader reader, Point point) {
  /** A point and its files. */
  record FoldedPoint(ResolvedPoint position, PackedFiles files) {}

  ResolvedPoint position() {
    return find(record -> {}, /* needsFiles= */ false).position();
  }

  FoldedPoint fold(FilePacker packer) {
    EagerFold eager = new EagerFold(point, packer);
    Resolver.Resolution found = find(eager::accept, /* needsFiles= */ true);
    List<LoggedEvent> recipe = found.recipe();
    if (recipe.isEmpty()) {
      return new FoldedPoint(found.position(), new Inventory(packer).finish());
    }
    Inventory inventory = eager.inventory();
    if (!found.holders().contains(eager.sequence())) {
      fold(recipe, inventory);
    }
    PackedFiles files = inventory.finish();
    if (inventory.fault().isPresent()) {
      throw corrupt(inventory.fault().get());
    }
    LoggedEvent last = recipe.get(recipe.size() - 1);
    Totals stated = last.event().tally().totals();
    if (stated != null && !stated.equals(files.totals())) {
      throw corrupt(
          "the files add up to %s, but record %s states %s"
              .formatted(files.totals(), last.lastSequence(), stated));
    }
    return new FoldedPoint(found.position(), files);
  }

  private Resolver.Resolution find(Consumer<FeedRecord> eager, boolean needsFiles) {
    EventOutline outline = new EventOutline(reader, this::isEarlyEnough, this::essentials);
    outline.begin(
        record -> {
          boolean proceed = !record.part().first() || !settles(record);
          if (proceed) {
            eager.accept(record);
          }
          return proceed;
        });
    while (true) {
      try {
        Resolver.Resolution found =
            new Resolver(reader.table(), point, outline, needsFiles).resolve();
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

  private boolean isEarlyEnough(Landmark landmark) {
    if (point instanceof Point.Sequence sequence) {
      return landmark.sequence() <= sequence.sequence();
    }
    return !(point instanceof Point.Time time)
        || time.clock().of(landmark) <= time.instant().toEpochMilli();
  }

  /** Whether nothing from this event on can change the answer. */
  private boolean settles(FeedRecord first) {
    if (point instanceof Point.Sequence sequence) {
      return first.sequence() > sequence.sequence();
    }
    Envelope envelope = first.envelope();
    // A discovery will not do: the snapshots announced after it may be older than it.
    return point instanceof Point.Time time
        && envelope.type() == EventType.TABLE_BASELINE
        && time.clock().of(envelope) > time.instant().toEpochMilli();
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

  /** Reads once for each run of the recipe that follows the log's order. */
  private void fold(List<LoggedEvent> recipe, Inventory inventory) {
    Deque<LoggedEvent> left = new ArrayDeque<>(recipe);
    while (!left.isEmpty()) {
      int before = left.size();
      long from = left.element().firstSequence();
      reader.records(
          from,
          sequence -> sequence >= left.element().firstSequence(),
          record -> {
            if (record.sequence() - record.part().number() != left.element().firstSequence()) {
              return false;
            }
            inventory.apply(record);
            if (record.part().last()) {
              left.remove();
            }
            return !left.isEmpty() && left.element().lastSequence() > record.sequence();
          });
      if (left.size() == before) {
        throw new RetryLaterException(
            "Cannot replay %s at %s: record %d left the log while it was being read. Pass --archive for older history."
                .formatted(reader.table(), point, from));
      }
    }
  }

  private CorruptLogException corrupt(String why) {
    return new CorruptLogException(
        "Cannot replay %s at %s: %s. Run `snapfeed verify`.".formatted(reader.table(), point, why));
  }
}
