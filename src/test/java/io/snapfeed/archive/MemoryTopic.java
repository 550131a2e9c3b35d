package io.snapfeed.archive;

import io.snapfeed.replay.Story;
import io.snapfeed.replay.source.FeedLog;
import io.snapfeed.replay.source.StoredRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** A topic of one partition whose records a test can change at will. */
final class MemoryTopic implements FeedLog {
  private final List<StoredRecord> records = new CopyOnWriteArrayList<>();
  private final Map<String, Integer> published = new HashMap<>();
  private final String id = UUID.randomUUID().toString();
  private int start;

  /** Appends what the story has told since it was last published. */
  MemoryTopic publish(Story story) {
    List<byte[]> values = story.values();
    add(story.table(), values.subList(published.getOrDefault(story.table(), 0), values.size()));
    published.put(story.table(), values.size());
    return this;
  }

  MemoryTopic add(String table, List<byte[]> values) {
    values.forEach(
        value -> records.add(new StoredRecord(table, 0, value, "offset " + records.size())));
    return this;
  }

  /** Lets retention remove all that is there. */
  void expire() {
    start = records.size();
  }

  List<StoredRecord> records() {
    return records.subList(start, records.size());
  }

  @Override
  public List<FeedLog.Partition> partitions() {
    return List.of(new FeedLog.Partition(id, start, records.size()));
  }

  @Override
  public void read(FeedLog.Partition partition, long fromOffset, Consumer<StoredRecord> reader) {
    LongStream.range(Math.max(start, fromOffset), partition.end())
        .forEach(offset -> reader.accept(records.get((int) offset)));
  }
}
