package io.snapfeed.kafka.follow;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.EventJoiner;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Event;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableHealth;
import io.snapfeed.kafka.Topics;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** The whole events of the events topic, with their chain checked. */
public record EventInput(Topics feed) implements StageInput<TableEvent> {
  private static final RecordDecoder DECODER = new AnyFormatDecoder();

  @Override
  public String topic() {
    return feed.events();
  }

  @Override
  public boolean startsNow() {
    return false;
  }

  @Override
  public Assembler<TableEvent> assembler(String table, @Nullable ChainHead head) {
    return new Joining(table, head);
  }

  private static final class Joining implements Assembler<TableEvent> {
    private final String table;
    private EventJoiner joiner = new EventJoiner();
    private @Nullable ChainHead head;
    private boolean followsHole;
    private long smallFiles;
    private long equalityDeletes;

    Joining(String table, @Nullable ChainHead head) {
      this.table = table;
      this.head = head;
    }

    @Override
    public Optional<Item<TableEvent>> add(ConsumerRecord<String, byte[]> record) {
      try {
        return accept(requireNonNullElse(record.value(), new byte[0]));
      } catch (CorruptLogException e) {
        startAfterHole();
        head = null;
        throw e;
      }
    }

    private Optional<Item<TableEvent>> accept(byte[] value) {
      FeedRecord record = DECODER.decode(value);
      ChainLink link = ChainLink.of(table, head, record);
      if (link == ChainLink.AFTER_HOLE
          || ChainLink.followsLoss(record)
          || (head == null && record.sequence() > 1)) {
        startAfterHole();
      } else if (link != ChainLink.INTACT) {
        throw new CorruptLogException(
            "It is record %d, and does not continue the table's chain."
                .formatted(record.sequence()));
      }
      if (record.part().first()) {
        smallFiles = 0;
        equalityDeletes = 0;
      }
      record.files().added().forEach(file -> count(file, 1));
      record.files().removed().forEach(file -> count(file, -1));
      Optional<Event> event = joiner.add(record);
      head = ChainHead.of(record.sequence(), value);
      if (event.isEmpty()) {
        return Optional.empty();
      }
      TableEvent whole =
          new TableEvent(event.get(), record.sequence(), followsHole, smallFiles, equalityDeletes);
      followsHole = false;
      return Optional.of(
          new Item<>(whole, whole.heapBytes(), record.envelope().observedAtMs(), head));
    }

    private void startAfterHole() {
      joiner = new EventJoiner();
      followsHole = true;
    }

    private void count(ContentFile file, int sign) {
      if (file.content() == Content.DATA && file.sizeBytes() < TableHealth.SMALL_FILE_BYTES) {
        smallFiles += sign;
      } else if (file.content() == Content.EQUALITY_DELETES && file.hasRecordCount()) {
        equalityDeletes += sign * file.recordCount();
      }
    }
  }
}
