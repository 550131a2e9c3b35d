package io.snapfeed.kafka.follow;

import io.snapfeed.log.ChainHead;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * The topic that a stage follows, and how a table's records there become the items that its
 * follower handles. The topic is keyed by table, and a table stays on one partition.
 */
public sealed interface StageInput<T> permits EventInput, RecordInput {
  String topic();

  /**
   * Whether the stage only takes what comes while it selects a table. Otherwise it starts at the
   * oldest record, and a table that is left out keeps its place until it is selected. A table that
   * is left out while it is behind keeps its place either way.
   */
  boolean startsNow();

  /** The head is that of the table's last item, if it had one. */
  Assembler<T> assembler(String table, @Nullable ChainHead head);

  /** Takes one table's records in order. */
  interface Assembler<T> {
    /**
     * Returns the item that the record completes.
     *
     * @throws CorruptLogException if the feed cannot have written it. The next record may follow
     */
    Optional<Item<T>> add(ConsumerRecord<String, byte[]> record);
  }

  /**
   * A whole item.
   *
   * @param heapBytes a guess of what it takes while it waits
   * @param seenAtMs since when it has been waiting
   * @param head of its last record, where records form a chain
   */
  record Item<T>(T value, long heapBytes, long seenAtMs, @Nullable ChainHead head) {}
}
