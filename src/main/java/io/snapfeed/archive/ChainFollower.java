package io.snapfeed.archive;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.FeedLog;
import io.snapfeed.replay.source.LostRecords;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableEnd;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the log on from a note of progress, and takes only the records that continue their tables'
 * chains. A table whose chain is broken stops there and is reported, in every run, while the others
 * go on. Records that retention took unread are reported, and what follows them is taken.
 */
final class ChainFollower {
  /** The progress lists every table, so storing it is not cheap. */
  private static final Duration TELL_EVERY = Duration.ofSeconds(30);

  /** Hears of lost records before anything after them is taken. */
  interface LossListener {
    void lost(LostRecords records, @Nullable ChainHead before);
  }

  private final FeedLog log;
  private final RecordDecoder decoder;
  private final Optional<SegmentWriter> writer;
  private final LogView view;
  private final LossListener losses;
  private final ArchiveProgress start;
  private final Map<String, ChainHead> heads;
  private final Map<String, Fault> faults = new TreeMap<>();
  private final List<LostRecords> neverSeen = new ArrayList<>();

  /** For the partition being read: each table's last record in this run. */
  private final Map<String, Long> seen = new HashMap<>();

  private boolean refusedAny;

  /** Without a writer the records are only checked, as for checkpoints without an archive. */
  ChainFollower(
      FeedLog log,
      RecordDecoder decoder,
      Optional<SegmentWriter> writer,
      LogView view,
      LossListener losses) {
    this.log = log;
    this.decoder = decoder;
    this.writer = writer;
    this.view = view;
    this.losses = losses;
    this.start = view.progress();
    this.heads = new HashMap<>(start.tables());
  }

  /** Reads to the end. It tells of any progress then, and now and again during a long pass. */
  ArchiveProgress follow(Consumer<ArchiveProgress> listener) {
    Map<String, Long> offsets = new HashMap<>(start.offsets());
    view.partitions().forEach(partition -> offsets.putIfAbsent(partition.id(), partition.start()));
    boolean untold = false;
    long toldAt = System.nanoTime();
    for (FeedLog.Partition partition : view.partitions()) {
      if (untold && System.nanoTime() - toldAt > TELL_EVERY.toNanos()) {
        listener.accept(new ArchiveProgress(heads, offsets));
        untold = false;
        toldAt = System.nanoTime();
      }
      long offset = start.offsets().getOrDefault(partition.id(), 0L);
      if (offset != partition.end()) {
        seen.clear();
        refusedAny = false;
        log.read(
            partition,
            offset > partition.end() ? 0 : offset,
            stored -> {
              accept(stored, partition);
              return true;
            });
        seen.forEach(this::checkEnd);
        writer.ifPresent(segments -> segments.flush().forEach(this::advance));
        if (!refusedAny) {
          offsets.put(partition.id(), partition.end());
        }
        untold = true;
      }
    }
    if (untold) {
      listener.accept(new ArchiveProgress(heads, offsets));
    }
    view.ends().forEach(this::checkReached);
    return new ArchiveProgress(heads, offsets);
  }

  /** The logs that retention had removed whole before the first pass. */
  List<LostRecords> neverSeen() {
    return neverSeen;
  }

  /** The first fault of each table. */
  List<Fault> faults() {
    return List.copyOf(faults.values());
  }

  private void accept(StoredRecord stored, FeedLog.Partition partition) {
    FeedRecord record;
    try {
      record = decoder.decode(stored.value());
    } catch (CorruptLogException e) {
      refuse(
          stored.table(),
          stored.sequence(),
          "the record at " + stored.place() + " cannot be read. " + e.getMessage());
      return;
    }
    String table = stored.table();
    long sequence = record.sequence();
    if (!record.table().equals(table) || sequence < 1) {
      refuse(table, sequence, "the record at " + stored.place() + " is not one of this table's.");
      return;
    }
    boolean first = seen.put(table, sequence) == null;
    if (first && sequence > lastSequence(table) + 1) {
      catchUpWithArchive(table);
    }
    // Records can be gone only where retention has been at work, or the topic is another.
    boolean expired =
        first && (partition.start() > 0 || !start.offsets().containsKey(partition.id()));
    TableEnd end = view.ends().get(table);
    ChainHead head = heads.get(table);
    long last = lastSequence(table);
    ChainLink link = ChainLink.of(table, head, record);
    if (link == ChainLink.REPEATED) {
      if (sequence == last && !ChainHead.of(sequence, stored.value()).equals(head)) {
        refuse(
            table,
            sequence,
            "record %d, at %s, differs from the one read before."
                .formatted(sequence, stored.place()));
      }
    } else if (end != null
        // The sequence comes first, which spares hashing every record twice.
        && end.last().sequence() == sequence
        && end.last().contradicts(ChainHead.of(sequence, stored.value()))) {
      refuse(
          table,
          sequence,
          "record %d, at %s, does not have the hash that %s gives it."
              .formatted(sequence, stored.place(), end.last().name()));
    } else if (link == ChainLink.INTACT && sequence == last + 1) {
      take(record, stored);
    } else if (link == ChainLink.WRONG_HASH && ChainLink.followsLoss(record)) {
      // An operator chose this break. It stays for `verify` to name, and must not end the archive.
      take(record, stored);
    } else if (expired && (link == ChainLink.INTACT || link == ChainLink.AFTER_HOLE)) {
      // A log that had lost its start before the first pass is no news. Refusing would lose more.
      if (head != null || view.wasOvertaken(partition)) {
        losses.lost(new LostRecords(table, last + 1, sequence - 1), head);
      }
      take(record, stored);
    } else {
      refuse(
          table,
          sequence,
          "record %d, at %s, does not continue record %d."
              .formatted(sequence, stored.place(), last));
    }
  }

  private void take(FeedRecord record, StoredRecord stored) {
    heads.put(record.table(), ChainHead.of(record.sequence(), stored.value()));
    writer.ifPresent(segments -> segments.add(record, stored.value()));
  }

  /** Only the feed knows of a table's last records once retention has removed them. */
  private void checkReached(String table, TableEnd end) {
    long published = end.last().sequence();
    if (published > lastSequence(table) && !faults.containsKey(table)) {
      catchUpWithArchive(table);
      LostRecords lost = new LostRecords(table, lastSequence(table) + 1, published);
      if (lost.first() > published) {
        return;
      } else if (heads.containsKey(table)
          || view.partitions().stream().anyMatch(view::wasOvertaken)) {
        losses.lost(lost, heads.get(table));
      } else {
        neverSeen.add(lost);
      }
    }
  }

  /** The note of progress may be behind what is stored. */
  private void catchUpWithArchive(String table) {
    writer.flatMap(segments -> segments.lastStored(table)).ifPresent(head -> advance(table, head));
  }

  private void advance(String table, ChainHead stored) {
    heads.merge(table, stored, ChainHead::latest);
  }

  private void checkEnd(String table, long lastSeen) {
    ChainHead known = start.tables().get(table);
    if (known != null && lastSeen < known.sequence()) {
      refuse(
          table,
          lastSeen + 1,
          "the topic ends at record %d, but record %d was read before."
              .formatted(lastSeen, known.sequence()));
    }
  }

  private long lastSequence(String table) {
    ChainHead head = heads.get(table);
    return head == null ? 0 : head.sequence();
  }

  private void refuse(String table, long sequence, String why) {
    refusedAny = true;
    faults.putIfAbsent(
        table,
        new Fault(
            table,
            sequence,
            why
                + " The record was not archived. Run `snapfeed verify`, and check that no other"
                + " feed writes to this location."));
  }
}
