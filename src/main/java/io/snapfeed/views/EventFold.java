package io.snapfeed.views;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Counter;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Event;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.RecordMetadata;
import org.apache.kafka.streams.state.KeyValueStore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Folds one partition of the events topic into the three topics of the views.
 *
 * <p>A corrupt record is passed over, so that it holds up no other table; the table's next event
 * says that records are missing. Any other failure, such as a schema registry that is down, stops
 * the views before the record.
 */
@SuppressWarnings("NullAway.Init") // Kafka Streams calls init first.
final class EventFold implements Processor<String, byte[], String, byte[]> {
  private static final Logger LOG = LoggerFactory.getLogger(EventFold.class);
  private static final int MAX_ENTRY_BYTES = 256 * 1024;

  private final RecordDecoder decoder;
  private final Counter unreadable;
  private ProcessorContext<String, byte[]> context;
  private KeyValueStore<String, byte[]> store;

  EventFold(RecordDecoder decoder, Counter unreadable) {
    this.decoder = decoder;
    this.unreadable = unreadable;
  }

  @Override
  public void init(ProcessorContext<String, byte[]> context) {
    this.context = context;
    this.store = context.getStateStore(ViewTopology.LEDGER);
  }

  @Override
  public void process(Record<String, byte[]> stored) {
    RecordMetadata source = context.recordMetadata().orElseThrow();
    Optional<PendingParts.Joined> joined;
    try {
      FeedRecord record = decoder.decode(requireNonNullElse(stored.value(), new byte[0]));
      joined = new PendingParts(store, new StoreKeys(record.table())).add(record, source.offset());
    } catch (CorruptLogException e) {
      unreadable.increment();
      LOG.warn(
          "The views pass over the record of {} at offset {} of {}-{}: {}",
          stored.key(),
          source.offset(),
          source.topic(),
          source.partition(),
          e.getMessage());
      return;
    }
    joined.ifPresent(
        event ->
            fold(
                event,
                stored,
                new HistoryEntry.LogPosition(
                    source.partition(), event.firstOffset(), source.offset())));
  }

  private void fold(
      PendingParts.Joined joined,
      Record<String, byte[]> stored,
      HistoryEntry.LogPosition position) {
    FeedRecord last = joined.lastPart();
    Event event = joined.event();
    StoreKeys keys = new StoreKeys(last.table());
    BiConsumer<String, byte[]> toHistory =
        (key, value) ->
            context.forward(new Record<>(key, value, stored.timestamp()), ViewTopology.TO_HISTORY);
    FoldState foldState = new FoldState(store, keys, toHistory);
    TableRecord before = foldState.state();
    if (last.sequence() <= before.sequence()) {
      // The log is being read again, as when the group's offsets expired while the views were off.
      return;
    }
    SnapshotFates fates = new SnapshotFates(foldState);
    boolean firstSight =
        !event.aborted() && fates.apply(event, last.sequence(), before.discoveredSequence());
    TableUpdate update = new TableUpdate(before, joined, fates);

    byte[] commit =
        Json.write(CommitRecord.of(last, event.tally().totals(), event.tally().partitions()));
    context.forward(
        new Record<>(last.table(), commit, stored.timestamp(), asJson(stored.headers())),
        ViewTopology.TO_COMMITS);

    HistoryEntry entry = update.entry(firstSight, position);
    byte[] whole = Json.write(entry);
    toHistory.accept(
        keys.entry(last.sequence()),
        whole.length > MAX_ENTRY_BYTES ? Json.write(entry.cut()) : whole);

    byte[] state = foldState.put(update.state());
    if (event.endOfCommit() || event.envelope().type() == EventType.TABLE_UNWATCHED) {
      context.forward(
          new Record<>(last.table(), state, stored.timestamp()), ViewTopology.TO_TABLES);
    }
  }

  /** The event's CloudEvents headers, for a value that is JSON whatever the event's was. */
  private static Headers asJson(Headers headers) {
    return new RecordHeaders(headers.toArray())
        .remove("content-type")
        .add("content-type", "application/json".getBytes(UTF_8));
  }
}
