package io.snapfeed.kafka.publish;

import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.IndexEntry;
import io.snapfeed.kafka.topics.TopicProbe;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.kafka.topics.WitnessRecord;
import java.util.Comparator;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Tells the events topic that the cursors belong to from another of the same name. Its id does that
 * if the header and Kafka both have one. Otherwise a {@link WitnessRecord} does: the header's, if
 * the topic had records before the cursors began, or else the first that the index has named since.
 */
public final class EventsIdentity {
  /** Starts the key of one of the {@link CursorRecords} of every table. */
  private static final String CURSOR_KEY = "head ";

  private final KafkaAccess kafka;
  private final Admin admin;
  private final FeedHeader header;
  private Optional<WitnessRecord> witness;

  EventsIdentity(KafkaAccess kafka, Admin admin, FeedHeader header) {
    this.kafka = kafka;
    this.admin = admin;
    this.header = header;
    this.witness = Optional.ofNullable(header.witness());
  }

  /** Fails as the feed would at its start, given that the cursor topic exists. Writes nothing. */
  public static void check(KafkaAccess kafka, Admin admin) {
    FeedHeader.store(kafka, admin)
        .read()
        .ifPresent(header -> new EventsIdentity(kafka, admin, header).require());
  }

  /** What a new header must hold of the topic, besides its id. */
  static @Nullable WitnessRecord witnessOf(
      KafkaAccess kafka, Admin admin, TopicSetup.Topic events) {
    if (events.hasId()) {
      return null;
    }
    try (TopicProbe probe = new TopicProbe(kafka, admin, events.name())) {
      return anyRecord(probe).orElse(null);
    }
  }

  /** Returns the events topic, or fails if it is gone or is another. */
  TopicSetup.Topic require() {
    return new TopicSetup(admin, Optional.empty())
        .confirm(kafka.topics().events(), this::isOurs)
        .orElseThrow(this::replaced);
  }

  private boolean isOurs(TopicSetup.Topic topic) {
    return topic.hasSameId(header.eventsTopicId()).orElseGet(this::holdsWhatItMust);
  }

  private boolean holdsWhatItMust() {
    try (TopicProbe events = new TopicProbe(kafka, admin, kafka.topics().events())) {
      // If the index was lost, any record at least tells the topic from a later one.
      witness = witness.or(this::firstIndexed).or(() -> anyRecord(events));
      // A cursor is committed with its records, so they are looked for after it.
      return witness
          .map(it -> it.fits(events))
          .orElseGet(() -> !hasCursors() || events.wasWrittenTo());
    }
  }

  /** Entries from before the header may be those of an earlier events topic. */
  private Optional<WitnessRecord> firstIndexed() {
    try (TopicProbe index = new TopicProbe(kafka, admin, kafka.topics().index())) {
      return index.firstOfEach(this::indexedSinceHeader).stream()
          .min(Comparator.comparingLong(IndexEntry::observedAtMs))
          .map(WitnessRecord::of);
    }
  }

  private Optional<IndexEntry> indexedSinceHeader(ConsumerRecord<String, byte[]> record) {
    try {
      return Optional.ofNullable(record.value())
          .map(json -> Json.read(json, IndexEntry.class, "An entry of the index"))
          .filter(entry -> entry.observedAtMs() >= header.firstStartMs());
    } catch (CorruptLogException e) {
      return Optional.empty();
    }
  }

  private static Optional<WitnessRecord> anyRecord(TopicProbe events) {
    return events.firstOfEach(record -> Optional.of(WitnessRecord.of(record))).stream().findFirst();
  }

  private boolean hasCursors() {
    try (TopicProbe cursors = new TopicProbe(kafka, admin, kafka.topics().cursors())) {
      return !cursors
          .firstOfEach(
              record -> Optional.ofNullable(record.key()).filter(key -> key.startsWith(CURSOR_KEY)))
          .isEmpty();
    }
  }

  private ActionRequiredException replaced() {
    Topics names = kafka.topics();
    return new ActionRequiredException(
        String.format(
            "The topic %s is not the one that the cursors belong to: it was deleted or replaced."
                + " Delete the topic %s and start again. The feed then continues from the records"
                + " in %s. A table with no records there begins at sequence 1.",
            names.events(), names.cursors(), names.events()));
  }
}
