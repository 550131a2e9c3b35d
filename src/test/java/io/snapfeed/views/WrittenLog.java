package io.snapfeed.views;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.codec.CloudEvents;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.Overflow;
import io.snapfeed.codec.SampleRecords;
import io.snapfeed.event.Change;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.Part;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicSetup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * An events topic whose records a test writes itself, for what the real feed cannot be made to
 * write.
 */
public final class WrittenLog implements AutoCloseable {
  private final KafkaAccess kafka;
  private final KafkaProducer<String, byte[]> producer;
  private final Map<String, Long> sequences = new HashMap<>();

  public WrittenLog(KafkaAccess kafka) {
    this.kafka = kafka;
    try (Admin admin = kafka.admin()) {
      new TopicSetup(admin, Optional.empty())
          .ensure(
              kafka.topics().events(),
              1,
              Map.of("max.message.bytes", "" + KafkaAccess.MAX_RECORD_BYTES));
    }
    this.producer = kafka.producer(Map.of("transactional.id", kafka.topics().named("test")));
    producer.initTransactions();
  }

  /** One commit of one file to main. */
  public List<FeedRecord> commit(String table, long snapshotId) {
    return commit(table, snapshotId, Map.of(), 1);
  }

  /**
   * A commit on top of the snapshot with the id before, with one file in each of at least so many
   * parts.
   */
  List<FeedRecord> commit(String table, long snapshotId, Map<String, String> summary, int parts) {
    Long parent = snapshotId == 1 ? null : snapshotId - 1;
    SnapshotInfo snapshot =
        new SnapshotInfo(
            snapshotId,
            parent,
            snapshotId,
            snapshotId,
            "append",
            summary,
            0,
            "list",
            List.of(),
            null,
            null,
            null,
            List.of(),
            null);
    Envelope envelope =
        envelope(EventType.SNAPSHOT_COMMITTED)
            .ref(Ref.branch(Ref.MAIN))
            .followed(true)
            .snapshotId(snapshotId)
            .baseSnapshotId(parent)
            .change(Change.APPEND)
            .dataChanged(true)
            .changedAtMs(snapshotId)
            .build();
    return event(table, envelope, Details.NONE.withSnapshot(snapshot), parts);
  }

  List<FeedRecord> describe(String table, Map<String, String> properties) {
    return event(
        table,
        envelope(EventType.METADATA_CHANGED).build(),
        Details.NONE.withMetadata(SampleRecords.description(properties)),
        1);
  }

  /** Commits the records in one transaction. */
  public void send(List<FeedRecord> records) {
    producer.beginTransaction();
    records.forEach(this::produce);
    producer.commitTransaction();
  }

  void abort(List<FeedRecord> records) {
    producer.beginTransaction();
    records.forEach(this::produce);
    producer.flush();
    producer.abortTransaction();
  }

  void sendRaw(String table, int partition, byte[] value) {
    producer.beginTransaction();
    var unused =
        producer.send(new ProducerRecord<>(kafka.topics().events(), partition, table, value));
    producer.commitTransaction();
  }

  @Override
  public void close() {
    producer.close();
  }

  private static Envelope.Builder envelope(EventType type) {
    return Envelope.builder(type, "uuid", "metadata.json");
  }

  private List<FeedRecord> event(String table, Envelope envelope, Details details, int leastParts) {
    Overflow.Split split = Overflow.split(details);
    int parts = Math.max(leastParts, split.pieces().size());
    List<FeedRecord> records = new ArrayList<>();
    Totals added = Totals.ZERO;
    for (int part = 0; part < parts; part++) {
      boolean last = part == parts - 1;
      List<ContentFile> files =
          envelope.ref() == null
              ? List.of()
              : List.of(SampleRecords.file(envelope.snapshotId() + "-" + part));
      added = files.stream().map(Totals::of).reduce(added, Totals::plus);
      records.add(
          new FeedRecord(
              table,
              sequences.merge(table, 1L, Long::sum),
              null,
              envelope,
              new Part(part, last, false, last),
              part == 0 ? split.inline() : Details.NONE,
              part < split.pieces().size() ? split.pieces().get(part) : null,
              new FileLists(files, List.of(), List.of()),
              last ? new Tally(new Counts(added, Totals.ZERO, 0), added, Partitions.NONE) : null));
    }
    return records;
  }

  private void produce(FeedRecord record) {
    var stored =
        new ProducerRecord<>(
            kafka.topics().events(), 0, record.table(), new JsonCodec().encode(record));
    CloudEvents.headers(record, "application/x-test")
        .forEach((name, value) -> stored.headers().add(name, value.getBytes(UTF_8)));
    var unused = producer.send(stored);
  }
}
