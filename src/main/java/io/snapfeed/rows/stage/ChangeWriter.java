package io.snapfeed.rows.stage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.follow.TableContext;
import io.snapfeed.rows.RowChange;
import io.snapfeed.rows.RowOp;
import io.snapfeed.rows.format.ChangeEncoder;
import io.snapfeed.rows.format.ChangeSource;
import io.snapfeed.rows.layout.RowLayout;
import io.snapfeed.rows.stage.RowCursor.Destination;
import io.snapfeed.rows.stage.RowCursor.OpenCommit;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowMask;
import io.snapfeed.value.RowProjection;
import io.snapfeed.value.RowReader;
import io.snapfeed.value.RowText;
import io.snapfeed.value.RowWriter;
import io.snapfeed.value.ValueKind;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/** Numbers, masks, encodes and sends the changes of one attempt at a commit. For one thread. */
final class ChangeWriter {
  private final RowStage stage;
  private final TableContext table;
  private final RowTopic.Checked topic;
  private final RowMask mask;
  private final @Nullable RowProjection key;
  private final ChangeEncoder encoder;
  private final RowWriter buffer = new RowWriter();
  private final SeenKeys seenKeys = new SeenKeys();
  private final Map<RowOp, Long> counts = new EnumMap<>(RowOp.class);
  private final Map<RowOp, Long> countedInMetrics;
  private final boolean beganHere;
  private final long requestedAtMs;
  private final long earlierDuplicates;
  private long position;

  /** It goes on after a position, and from the counts of the open commit if there is one. */
  ChangeWriter(
      RowStage stage,
      TableContext table,
      RowTopic.Checked topic,
      RowLayout layout,
      ChangeSource source,
      long position,
      @Nullable OpenCommit open) {
    this.stage = stage;
    this.table = table;
    this.topic = topic;
    this.position = position;
    this.beganHere = open == null;
    this.requestedAtMs = table.requestedAtMs(ControlRequest.Action.RESTATE).orElse(0L);
    this.mask = layout.mask(stage.options().columns().maskSecret());
    RowField row = mask.type();
    RowField keyType = layout.keyOf(row);
    this.key = keyType == null ? null : new RowProjection(row, keyType);
    this.encoder = stage.options().format().encoder(destination().name(), row, keyType, source);
    this.earlierDuplicates = open == null ? 0 : open.duplicateKeys();
    if (open != null) {
      for (RowOp op : RowOp.values()) {
        counts.put(op, open.counts().getOrDefault(op.toString(), 0L));
      }
    }
    this.countedInMetrics = new EnumMap<>(counts);
  }

  static Map<String, Long> noCounts() {
    return byOp(Map.of());
  }

  /** Each partition gets one, since a consumer may read only some. */
  void truncate() {
    for (int partition = 0; partition < destination().partitions(); partition++) {
      send(partition, null, RowChange.TRUNCATE);
    }
  }

  /** Changes without a key share a partition, since only their order tells equal rows apart. */
  void write(RowChange unmasked) {
    RowChange change = unmasked.map(mask::apply);
    if (key == null) {
      send(0, null, change);
      return;
    }
    byte[] plainKey = key.apply(change.row(), buffer);
    seenKeys.add(plainKey);
    int partitions = destination().partitions();
    int partition =
        partitions == 1 ? 0 : Math.floorMod(hash(key.type(), new RowReader(plainKey)), partitions);
    byte[] encodedKey = encoder.key(plainKey);
    send(partition, encodedKey, change);
    if (change.op() == RowOp.DELETE) {
      table.send(new ProducerRecord<>(destination().name(), partition, encodedKey, null));
    }
  }

  /** Has the changes since the last call counted in the metrics, once they are committed. */
  void countOnCommit() {
    for (RowOp op : RowOp.values()) {
      long more = count(op) - requireNonNullElse(countedInMetrics.put(op, count(op)), 0L);
      if (more > 0) {
        table.afterCommit(() -> stage.metrics().published(op, more));
      }
    }
  }

  Destination destination() {
    return topic.destination();
  }

  /** Whether this attempt wrote the commit's first change. */
  boolean beganHere() {
    return beganHere;
  }

  /** The request to restate that stood when this attempt began; 0 without any. */
  long requestedAtMs() {
    return requestedAtMs;
  }

  long position() {
    return position;
  }

  Map<String, Long> counts() {
    return byOp(counts);
  }

  long total() {
    return Stream.of(RowOp.values()).mapToLong(this::count).sum();
  }

  /** How many more rows the commit leaves. */
  long growth() {
    return count(RowOp.CREATE) + count(RowOp.READ) - count(RowOp.DELETE);
  }

  long duplicateKeys() {
    return earlierDuplicates + seenKeys.repeats();
  }

  private long count(RowOp op) {
    return counts.getOrDefault(op, 0L);
  }

  private void send(int partition, byte @Nullable [] encodedKey, RowChange change) {
    byte[] value = encoder.value(change, position + 1, stage.clock().millis());
    int bytes = value.length + (encodedKey == null ? 0 : encodedKey.length);
    if (bytes > topic.largestRecord()) {
      throw new ActionRequiredException(
          ("Change %d has %d bytes, and a record of %s may have %d. Raise the topic's"
               + " max.message.bytes, kafka.max.request.size and kafka.buffer.memory, or name the"
               + " largest column in rows.columns.exclude.")
              .formatted(position + 1, bytes, destination().name(), topic.largestRecord()));
    }
    table.send(new ProducerRecord<>(destination().name(), partition, encodedKey, value));
    position++;
    counts.merge(change.op(), 1L, Long::sum);
  }

  /**
   * A sum over the key's values as text, so that neither their names, their order nor a wider type
   * moves a key. It must never change.
   */
  private static int hash(RowField field, RowReader in) {
    if (field.kind() == ValueKind.STRUCT) {
      return in.readPresence()
          ? field.children().stream().mapToInt(child -> hash(child, in)).sum()
          : 0;
    }
    String text = RowText.ofWidened(field, in);
    boolean wasPerhapsDate =
        field.kind() == ValueKind.TIMESTAMP || field.kind() == ValueKind.TIMESTAMP_NS;
    return text == null
        ? 0
        : Utils.murmur2((wasPerhapsDate ? text.replace("T00:00:00", "") : text).getBytes(UTF_8));
  }

  private static Map<String, Long> byOp(Map<RowOp, Long> counts) {
    Map<String, Long> named = new LinkedHashMap<>();
    Stream.of(RowOp.values()).forEach(op -> named.put(op.toString(), counts.getOrDefault(op, 0L)));
    return named;
  }
}
