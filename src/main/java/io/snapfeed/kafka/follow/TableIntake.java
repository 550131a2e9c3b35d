package io.snapfeed.kafka.follow;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.EventJoiner;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Event;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns one table's records into its worker's events, checking their chain. While the worker has
 * too many, or the stage does not select the table, it is detached: it only remembers the offset
 * from which to go on. For the partition's thread.
 */
final class TableIntake {
  private static final long ATTACHED = -1;

  private final String table;
  private final int partition;
  private final @Nullable TableWorker worker;
  private final RecordDecoder decoder;
  private EventJoiner joiner = new EventJoiner();
  private @Nullable ChainHead head;
  private long nextOffset;
  private long eventOffset = -1;
  private long detachedAt = ATTACHED;
  private boolean followsHole;

  private StageRecords.@Nullable Behind stored;

  /** A table without a worker is not selected. */
  TableIntake(
      String table,
      int partition,
      StageRecords.Stored records,
      @Nullable TableWorker worker,
      RecordDecoder decoder) {
    this.table = table;
    this.partition = partition;
    this.worker = worker;
    this.decoder = decoder;
    this.stored = records.behind;
    if (records.position != null) {
      head = new ChainHead(records.position.sequence(), records.position.hash());
      nextOffset = records.position.offset();
    }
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
    if (record.offset() < nextOffset) {
      return true;
    } else if (worker == null || (eventOffset < 0 && worker.queueBytes() > maxQueueBytes)) {
      detachedAt = record.offset();
      if (worker != null) {
        worker.setCurrent(false);
      }
      return false;
    }
    eventOffset = eventOffset < 0 ? record.offset() : eventOffset;
    nextOffset = record.offset() + 1;
    try {
      accept(requireNonNullElse(record.value(), new byte[0]), worker);
    } catch (CorruptLogException e) {

      CorruptLogException damage =
          new CorruptLogException(
              "Offset %d of %s-%d is not what the feed wrote. %s `snapfeed verify` says more. To go on without it, run `snapfeed restate` and `snapfeed baseline` for the table."
                  .formatted(record.offset(), record.topic(), partition, e.getMessage()),
              e);
      worker.offer(new TableWorker.Damaged(damage, eventOffset, record.timestamp()));
      joiner = new EventJoiner();
      head = null;
      followsHole = true;
      eventOffset = -1;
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
    long offset = queued.orElse(eventOffset >= 0 ? eventOffset : detachedAt);
    StageRecords.Behind behind = offset < 0 ? null : new StageRecords.Behind(partition, offset);
    if (!Objects.equals(behind, stored)) {
      output.store(StageRecords.behindKey(table), behind == null ? null : Json.write(behind));
      stored = behind;
    }
  }

  private void accept(byte[] value, TableWorker queue) {
    FeedRecord record = decoder.decode(value);
    ChainLink link = ChainLink.of(table, head, record);
    boolean isHole =
        link == ChainLink.AFTER_HOLE
            || ChainLink.followsLoss(record)
            || (head == null && record.sequence() > 1);
    if (isHole) {
      joiner = new EventJoiner();
      followsHole = true;
    } else if (link != ChainLink.INTACT) {
      throw new CorruptLogException(
          "It is record %d, and does not continue the table's chain.".formatted(record.sequence()));
    }
    ChainHead after = ChainHead.of(record.sequence(), value);
    Optional<Event> event = joiner.add(record);
    head = after;
    if (event.isPresent()) {
      TableEvent whole = new TableEvent(event.get(), record.sequence(), followsHole);
      queue.offer(
          new TableWorker.Whole(
              whole,
              eventOffset,
              new StageRecords.Position(partition, nextOffset, after.sequence(), after.hash())));
      followsHole = false;
      eventOffset = -1;
    }
  }
}
