package io.snapfeed.kafka.follow;

import io.snapfeed.event.Details;
import io.snapfeed.event.Event;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableDescription;

/**
 * A whole event of one table, without its files.
 *
 * @param sequence of its last record
 * @param followsHole whether records before it are missing, as after the topic's retention
 * @param smallFiles how many more small data files it adds than it removes
 * @param equalityDeletes the same for the rows of equality delete files
 */
public record TableEvent(
    Event event, long sequence, boolean followsHole, long smallFiles, long equalityDeletes) {
  private static final int BASE_BYTES = 1024;
  private static final int BYTES_PER_ITEM = 160;

  /** A guess of what it takes on the heap. */
  long heapBytes() {
    Details details = event.details();
    long items = details.refs().size() + details.snapshotIds().size() / 4L;
    TableDescription table = details.metadata();
    if (table != null) {
      items += table.schema().columns().size() + table.properties().size();
    }
    items += details.restoreHints() == null ? 0 : details.restoreHints().droppedColumns().size();
    SnapshotInfo snapshot = details.snapshot();
    if (snapshot != null) {
      items += snapshot.summary().size() + snapshot.manifests().size();
      items += snapshot.schema() == null ? 0 : snapshot.schema().columns().size();
    }
    items += 2L * event.tally().partitions().entries().size();
    return BASE_BYTES + BYTES_PER_ITEM * items;
  }
}
