package io.snapfeed.web;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_DEFAULT;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Partitions;
import io.snapfeed.replay.FileRow;
import io.snapfeed.replay.PartitionOrder;
import io.snapfeed.views.Caveats;
import io.snapfeed.views.HistoryEntry;
import io.snapfeed.web.EventRecords.Place;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One event's files and partitions, read from the log. */
record CommitRoutes(HistoryRoutes history, EventRecords log) {

  /** The total is null where it would take reading the whole event for a later page again. */
  private record FilePage(List<FileRow> files, @Nullable String nextCursor, @Nullable Long total) {}

  /** The log says how many files have unknown rows, but not in which partitions. */
  private record EventPartitions(
      @JsonUnwrapped Partitions partitions, @JsonInclude(NON_DEFAULT) long uncountedFiles) {}

  void files(Exchange exchange) throws IOException {
    HistoryEntry entry = soundEntry(exchange);
    Parameters parameters = exchange.parameters();
    FileFilter filter = FileFilter.of(parameters);
    int limit = parameters.limit(100, 1000);
    Optional<Place> cursor = PageToken.of(parameters, 3).map(token -> place(token, entry));
    boolean counting = !filter.takesAll() && cursor.isEmpty();

    List<FileRow> page = new ArrayList<>();
    AtomicReference<String> next = new AtomicReference<>();
    AtomicLong matches = new AtomicLong();
    log.files(
        entry,
        cursor.orElse(Place.startOf(entry)),
        (place, row) -> {
          if (filter.takes(row)) {
            long number = matches.incrementAndGet();
            if (number <= limit) {
              page.add(row);
            } else if (number == limit + 1) {
              next.set(PageToken.text(place.offset(), place.part(), place.skip()));
            }
          }
          return counting || next.get() == null;
        });
    Long total = null;
    if (filter.takesAll()) {
      total = entry.commit().counts().files();
    } else if (counting) {
      total = matches.get();
    }
    exchange.json(new FilePage(page, next.get(), total));
  }

  Reply download(Exchange exchange, DownloadSpool spool) {
    HistoryEntry entry = soundEntry(exchange);
    FileFilter filter = FileFilter.of(exchange.parameters());
    Download.Rows<FileRow> rows =
        writer ->
            log.files(
                entry,
                Place.startOf(entry),
                (place, row) -> {
                  if (filter.takes(row)) {
                    writer.accept(row);
                  }
                  return true;
                });
    String name = entry.commit().table() + "-event-" + entry.commit().sequence();
    return Download.of(exchange.parameters()).orElseThrow().prepare(spool, name, Sheet.FILES, rows);
  }

  void partitions(Exchange exchange) throws IOException {
    HistoryEntry entry = soundEntry(exchange);
    Counts counts = entry.commit().counts();
    Partitions listed = log.partitions(entry);
    exchange.json(
        new EventPartitions(
            new Partitions(PartitionOrder.sorted(listed.entries()), listed.truncated()),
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

  private static Place place(PageToken cursor, HistoryEntry entry) {
    long offset = cursor.number(0);
    if (offset < entry.position().firstOffset() || offset > entry.position().lastOffset()) {
      throw HttpFailure.badRequest("The cursor belongs to another event. Start again without it.");
    }
    return new Place(offset, cursor.count(1), cursor.count(2));
  }
}
