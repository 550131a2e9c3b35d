package io.snapfeed.kafka.follow;

import io.snapfeed.codec.Json;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.kafka.topics.HeaderStore;
import io.snapfeed.log.ChainHead;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The records of a stage's cursor topic, besides its {@link StageHeader}. The values are JSON.
 *
 * <pre>
 * partition N        how far partition N of the input has been read
 * position TABLE     the table's place after its last handled event
 * behind TABLE       where the table's records must be read from, if that is before its partition's place
 * state.PART TABLE   the stage's own
 * </pre>
 */
final class StageRecords {
  private static final String STATE = "state.";

  private final Map<Integer, PartitionPlace> partitions = new HashMap<>();
  private final Map<String, Stored> tables = new HashMap<>();

  /**
   * @param scope a fingerprint of the stage's choice of tables
   * @param sinceMs when that choice began to apply
   */
  @StoredFormat
  record PartitionPlace(long offset, String scope, long sinceMs) {}

  /** The offset is the one after the table's record, whose hash is empty outside a chain. */
  @StoredFormat
  record Position(int partition, long offset, long sequence, String hash) {
    static Position of(int partition, long offset, @Nullable ChainHead head) {
      return head == null
          ? new Position(partition, offset, 0, "")
          : new Position(partition, offset, head.sequence(), head.hash());
    }

    @Nullable ChainHead head() {
      return hash.isEmpty() ? null : new ChainHead(sequence, hash);
    }
  }

  @StoredFormat
  record Behind(int partition, long offset) {}

  /** All that is stored of one table. */
  static final class Stored {
    final Map<String, byte[]> state = new HashMap<>();
    @Nullable Position position;
    @Nullable Behind behind;

    int partition() {
      return behind != null ? behind.partition() : position != null ? position.partition() : -1;
    }
  }

  StageRecords(Map<String, byte[]> values) {
    values.forEach(this::read);
  }

  static String partitionKey(int partition) {
    return "partition " + partition;
  }

  static String positionKey(String table) {
    return "position " + table;
  }

  static String behindKey(String table) {
    return "behind " + table;
  }

  static String stateKey(String part, String table) {
    return STATE + part + " " + table;
  }

  Optional<PartitionPlace> place(int partition) {
    return Optional.ofNullable(partitions.get(partition));
  }

  /** Hands over the tables of a partition, and forgets them. */
  Map<String, Stored> takeTables(int partition) {
    Map<String, Stored> own = new HashMap<>(tables);
    own.values().removeIf(table -> table.partition() != partition);
    tables.keySet().removeAll(own.keySet());
    return own;
  }

  private void read(String key, byte[] value) {
    if (key.startsWith(HeaderStore.KEY_PREFIX)) {
      return;
    }
    String kind = key.substring(0, Math.max(0, key.indexOf(' ')));
    String name = key.substring(key.indexOf(' ') + 1);
    String what = "The cursor `" + key + "`";
    switch (kind) {
      case "partition" ->
          partitions.put(Integer.valueOf(name), Json.read(value, PartitionPlace.class, what));
      case "position" -> table(name).position = Json.read(value, Position.class, what);
      case "behind" -> table(name).behind = Json.read(value, Behind.class, what);
      default -> {
        if (kind.startsWith(STATE)) {
          table(name).state.put(kind.substring(STATE.length()), value);
        }
      }
    }
  }

  private Stored table(String name) {
    return tables.computeIfAbsent(name, absent -> new Stored());
  }
}
