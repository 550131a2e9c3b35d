package io.snapfeed.kafka.follow;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Records and changes of state that are committed together. It is filled by one thread. */
final class StageOutput {
  /** What Kafka's client keeps for a record besides its key and value. */
  private static final int RECORD_OVERHEAD_BYTES = 100;

  final List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
  final Map<String, byte @Nullable []> state = new LinkedHashMap<>();
  final List<Runnable> onCommit = new ArrayList<>();
  private long bytes;
  private boolean isAwaited;

  void send(ProducerRecord<byte[], byte[]> record) {
    records.add(record);
    bytes += RECORD_OVERHEAD_BYTES + length(record.key()) + length(record.value());
  }

  /** Null removes the key. */
  void store(String key, byte @Nullable [] value) {
    state.put(key, value);
    bytes += RECORD_OVERHEAD_BYTES + key.length() + length(value);
  }

  /** Completes once it is committed, and never if that fails. */
  CompletableFuture<Void> committed() {
    CompletableFuture<Void> committed = new CompletableFuture<>();
    onCommit.add(() -> committed.complete(null));
    isAwaited = true;
    return committed;
  }

  /** Whether it is worth a transaction of its own. */
  boolean isUrgent() {
    return isAwaited || !records.isEmpty();
  }

  long bytes() {
    return bytes;
  }

  boolean isEmpty() {
    return records.isEmpty() && state.isEmpty() && onCommit.isEmpty();
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }
}
