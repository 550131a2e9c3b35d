package io.snapfeed.benchmark;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.event.Ref;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.IndexEntry;
import io.snapfeed.kafka.topics.KafkaTableLog;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.LargeTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;

/**
 * Replaying a million files, with one baseline and a thousand commits in the log, and with ten
 * times that. The records are made without Iceberg, which replay never sees.
 */
final class ReplayBenchmark implements Benchmarks.Benchmark {
  private static final int FILES = 1_000_000;
  private static final int COMMITS_PER_BASELINE = 1000;

  @Override
  public void prepare() {}

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (Bed bed = new Bed()) {
      KafkaAccess brief = new KafkaAccess(bed.kafka.properties(), new Topics("brief"));
      KafkaAccess lengthy = new KafkaAccess(bed.kafka.properties(), new Topics("lengthy"));
      long baseline = publish(brief, 1);
      publish(lengthy, 10);
      new Race()
          .add("only fetching the same records", () -> fetch(brief, baseline))
          .add("replay", () -> replay(brief))
          .add("replay, with ten times the history", () -> replay(lengthy))
          .run("Replaying 1,000,000 files", 4, 15);
    }
  }

  /** Returns the offset of the last baseline. */
  private static long publish(KafkaAccess kafka, int baselines) {
    List<IndexEntry> entries = new ArrayList<>();
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      LargeTable table =
          new LargeTable(FILES, entry -> log.append(0, entry).ifPresent(entries::add));
      for (int round = 0; round < baselines; round++) {
        table.baseline();
        IntStream.range(0, COMMITS_PER_BASELINE).forEach(commit -> table.commit());
      }
      entries.forEach(log::index);
    }
    return entries.get(entries.size() - 1).offset();
  }

  private static Object fetch(KafkaAccess kafka, long offset) {
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().events())) {
      List<TopicPartition> partitions = reader.partitions();
      reader.read(Map.of(partitions.get(0), offset), reader.ends(partitions), record -> true);
    }
    return FILES;
  }

  private static int replay(KafkaAccess kafka) {
    try (KafkaTableLog log = new KafkaTableLog(kafka, LargeTable.NAME)) {
      return new TableHistory(log, new AnyFormatDecoder())
          .stateAt(new Point.Latest(Ref.MAIN))
          .files()
          .size();
    }
  }
}
