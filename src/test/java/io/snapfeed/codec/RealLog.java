package io.snapfeed.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.registry.StandInRegistry;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots.CleanupLevel;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * What the real service wrote about real commits of every kind, made once for the whole test run.
 * It ran three times, with another format each time, and the last time its registry was down at
 * first and is gone now.
 */
public final class RealLog {
  /** Has records in all three formats. */
  public static final String LONG_LIVED = "lake.db.long_lived";

  private static final String EXCLUDE = "tables.exclude=lake.db.unwatched";

  private static RealLog instance;

  private final KafkaAccess kafka = TestKafka.newFeed();
  private final Path folder = Scratch.folder("real-log");
  private final Map<String, List<String>> mainFiles = new HashMap<>();
  private final List<ConsumerRecord<String, byte[]>> stored;
  private String errorWhileRegistryWasDown;

  public static synchronized RealLog get() {
    if (instance == null) {
      instance = new RealLog();
    }
    return instance;
  }

  private RealLog() {
    Scratch.atExit(() -> {}, folder);
    try (Lake lake = Lake.onDisk(folder);
        StandInRegistry registry = new StandInRegistry()) {
      Table longLived = lake.create("db.long_lived", 2);
      append(longLived, "eu");
      append(lake.create("db.dropped", 1), "eu");
      lake.create("db.unwatched", 2);
      commitOneOfEverything(lake.create("db.json", 2));
      start(lake, "--once").result();

      lake.catalog().dropTable(TableIdentifier.parse("db.dropped"), false);
      append(longLived, "lost");
      String lost = Lake.metadataLocation(longLived);
      append(longLived, "us");
      longLived.io().deleteFile(lost);
      commitOneOfEverything(lake.create("db.single_object", 3));
      start(lake, "--once", "--set", "format=avro", "--set", EXCLUDE).result();

      append(longLived, "asia");
      commitOneOfEverything(lake.create("db.confluent", 2));
      runWithRegistry(lake, registry);
    }
    stored = TestKafka.stored(kafka);
  }

  public KafkaAccess kafka() {
    return kafka;
  }

  /** The records of the events topic. */
  public List<ConsumerRecord<String, byte[]>> stored() {
    return stored;
  }

  public List<ConsumerRecord<String, byte[]>> read(String topicSuffix) {
    List<ConsumerRecord<String, byte[]>> records = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().named(topicSuffix))) {
      reader.readAll(records::add);
    }
    return records;
  }

  /** Main's files by Iceberg's own reader, as sorted {@code FileId}s, by metadata location. */
  public Map<String, List<String>> mainFiles() {
    return mainFiles;
  }

  public String errorWhileRegistryWasDown() {
    return errorWhileRegistryWasDown;
  }

  private void runWithRegistry(Lake lake, StandInRegistry registry) {
    registry.failWith(503, "");
    try (Snapfeed feed =
        start(
            lake,
            "--set",
            "format=avro",
            "--set",
            "registry.url=" + registry.url(),
            "--set",
            EXCLUDE)) {
      errorWhileRegistryWasDown =
          await()
              .atMost(Snapfeed.PATIENCE)
              .until(() -> StatusTopic.read(kafka).get(LONG_LIVED).error(), Objects::nonNull);
      registry.recover();
      await()
          .atMost(Snapfeed.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(StatusTopic.read(kafka).values())
                      .as(feed.err())
                      .hasSize(6)
                      .extracting(TableStatus::state)
                      .isSubsetOf(
                          TableStatus.State.OK,
                          TableStatus.State.ABSENT,
                          TableStatus.State.UNWATCHED));
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(
              () ->
                  read("tables").stream()
                      .anyMatch(record -> record.key().equals("lake.db.confluent")));
      feed.signal("TERM");
      feed.status();
    }
  }

  private Snapfeed start(Lake lake, String... more) {
    List<String> settings =
        Stream.of(
                "start=earliest",
                "follow=*",
                "part.size=1KiB",
                "files.statistics=true",
                "gap.grace=0s",
                "shards=1",
                "topic.partitions=1",
                "retry.max-backoff=500ms")
            .flatMap(setting -> Stream.of("--set", setting))
            .toList();
    return Snapfeed.start(
        folder, "run", TestKafka.flags(kafka), lake.flags(), settings, List.of(more));
  }

  private void commitOneOfEverything(Table table) {
    note(table);
    List<DataFile> files = append(table, "eu", "us", "asia", "eu", "us", "größe");
    long first = table.currentSnapshot().snapshotId();
    table
        .newRowDelta()
        .addDeletes(Lake.deletesOf(table, files.get(0)))
        .addDeletes(
            FileMetadata.deleteFileBuilder(table.spec())
                .ofEqualityDeletes(1)
                .withPath(table.location() + "/data/keys.parquet")
                .withPartition(files.get(1).partition())
                .withRecordCount(1)
                .withFileSizeInBytes(90)
                .build())
        .commit();
    note(table);
    table
        .newRewrite()
        .validateFromSnapshot(table.currentSnapshot().snapshotId())
        .deleteFile(files.get(2))
        .addFile(withStatistics(table))
        .commit();
    note(table);
    table
        .newOverwrite()
        .deleteFile(files.get(3))
        .addFile(files.get(3))
        .deleteFile(files.get(4))
        .commit();
    note(table);
    table
        .manageSnapshots()
        .createTag("v1", first)
        .setMaxRefAgeMs("v1", 1L << 40)
        .createBranch("audit")
        .commit();
    table.newAppend().appendFile(Lake.dataFile(table, "branch")).toBranch("audit").commit();
    table.newAppend().appendFile(Lake.dataFile(table, "staged")).stageOnly().commit();
    table
        .updateSchema()
        .addColumn("tags", Types.ListType.ofOptional(9, Types.StringType.get()))
        .renameColumn("note", "remark")
        .commit();
    table.replaceSortOrder().asc("id").commit();
    table.updateProperties().set("comment", "x".repeat(Overflow.INLINE_LIMIT)).commit();
    table.updateProperties().set("comment", "Short again.").commit();
    long undone = table.currentSnapshot().snapshotId();
    table.manageSnapshots().rollbackTo(first).commit();
    note(table);
    table.expireSnapshots().expireSnapshotId(undone).cleanupLevel(CleanupLevel.NONE).commit();
    note(table);
  }

  private static DataFile withStatistics(Table table) {
    Map<Integer, ByteBuffer> bound = Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), 7L));
    return DataFiles.builder(table.spec())
        .copy(Lake.dataFile(table, "asia"))
        .withMetrics(
            new Metrics(10L, Map.of(1, 80L), Map.of(1, 10L), Map.of(1, 0L), Map.of(), bound, bound))
        .build();
  }

  private List<DataFile> append(Table table, String... regions) {
    List<DataFile> files = Lake.append(table, regions);
    note(table);
    return files;
  }

  private void note(Table table) {
    mainFiles.put(
        Lake.metadataLocation(table),
        table.currentSnapshot() == null
            ? List.of()
            : Lake.liveIds(table, table.currentSnapshot().snapshotId()));
  }
}
