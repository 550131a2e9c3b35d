package io.snapfeed.views;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Tally;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.replay.FileRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads what the stores leave in the log: an event's files and all its partitions. */
public record EventFiles(KafkaAccess kafka, RecordDecoder decoder) {

  /** A place in an event's lists: the offset of a part, and how many of its files come before. */
  public record Place(long offset, int skip) {}

  /** Some of an event's files, and where the rest begins. */
  public record Slice(List<FileRow> files, @Nullable Place next) {}

  public Partitions partitions(HistoryEntry entry) {
    List<FeedRecord> last = new ArrayList<>();
    read(entry, entry.position().lastOffset(), (offset, part) -> last.add(part));
    return requireNonNullElse(last.get(0).tally(), Tally.NONE).partitions();
  }

  /** Up to {@code limit} files, with no more than one part in memory besides them. */
  public Slice files(HistoryEntry entry, Place from, int limit) {
    List<FileRow> files = new ArrayList<>();
    AtomicReference<Place> next = new AtomicReference<>();
    read(
        entry,
        from.offset(),
        (offset, part) -> {
          List<FileRow> listed = FileRow.of(part.files());
          int start = offset == from.offset() ? Math.min(from.skip(), listed.size()) : 0;
          int end = Math.min(listed.size(), start + limit - files.size());
          files.addAll(listed.subList(start, end));
          if (end < listed.size()) {
            next.set(new Place(offset, end));
          }
          return next.get() == null;
        });
    return new Slice(files, next.get());
  }

  private void read(HistoryEntry entry, long from, BiPredicate<Long, FeedRecord> handler) {
    CommitRecord commit = entry.commit();
    TopicPartition partition =
        new TopicPartition(kafka.topics().events(), entry.position().partition());
    AtomicBoolean found = new AtomicBoolean();
    try (TopicReader reader = new TopicReader(kafka, partition.topic())) {
      if (requireNonNull(reader.starts(List.of(partition)).get(partition)) <= from) {
        reader.read(
            Map.of(partition, from),
            Map.of(partition, entry.position().lastOffset() + 1),
            record -> {
              FeedRecord part = partOf(commit, record);
              if (part != null && record.offset() == from) {
                found.set(true);
              }
              return found.get() && (part == null || handler.test(record.offset(), part));
            });
      }
    }
    if (!found.get()) {
      throw new ActionRequiredException(
          String.format(
              "Cannot list the files of %s at sequence %s: %s no longer holds that record. If it"
                  + " was archived, `snapfeed diff --archive` lists them.",
              commit.table(), commit.sequence(), partition.topic()));
    }
  }

  private @Nullable FeedRecord partOf(CommitRecord commit, ConsumerRecord<String, byte[]> record) {
    FeedRecord part = commit.table().equals(record.key()) ? decoder.decode(record.value()) : null;
    return part != null
            && part.sequence() >= commit.firstSequence()
            && part.sequence() <= commit.sequence()
        ? part
        : null;
  }
}
