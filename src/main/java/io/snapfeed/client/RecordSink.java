package io.snapfeed.client;

import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;

/** Where a partition's checked records go. */
interface RecordSink {
  /**
   * Takes a table's next record.
   *
   * @param fresh false if the record is only read again, and the application must not see it
   */
  void accept(FeedRecord record, boolean fresh);

  void release(String table);

  /** Whether the record leaves nothing of its table unfinished. */
  static boolean isBoundary(FeedRecord record) {
    return record.part().endOfCommit()
        || (record.part().last() && record.envelope().type() == EventType.TABLE_UNWATCHED);
  }

  static RecordSink of(RecordHandler handler) {
    return new RecordSink() {
      @Override
      public void accept(FeedRecord record, boolean fresh) {
        if (fresh) {
          handler.accept(record);
        }
      }

      @Override
      public void release(String table) {
        handler.release(table);
      }
    };
  }
}
