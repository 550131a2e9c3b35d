package io.snapfeed.client;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.ChainHead;
import io.snapfeed.log.ChainLink;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks one partition's records, hands on those that the group has not finished, and knows what
 * may be committed.
 */
final class PartitionReader implements PartitionProgress {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionReader.class);
  private static final RecordDecoder DECODER = new AnyFormatDecoder();

  private final GroupPosition start;
  private final Predicate<String> selected;
  private final ToLongFunction<String> storedSequence;
  private final RecordSink sink;
  private final Map<String, LastRecord> latest = new HashMap<>();
  private final Map<String, Long> unfinished = new HashMap<>();
  private final Map<String, Long> storedSequences = new HashMap<>();
  private final Set<String> resumed = new HashSet<>();
  private long position;
  private long breakAfter = Long.MAX_VALUE;

  private record LastRecord(long offset, ChainHead head) {}

  PartitionReader(
      GroupPosition start,
      Predicate<String> selected,
      ToLongFunction<String> storedSequence,
      RecordSink sink) {
    this.start = start;
    this.selected = selected;
    this.storedSequence = storedSequence;
    this.sink = sink;
  }

  @Override
  public void accept(ConsumerRecord<String, byte[]> stored) {
    try {
      if (stored.key() == null || selected.test(stored.key())) {
        handOn(stored);
      }
    } catch (CorruptLogException e) {
      if (stored.offset() >= start.offset()) {
        throw e;
      }
      // The group was moved past this damage, and meets it only to rebuild live files.
      LOG.warn(
          "The files of {} are unknown until its next baseline. {}", stored.key(), e.getMessage());
      if (latest.remove(stored.key()) != null) {
        sink.release(stored.key());
      }
      breakAfter = Long.MAX_VALUE;
    }
    position = stored.offset() + 1;
  }

  @Override
  public void reached(long offset) {
    position = offset;
  }

  @Override
  public Optional<GroupPosition> checkpoint() {
    if (position < start.through()) {
      return Optional.empty();
    }
    // Resuming before a break in a sequence meets it again, so that a restart does not hide it.
    long offset = unfinished.values().stream().reduce(Math.min(position, breakAfter), Math::min);
    return Optional.of(new GroupPosition(offset, position, Set.copyOf(unfinished.values())));
  }

  @Override
  public void release() {
    latest.keySet().forEach(sink::release);
  }

  private void handOn(ConsumerRecord<String, byte[]> stored) {
    FeedRecord record = readChecked(stored);
    boolean fresh = isFresh(stored.offset(), record);
    sink.accept(record, fresh);
    if (RecordSink.isBoundary(record)) {
      unfinished.remove(record.table());
    } else if (fresh) {
      unfinished.putIfAbsent(record.table(), stored.offset());
    }
  }

  private boolean isFresh(long offset, FeedRecord record) {
    String table = record.table();
    if (unfinished.containsKey(table)) {
      return true;
    }
    if (offset < start.through() && !start.unfinished().contains(offset)) {
      return false;
    }
    if (resumed.contains(table)) {
      return true;
    }
    long stored = storedSequences.computeIfAbsent(table, storedSequence::applyAsLong);
    if (record.sequence() <= stored) {
      return false;
    }
    if (stored > 0 && record.sequence() > stored + 1) {
      throw new ActionRequiredException(
          String.format(
              "Cannot resume %s after sequence %s: the group's next record is %s. Reset the group's"
                  + " offsets to the earliest, or rebuild the stored state from a baseline.",
              table, stored, record.sequence()));
    }
    if (!record.part().first()) {
      LOG.warn(
          "Skipping sequence {} of {}: reading began in the middle of its event.",
          record.sequence(),
          table);
      return false;
    }
    resumed.add(table);
    return true;
  }

  private FeedRecord readChecked(ConsumerRecord<String, byte[]> stored) {
    try {
      byte[] value = requireNonNullElse(stored.value(), new byte[0]);
      FeedRecord record = DECODER.decode(value);
      checkLink(stored.key(), record);
      latest.put(
          record.table(), new LastRecord(stored.offset(), ChainHead.of(record.sequence(), value)));
      return record;
    } catch (CorruptLogException e) {
      throw new CorruptLogException(
          String.format(
              "Cannot read offset %s of %s-%s. %s Only the feed may write to this topic. To go on,"
                  + " move the group's offset past it and request a baseline.",
              stored.offset(), stored.topic(), stored.partition(), e.getMessage()),
          e);
    }
  }

  private void checkLink(@Nullable String key, FeedRecord record) {
    LastRecord last = latest.get(key);
    ChainLink link = ChainLink.of(key, last == null ? null : last.head(), record);
    if (link == ChainLink.INTACT) {
      return;
    } else if (link == ChainLink.OTHER_TABLE) {
      throw new CorruptLogException(
          "It is a record of " + record.table() + " under the key " + key + ".");
    }
    String subject = "Sequence " + record.sequence() + " of " + key;
    if (last == null) {
      throw new CorruptLogException(
          subject + " has the previous_hash " + record.previousHash() + ".");
    }
    breakAfter = last.offset();
    String why = link == ChainLink.WRONG_HASH ? " does not have the hash of" : " follows";
    throw new CorruptLogException(subject + why + " sequence " + last.head().sequence() + ".");
  }
}
