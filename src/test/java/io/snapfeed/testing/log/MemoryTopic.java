package io.snapfeed.testing.log;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.replay.source.FeedLog;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableLog;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** A topic of one partition whose records a test can change at will. */
public final class MemoryTopic implements FeedLog {
  private static final RecordDecoder DECODER = new AnyFormatDecoder();

  private final List<StoredRecord> records = new CopyOnWriteArrayList<>();
  private final Map<String, Integer> published = new HashMap<>();
  private final String id = UUID.randomUUID().toString();
  private int start;
  private int recordsRead;

  /** The history that these records of {@link SyntheticTable#NAME} tell. */
  public static TableHistory historyOf(List<byte[]> values) {
    return new MemoryTopic().add(SyntheticTable.NAME, values).history(SyntheticTable.NAME);
  }

  /** Appends what the table has written since it was last published. */
  public MemoryTopic publish(SyntheticTable table) {
    List<byte[]> values = table.values();
    add(table.table(), values.subList(published.getOrDefault(table.table(), 0), values.size()));
    published.put(table.table(), values.size());
    return this;
  }

  public MemoryTopic add(String table, List<byte[]> values) {
    values.forEach(
        value -> records.add(new StoredRecord(table, 0, value, "offset " + records.size())));
    return this;
  }

  /** Lets retention remove all that is there. */
  public void expire() {
    start = records.size();
  }

  public List<StoredRecord> records() {
    return records.subList(start, records.size());
  }

  /** One table's history as it is now, with true landmarks. */
  public TableHistory history(String table) {
    return new TableHistory(new OneTable(table), DECODER);
  }

  /** How many records the histories have read. */
  public int recordsRead() {
    return recordsRead;
  }

  @Override
  public List<FeedLog.Partition> partitions() {
    return List.of(new FeedLog.Partition(id, start, records.size()));
  }

  @Override
  public void read(FeedLog.Partition partition, long fromOffset, Consumer<StoredRecord> reader) {
    LongStream.range(Math.max(start, fromOffset), partition.end())
        .forEach(offset -> reader.accept(records.get((int) offset)));
  }

  private final class OneTable implements TableLog {
    private final String table;
    private final List<StoredRecord> numbered = new ArrayList<>();
    private final List<Landmark> landmarks = new ArrayList<>();

    OneTable(String table) {
      this.table = table;
      records().stream().filter(stored -> stored.table().equals(table)).forEach(this::add);
    }

    private void add(StoredRecord stored) {
      FeedRecord record = DECODER.decode(stored.value());
      numbered.add(new StoredRecord(table, record.sequence(), stored.value(), stored.place()));
      Envelope envelope = record.envelope();
      if (record.part().first() && Landmark.marks(envelope.type(), envelope.refName())) {
        landmarks.add(
            new Landmark(record.sequence(), envelope.changedAtMs(), envelope.observedAtMs()));
      }
    }

    @Override
    public String table() {
      return table;
    }

    @Override
    public List<Landmark> landmarks() {
      return landmarks;
    }

    @Override
    public void read(long fromSequence, Predicate<StoredRecord> reader) {
      for (StoredRecord stored : numbered) {
        if (stored.sequence() >= fromSequence) {
          recordsRead++;
          if (!reader.test(stored)) {
            return;
          }
        }
      }
    }
  }
}
