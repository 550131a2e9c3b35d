package io.snapfeed.archive;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import io.snapfeed.replay.Fault;
import io.snapfeed.replay.source.FeedLog;
import io.snapfeed.replay.source.StoredRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Reads the log on from a note of progress, and takes only the records that continue their tables'
 * chains. A table whose chain is broken stops there and is reported, in every run, while the others
 * go on.
 */
final class ChainFollower {
  private final FeedLog log;
  private final RecordDecoder decoder;
  private final Optional<SegmentWriter> writer;
  private final ArchiveProgress start;
  private final Map<String, ChainHead> heads;
  private final Map<String, Fault> faults = new TreeMap<>();

  /** For the partition being read: each table's last record in this run. */
  private final Map<String, Long> seen = new HashMap<>();

  private boolean refusedAny;

  /** Without a writer the records are only checked, as for checkpoints without an archive. */
  ChainFollower(
      FeedLog log, RecordDecoder decoder, Optional<SegmentWriter> writer, ArchiveProgress start) {
    this.log = log;
    this.decoder = decoder;
    this.writer = writer;
    this.start = start;
    this.heads = new HashMap<>(start.tables());
  }

  /** Reads to the end, and tells of the progress after each partition that had something new. */
  ArchiveProgress follow(Consumer<ArchiveProgress> listener) {
    List<FeedLog.Partition> partitions = log.partitions();
    Map<String, Long> offsets = new HashMap<>();
    partitions.forEach(
        partition -> offsets.put(partition.id(), start.offsets().getOrDefault(partition.id(), 0L)));
    for (FeedLog.Partition partition : partitions) {
      long offset = start.offsets().getOrDefault(partition.id(), 0L);
      if (offset != partition.end()) {
        seen.clear();
        refusedAny = false;
        // Records can be gone only where retention has been at work, or the topic is another.
        boolean expired = partition.start() > 0 || !start.offsets().containsKey(partition.id());
        log.read(
            partition, offset > partition.end() ? 0 : offset, stored -> accept(stored, expired));
        seen.forEach(this::checkEnd);
        writer.ifPresent(segments -> segments.flush().forEach(this::advance));
        offsets.put(partition.id(), refusedAny ? offset : partition.end());
        listener.accept(new ArchiveProgress(heads, offsets));
      }
    }
    return new ArchiveProgress(heads, offsets);
  }

  /** The first fault of each table. */
  List<Fault> faults() {
    return List.copyOf(faults.values());
  }

  private void accept(StoredRecord stored, boolean expired) {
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
      writer
          .flatMap(segments -> segments.lastStored(table))
          .ifPresent(head -> advance(table, head));
    }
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
    } else if (link == ChainLink.INTACT && (sequence == last + 1 || (first && expired))) {
      // A log that had lost its start before the first run is no news.
      take(record, stored);
    } else if (link == ChainLink.AFTER_HOLE && first && expired) {
      // Refusing would only lose more.
      faults.put(
          table,
          new Fault(
              table,
              last + 1,
              "records %d to %d left the topic before they were read. Keep Kafka's retention well above archive.interval."
                  .formatted(last + 1, sequence - 1)));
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
        table, new Fault(table, sequence, why + " It was not taken. Run `snapfeed verify`."));
  }
}
