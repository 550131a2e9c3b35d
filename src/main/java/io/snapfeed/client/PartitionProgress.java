package io.snapfeed.client;

import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Hands on one partition's records, and knows how far the group has come. */
interface PartitionProgress {
  /** If this throws, the record is not done. */
  void accept(ConsumerRecord<String, byte[]> stored);

  /**
   * Notes that the offsets up to here hold nothing more to read, only transaction markers and
   * aborted records.
   */
  void reached(long offset);

  /** What may be committed now; empty until reading is back where the group stood. */
  Optional<GroupPosition> checkpoint();

  /** Says that the partition has left this consumer. */
  void release();
}
