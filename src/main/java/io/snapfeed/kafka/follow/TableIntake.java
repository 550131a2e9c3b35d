package io.snapfeed.kafka.follow;

import io.snapfeed.codec.Json;
import io.snapfeed.error.CorruptLogException;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns one table's records into its worker's items. While the worker has too many, or the stage
 * does not select the table, it is detached: it only remembers the offset from which to go on. For
 * the partition's thread.
 */
final class TableIntake<T> {
  private static final long ATTACHED = -1;

  private final String table;
  private final int partition;
  private final @Nullable TableWorker<T> worker;
  private final StageInput.Assembler<T> assembler;
  private final boolean isIgnored;
  private long nextOffset;
  private long itemOffset = -1;
  private long detachedAt = ATTACHED;
  private StageRecords.@Nullable Behind stored;

  /** A table without a worker is not selected. */
  TableIntake(
      String table,
      int partition,
      StageRecords.Stored records,
      @Nullable TableWorker<T> worker,
      StageInput<T> input) {
    this.table = table;
    this.partition = partition;
    this.worker = worker;
    this.isIgnored = worker == null && input.startsNow() && records.behind == null;
    this.stored = records.behind;
    StageRecords.Position position = records.position;
    this.assembler = input.assembler(table, position == null ? null : position.head());
    this.nextOffset = position == null ? 0 : position.offset();
    if (stored != null) {
      detachedAt = Math.max(stored.offset(), nextOffset);
    }
  }

  boolean isAttached() {
    return detachedAt == ATTACHED;
  }

  long detachedAt() {
    return detachedAt;
  }

  /** Whether it is detached, and has room for a good many events again. */
  boolean isHungry(long maxQueueBytes) {
    return !isAttached() && worker != null && worker.queueBytes() <= maxQueueBytes / 2;
  }

  /**
   * Takes the table's next record. Returns false, and detaches there, if it starts an event for
   * which there is no room.
   */
  boolean offer(ConsumerRecord<String, byte[]> record, long maxQueueBytes) {
    if (isIgnored || record.offset() < nextOffset) {
      return true;
    } else if (worker == null || (itemOffset < 0 && worker.queueBytes() > maxQueueBytes)) {
      detachedAt = record.offset();
      if (worker != null) {
        worker.setCurrent(false);
      }
      return false;
    }
    itemOffset = itemOffset < 0 ? record.offset() : itemOffset;
    nextOffset = record.offset() + 1;
    try {
      Optional<StageInput.Item<T>> item = assembler.add(record);
      if (item.isPresent()) {
        StageRecords.Position after =
            StageRecords.Position.of(partition, nextOffset, item.get().head());
        worker.offer(new TableWorker.Whole<>(item.get(), itemOffset, after));
        itemOffset = -1;
      }
    } catch (CorruptLogException e) {
      CorruptLogException damage =
          new CorruptLogException(
              "Offset %d of %s-%d is not what the feed wrote. %s Run `snapfeed verify` for details."
                  .formatted(record.offset(), record.topic(), partition, e.getMessage()),
              e);
      worker.offer(new TableWorker.Damaged<>(damage, itemOffset, record.timestamp()));
      itemOffset = -1;
    }
    return true;
  }

  /** Notes that it has seen every record before the offset. */
  void passed(long offset) {
    detachedAt = Math.max(detachedAt, offset);
  }

  void attach() {
    detachedAt = ATTACHED;
  }

  /** Tells the worker whether more events wait in the log. */
  void announce(boolean partitionIsCurrent) {
    if (worker != null) {
      worker.setCurrent(partitionIsCurrent && isAttached());
    }
  }

  /** Stores where a later owner must start reading this table, if that has changed. */
  void checkpoint(StageOutput output) {
    OptionalLong queued = worker == null ? OptionalLong.empty() : worker.firstUnhandledOffset();
    long offset = queued.orElse(itemOffset >= 0 ? itemOffset : detachedAt);
    StageRecords.Behind behind = offset < 0 ? null : new StageRecords.Behind(partition, offset);
    if (!Objects.equals(behind, stored)) {
      output.store(StageRecords.behindKey(table), behind == null ? null : Json.write(behind));
      stored = behind;
    }
  }
}
