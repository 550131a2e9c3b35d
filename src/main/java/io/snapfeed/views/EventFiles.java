package io.snapfeed.views;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads from the events topic what the stores leave there: an event's files and partitions. */
public record EventFiles(KafkaAccess kafka, RecordDecoder decoder) {

  /**
   * Hands over an event's parts with their offsets, from one offset on, until the handler declines
   * one. What the handler took is sound only once this has returned.
   *
   * @return false if the topic no longer holds the record at that offset
   */
  public boolean read(HistoryEntry entry, long from, BiPredicate<Long, FeedRecord> handler) {
    TopicPartition partition =
        new TopicPartition(kafka.topics().events(), entry.position().partition());
    Parts parts = new Parts(entry, from, handler);
    try (TopicReader reader = new TopicReader(kafka, partition.topic())) {
      long end = requireNonNull(reader.ends(List.of(partition)).get(partition));
      if (requireNonNull(reader.starts(List.of(partition)).get(partition)) <= from && from < end) {
        reader.read(
            Map.of(partition, from),
            Map.of(partition, Math.min(end, entry.position().lastOffset() + 1)),
            record -> parts.take(record, decoder));
      }
    }
    if (parts.head != null && !parts.finished) {
      throw parts.brokenAt(parts.head.sequence() + 1);
    }
    return parts.head != null;
  }

  /** Checks that each part fits after the one before, and that the last is what the views saw. */
  private static final class Parts {
    private final HistoryEntry entry;
    private final long from;
    private final BiPredicate<Long, FeedRecord> handler;
    private @Nullable ChainHead head;
    private boolean declined;
    private boolean finished;

    Parts(HistoryEntry entry, long from, BiPredicate<Long, FeedRecord> handler) {
      this.entry = entry;
      this.from = from;
      this.handler = handler;
    }

    /** Returns whether to read on. */
    boolean take(ConsumerRecord<String, byte[]> stored, RecordDecoder decoder) {
      CommitRecord commit = entry.commit();
      boolean own = commit.table().equals(stored.key());
      if (head == null && !(own && stored.offset() == from)) {
        return false;
      } else if (!own) {
        return true;
      }
      byte[] value = requireNonNullElse(stored.value(), new byte[0]);
      FeedRecord part = decoder.decode(value);
      boolean first = stored.offset() == entry.position().firstOffset();
      boolean last = stored.offset() == entry.position().lastOffset();
      if (ChainLink.of(stored.key(), head, part) != ChainLink.INTACT
          || (first && part.sequence() != commit.firstSequence())) {
        throw brokenAt(head == null ? commit.firstSequence() : head.sequence() + 1);
      } else if (last && !entry.endsWith(part, value)) {
        throw brokenAt(commit.sequence());
      }
      head = ChainHead.of(part.sequence(), value);
      // The part after one that was declined is read only to vouch for it.
      finished = declined || last;
      declined = declined || !handler.test(stored.offset(), part);
      return !finished;
    }

    CorruptLogException brokenAt(long sequence) {
      return new CorruptLogException(
          new Caveats.Break(sequence, sequence).describe(entry.commit().table()));
    }
  }
}
