package io.snapfeed.iceberg.diff;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Totals;

/** Running {@link Totals}, without an object for each file. */
final class RunningTotals {
  private long dataFiles;
  private long deleteFiles;
  private long records;
  private long deleteRecords;
  private long bytes;

  void add(ContentFile file) {
    if (file.content() == Content.DATA) {
      dataFiles++;
      records += file.recordCount();
    } else {
      deleteFiles++;
      deleteRecords += file.recordCount();
    }
    bytes += file.ownBytes();
  }

  Totals totals() {
    return new Totals(dataFiles, deleteFiles, records, deleteRecords, bytes);
  }
}
