package io.snapfeed.replay;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableLog;
import java.util.List;
import java.util.function.Predicate;

/** One table's records in a list, with true landmarks, counting what is read. */
public final class MemoryLog implements TableLog {
  private static final RecordDecoder DECODER = new AnyFormatDecoder();

  private final List<byte[]> values;
  private final List<FeedRecord> records;
  private int recordsRead;

  public MemoryLog(List<byte[]> values) {
    this.values = values;
    this.records = values.stream().map(DECODER::decode).toList();
  }

  public TableHistory history() {
    return new TableHistory(this, DECODER);
  }

  int recordsRead() {
    return recordsRead;
  }

  @Override
  public String table() {
    return Story.TABLE;
  }

  @Override
  public List<Landmark> landmarks() {
    return records.stream()
        .filter(
            record ->
                record.part().first()
                    && Landmark.marks(record.envelope().type(), record.envelope().refName()))
        .map(
            record ->
                new Landmark(
                    record.sequence(),
                    record.envelope().changedAtMs(),
                    record.envelope().observedAtMs()))
        .toList();
  }

  @Override
  public void read(long fromSequence, Predicate<StoredRecord> reader) {
    for (int i = 0; i < values.size(); i++) {
      long sequence = records.get(i).sequence();
      if (sequence >= fromSequence) {
        recordsRead++;
        if (!reader.test(new StoredRecord(table(), sequence, values.get(i), "place " + i))) {
          return;
        }
      }
    }
  }
}
