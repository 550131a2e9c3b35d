package io.snapfeed.testing.log;

import io.snapfeed.codec.Encoding;
import io.snapfeed.codec.HashChain;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.Overflow;
import io.snapfeed.codec.RecordEncoder;
import io.snapfeed.codec.SampleRecords;
import io.snapfeed.event.Change;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Part;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Ref;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Numbers, chains and encodes the records of any tables, a whole event or one part at a time. */
public final class SyntheticLog {
  /** What a record finishes. */
  public enum Ends {
    NOTHING,
    EVENT,
    COMMIT
  }

  /** A record and its stored bytes. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  public record Entry(FeedRecord record, byte[] value) {}

  private final List<Entry> entries = new ArrayList<>();
  private final Map<String, Entry> lastEntries = new HashMap<>();
  private final Map<String, Long> mainSnapshots = new HashMap<>();
  private final Function<FeedRecord, byte[]> encoder;
  private final Consumer<Entry> sink;

  /** Uses the three encodings in turn. */
  public SyntheticLog() {
    this.encoder = record -> List.of(Encoding.values()).get(entries.size() % 3).encode(record);
    this.sink = entries::add;
  }

  public SyntheticLog(RecordEncoder encoder) {
    this.encoder = encoder::encode;
    this.sink = entries::add;
  }

  /** Hands each record on as JSON, and does not keep it. */
  public SyntheticLog(Consumer<Entry> sink) {
    this.encoder = new JsonCodec()::encode;
    this.sink = sink;
  }

  public List<Entry> entries() {
    return List.copyOf(entries);
  }

  /** The entries as one partition of a topic. */
  public List<ConsumerRecord<String, byte[]>> records() {
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    for (Entry entry : entries) {
      records.add(
          new ConsumerRecord<>("events", 0, records.size(), entry.record().table(), entry.value()));
    }
    return records;
  }

  /**
   * Adds a whole event. Its removed and updated files go in its first part.
   *
   * @param totals what its snapshot holds
   */
  public void event(
      String table,
      Envelope envelope,
      Details details,
      FileLists files,
      Totals totals,
      int filesPerPart,
      Ends ends) {
    Overflow.Split split = Overflow.split(details);
    int size = files.added().size();
    int parts = Math.max(split.pieces().size(), 1 + Math.max(0, size - 1) / filesPerPart);
    Totals added = Totals.ZERO;
    for (int part = 0; part < parts; part++) {
      boolean first = part == 0;
      boolean last = part == parts - 1;
      List<ContentFile> some =
          List.copyOf(
              files
                  .added()
                  .subList(
                      Math.min(size, part * filesPerPart),
                      Math.min(size, (part + 1) * filesPerPart)));
      added = added.plus(sum(some));
      Counts counts = new Counts(added, sum(files.removed()), files.updated().size());
      store(
          table,
          envelope,
          new Part(part, last, false, last && ends == Ends.COMMIT),
          first ? split.inline().withSnapshotIds(details.snapshotIds()) : Details.NONE,
          part < split.pieces().size() ? split.pieces().get(part) : null,
          new FileLists(
              some, first ? files.removed() : List.of(), first ? files.updated() : List.of()),
          last ? new Tally(counts, totals, Partitions.NONE) : null);
    }
  }

  /**
   * Adds a part of an append to main, with one file that is named after the table and the sequence.
   */
  public SyntheticLog append(String table, Ends ends) {
    ContentFile file = SampleRecords.file(table + nextSequence(table));
    return add(
        table, ends, UnaryOperator.identity(), new FileLists(List.of(file), List.of(), List.of()));
  }

  /**
   * Adds a part, without counts, that moves main to the table's next snapshot, unless {@code
   * change} makes it another.
   */
  public SyntheticLog add(
      String table, Ends ends, UnaryOperator<Envelope.Builder> change, FileLists files) {
    Long base = mainSnapshots.get(table);
    Envelope envelope =
        change
            .apply(
                Envelope.builder(EventType.SNAPSHOT_COMMITTED, null, "m.json")
                    .ref(Ref.branch(Ref.MAIN))
                    .followed(true)
                    .baseSnapshotId(base)
                    .snapshotId(base == null ? 1 : base + 1)
                    .change(Change.APPEND)
                    .dataChanged(true))
            .build();
    boolean last = ends != Ends.NOTHING;
    if (last && envelope.movesMain()) {
      mainSnapshots.put(table, envelope.snapshotId());
    }
    Part part = new Part(nextPart(table), last, false, ends == Ends.COMMIT);
    return store(table, envelope, part, Details.NONE, null, files, last ? Tally.NONE : null);
  }

  /** Closes the table's unfinished event as aborted. */
  public SyntheticLog abort(String table) {
    Envelope envelope = lastEntries.get(table).record().envelope();
    Part part = new Part(nextPart(table), true, true, false);
    return store(table, envelope, part, Details.NONE, null, FileLists.EMPTY, null);
  }

  /** Takes the newest record out again, which leaves a hole in its table's sequence. */
  public SyntheticLog lose() {
    entries.remove(entries.size() - 1);
    return this;
  }

  static Totals sum(List<ContentFile> files) {
    return files.stream().map(Totals::of).reduce(Totals.ZERO, Totals::plus);
  }

  private long nextSequence(String table) {
    Entry last = lastEntries.get(table);
    return last == null ? 1 : last.record().sequence() + 1;
  }

  private int nextPart(String table) {
    Entry last = lastEntries.get(table);
    return last == null || last.record().part().last() ? 0 : last.record().part().number() + 1;
  }

  private SyntheticLog store(
      String table,
      Envelope envelope,
      Part part,
      Details details,
      String overflow,
      FileLists files,
      Tally tally) {
    Entry last = lastEntries.get(table);
    String previousHash = last == null ? null : HashChain.hash(last.value());
    FeedRecord record =
        new FeedRecord(
            table,
            nextSequence(table),
            previousHash,
            envelope,
            part,
            details,
            overflow,
            files,
            tally);
    Entry entry = new Entry(record, encoder.apply(record));
    lastEntries.put(table, entry);
    sink.accept(entry);
    return this;
  }
}
