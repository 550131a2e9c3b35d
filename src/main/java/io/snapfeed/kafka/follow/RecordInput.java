package io.snapfeed.kafka.follow;

import io.snapfeed.log.ChainHead;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Each record of a topic, as it is stored. */
public record RecordInput(String topic, boolean startsNow)
    implements StageInput<ConsumerRecord<String, byte[]>> {
  private static final int OVERHEAD_BYTES = 1024;

  @Override
  public Assembler<ConsumerRecord<String, byte[]>> assembler(
      String table, @Nullable ChainHead head) {
    return record ->
        Optional.of(
            new Item<>(
                record, OVERHEAD_BYTES + record.serializedValueSize(), record.timestamp(), null));
  }
}
