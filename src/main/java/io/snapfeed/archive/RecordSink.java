package io.snapfeed.archive;

import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainHead;
import java.util.Map;
import java.util.Optional;

/** Where a {@link ChainFollower} puts the records that continue their tables' chains. */
interface RecordSink {
  /** Keeps nothing, for checkpoints without an archive. */
  RecordSink NONE = new RecordSink() {};

  /** The table's last record that is stored already, whatever the note of progress says. */
  default Optional<ChainHead> lastStored(String table) {
    return Optional.empty();
  }

  default void add(FeedRecord record, byte[] value) {}

  /**
   * Stores all that was added, and returns where those tables now end, which another writer may
   * have taken further.
   */
  default Map<String, ChainHead> flush() {
    return Map.of();
  }
}
