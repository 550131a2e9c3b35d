package io.snapfeed.kafka.publish;

import com.fasterxml.jackson.core.JsonParser;
import io.snapfeed.codec.Json;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.HeaderStore;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.replay.source.TableEnd;
import io.snapfeed.replay.source.Witness;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads from the cursor topic where tables' logs end. It remembers what it has read, so a later
 * question costs only the records since. Safe for use by many threads.
 */
public final class CursorEnds {
  /** The first piece of a {@link CursorHead}, which starts with all that is needed here. */
  private static final String HEAD_KEY = "head 0 ";

  private static final class Shard {
    private final Map<String, TableEnd> ends = new HashMap<>();
    private long nextOffset;
  }

  private final KafkaAccess kafka;
  private final Map<Integer, Shard> shards = new HashMap<>();
  private String headerKey = "";

  public CursorEnds(KafkaAccess kafka) {
    this.kafka = kafka;
  }

  /** Empty if the table has no cursor. Only its own shard is read. */
  public synchronized Optional<TableEnd> of(String table) {
    int count = shardCount();
    return count == 0
        ? Optional.empty()
        : Optional.ofNullable(
            read(List.of(Topics.partitionOf(table, count))).get(0).ends.get(table));
  }

  /** By table. */
  public synchronized Map<String, TableEnd> all() {
    Map<String, TableEnd> all = new HashMap<>();
    read(IntStream.range(0, shardCount()).boxed().toList())
        .forEach(shard -> all.putAll(shard.ends));
    return all;
  }

  /** Zero if there are no cursors. A header's key is random, so it tells a topic that is new. */
  private int shardCount() {
    List<ConsumerRecord<String, byte[]>> headers = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().cursors())) {
      List<TopicPartition> first = reader.partitions().stream().limit(1).toList();
      if (!first.isEmpty()) {
        reader.read(
            reader.starts(first),
            reader.ends(first),
            record -> {
              if (record.key() != null
                  && record.key().startsWith(HeaderStore.KEY_PREFIX)
                  && record.value() != null) {
                headers.add(record);
              }
              return headers.isEmpty();
            });
      }
    }
    if (headers.isEmpty()) {
      return 0;
    } else if (!headers.get(0).key().equals(headerKey)) {
      headerKey = headers.get(0).key();
      shards.clear();
    }
    FeedHeader header =
        Json.read(
            headers.get(0).value(), FeedHeader.class, "The header of " + kafka.topics().cursors());
    CursorRecords.requireKnownFormat(header.formatVersion());
    return header.shards();
  }

  private List<Shard> read(List<Integer> numbers) {
    if (numbers.isEmpty()) {
      return List.of();
    }
    String topic = kafka.topics().cursors();
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      List<TopicPartition> partitions =
          numbers.stream().map(number -> new TopicPartition(topic, number)).toList();
      Map<TopicPartition, Long> starts = new HashMap<>(reader.starts(partitions));
      starts.replaceAll(
          (partition, start) -> Math.max(start, shard(partition.partition()).nextOffset));
      Map<TopicPartition, Long> ends = reader.ends(partitions);
      reader.read(starts, ends, this::accept);
      ends.forEach((partition, end) -> shard(partition.partition()).nextOffset = end);
    }
    return numbers.stream().map(this::shard).toList();
  }

  private Shard shard(int number) {
    return shards.computeIfAbsent(number, key -> new Shard());
  }

  private boolean accept(ConsumerRecord<String, byte[]> record) {
    if (record.key() != null && record.key().startsWith(HEAD_KEY)) {
      shard(record.partition())
          .ends
          .compute(
              record.key().substring(HEAD_KEY.length()),
              (table, earlier) -> record.value() == null ? null : parse(record.value()));
    }
    return true;
  }

  /**
   * Stops at the last field that it needs, since the rest may be in other pieces. A head that is
   * malformed says nothing here; the feed reports it.
   */
  private static @Nullable TableEnd parse(byte[] head) {
    long sequence = 0;
    String hash = null;
    try (JsonParser json = Json.MAPPER.createParser(head)) {
      json.nextToken();
      for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
        json.nextToken();
        switch (field) {
          case "sequence" -> sequence = json.getLongValue();
          case "last_hash" -> hash = json.getValueAsString();
          case "presence" -> {
            boolean live =
                json.readValueAs(CursorHead.StoredPresence.class)
                    == CursorHead.StoredPresence.WATCHED;
            return sequence == 0
                ? null
                : new TableEnd(new Witness("the feed's cursor", sequence, hash), live);
          }
          default -> json.skipChildren();
        }
      }
      return null;
    } catch (IOException e) {
      return null;
    }
  }
}
