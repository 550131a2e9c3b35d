package io.snapfeed.web;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Partitions;
import io.snapfeed.replay.FileRow;
import io.snapfeed.views.Caveats;
import io.snapfeed.views.EventFiles;
import io.snapfeed.views.HistoryEntry;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One event's files and partitions, read from the log. */
record CommitRoutes(HistoryRoutes history, EventFiles log) {

  private record FilePage(List<FileRow> files, @Nullable String nextCursor) {}

  /** The log says how many files have unknown rows, but not in which partitions. */
  private record EventPartitions(
      @JsonUnwrapped Partitions partitions, @JsonInclude(NON_DEFAULT) long uncountedFiles) {}

  void files(Exchange exchange) throws IOException {
    HistoryEntry entry = soundEntry(exchange);
    HistoryEntry.LogPosition position = entry.position();
    EventFiles.Place from =
        PageToken.of(exchange.parameters(), 2)
            .map(cursor -> new EventFiles.Place(cursor.number(0), cursor.count(1)))
            .orElse(new EventFiles.Place(position.firstOffset(), 0));
    if (from.offset() < position.firstOffset() || from.offset() > position.lastOffset()) {
      throw HttpFailure.badRequest("The cursor belongs to another event. Start again without it.");
    }
    EventFiles.Slice slice = log.files(entry, from, exchange.parameters().limit(100, 1000));
    EventFiles.Place next = slice.next();
    exchange.json(
        new FilePage(
            slice.files(), next == null ? null : PageToken.text(next.offset(), next.skip())));
  }

  void partitions(Exchange exchange) throws IOException {
    HistoryEntry entry = soundEntry(exchange);
    Counts counts = entry.commit().counts();
    exchange.json(
        new EventPartitions(
            log.partitions(entry),
            counts.added().uncountedFiles() + counts.removed().uncountedFiles()));
  }

  /** A change that came before the fold shows only in the record after the event. */
  HistoryEntry soundEntry(Exchange exchange) {
    HistoryEntry entry = history.entry(exchange);
    Optional<Caveats.Break> broken = history.caveats(exchange).breakAt(entry.commit());
    if (broken.isPresent()) {
      throw new CorruptLogException(broken.get().describe(entry.commit().table()));
    }
    return entry;
  }
}
