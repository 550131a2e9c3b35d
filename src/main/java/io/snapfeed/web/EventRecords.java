package io.snapfeed.web;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Tally;
import io.snapfeed.replay.FileRow;
import io.snapfeed.views.CommitRecord;
import io.snapfeed.views.EventFiles;
import io.snapfeed.views.HistoryEntry;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.Predicate;

/** Reads an event's records from the events topic, or from the archive once they have left it. */
record EventRecords(EventFiles topic, TableLogs logs, RecordDecoder decoder) {

  /**
   * A place in an event's lists of files.
   *
   * @param offset of the part in the topic. For a part from the archive, one that has left the
   *     topic
   * @param skip how many of the part's files come before
   */
  record Place(long offset, int part, int skip) {
    static Place startOf(HistoryEntry entry) {
      return new Place(entry.position().firstOffset(), 0, 0);
    }
  }

  Partitions partitions(HistoryEntry entry) {
    int lastPart = Math.toIntExact(entry.commit().sequence() - entry.commit().firstSequence());
    AtomicReference<Tally> tally = new AtomicReference<>();
    read(
        entry,
        new Place(entry.position().lastOffset(), lastPart, 0),
        (offset, part) -> {
          tally.set(part.tally());
          return false;
        });
    return requireNonNullElse(tally.get(), Tally.NONE).partitions();
  }

  /** Hands over the event's files from a place on, until the visitor declines one. */
  void files(HistoryEntry entry, Place from, BiPredicate<Place, FileRow> visitor) {
    read(
        entry,
        from,
        (offset, part) -> {
          List<FileRow> listed = FileRow.of(part.files());
          int number = part.part().number();
          for (int i = number == from.part() ? from.skip() : 0; i < listed.size(); i++) {
            if (!visitor.test(new Place(offset, number, i), listed.get(i))) {
              return false;
            }
          }
          return true;
        });
  }

  private void read(HistoryEntry entry, Place from, BiPredicate<Long, FeedRecord> handler) {
    CommitRecord event = entry.commit();
    if (!topic.read(entry, from.offset(), handler) && !readArchived(event, from, handler)) {
      throw new ActionRequiredException(
          String.format(
              "Cannot list the files of %s at sequence %s: the events topic no longer holds that"
                  + " record. If it was archived, give this instance archive.location.",
              event.table(), event.sequence()));
    }
  }

  /** Returns false if a part that was wanted is not there. */
  private boolean readArchived(
      CommitRecord event, Place from, BiPredicate<Long, FeedRecord> handler) {
    AtomicLong expected = new AtomicLong(event.firstSequence() + from.part());
    AtomicBoolean finished = new AtomicBoolean();
    Predicate<FeedRecord> reader =
        part -> {
          if (part.sequence() != expected.getAndIncrement()
              || part.envelope().observedAtMs() != event.observedAtMs()) {
            return false;
          }
          finished.set(!handler.test(from.offset(), part) || part.part().last());
          return !finished.get();
        };
    return logs.read(
            event.table(),
            decoder,
            history -> {
              history.reader().records(expected.get(), sequence -> true, reader);
              return finished.get();
            })
        .answer();
  }
}
