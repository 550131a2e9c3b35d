package io.snapfeed.archive;

import io.snapfeed.log.ChainHead;
import io.snapfeed.replay.source.Landmark;
import io.snapfeed.replay.source.StoredRecord;
import io.snapfeed.replay.source.TableLog;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** One table's records in an archive, as they were when it was opened. */
public final class ArchivedTable implements TableLog {
  private final String table;
  private final TableFolder folder;
  private final TableFolder.Contents contents;

  ArchivedTable(String table, TableFolder folder) {
    this.table = table;
    this.folder = folder;
    this.contents = folder.list();
  }

  @Override
  public String table() {
    return table;
  }

  @Override
  public List<Landmark> landmarks() {
    return contents.landmarks();
  }

  @Override
  public void read(long fromSequence, Predicate<StoredRecord> reader) {
    List<Long> starts = contents.segments();
    int found = Collections.binarySearch(starts, fromSequence);
    for (long start : starts.subList(found >= 0 ? found : Math.max(0, -found - 2), starts.size())) {
      String place = folder.locate(start);
      long sequence = start;
      for (byte[] value : folder.read(start).values()) {
        if (sequence >= fromSequence
            && !reader.test(new StoredRecord(table, sequence, value, place))) {
          return;
        }
        sequence++;
      }
    }
  }

  /** This log, and after it the newer records of another. */
  public TableLog continuedBy(TableLog newer) {
    return new JoinedLog(this, newer, head().map(ChainHead::sequence).orElse(0L));
  }

  /** The last record that is archived. */
  Optional<ChainHead> head() {
    List<Long> starts = contents.segments();
    return starts.isEmpty()
        ? Optional.empty()
        : Optional.of(folder.read(starts.get(starts.size() - 1)).head());
  }
}
