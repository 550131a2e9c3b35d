package io.snapfeed.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.RowTable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of row changes, each in a process of its own. */
class RowCommandsIT {
  private static final String ORDERS = "lake.db.orders";

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private Lake lake;
  private RowTable orders;

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
    orders = RowTable.create(lake, "db.orders", 2);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void changesAreADiffOrCsvInWhichTextStaysText() {
    orders.append(orders.row(1L, "eu", "=1+1"), orders.row(2L, "us"));
    orders.rewrite(row -> row.get(0).equals(1L) ? row.copy("note", "\u001b[2J\u202e") : null);

    assertThat(Snapfeed.run(folder, "changes", orders.table().location()).result().lines().skip(1))
        .containsExactly(
            "~ id=1  region=\"eu\"  note=\"=1+1\" -> \"\\u001B[2J\\u202e\"",
            "- id=2  region=\"us\"  note=null",
            "1 updated, 1 deleted");
    assertThat(
            Snapfeed.run(
                    folder,
                    "changes",
                    ORDERS,
                    "2020-01-01",
                    orders.table().currentSnapshot().parentId(),
                    "--csv",
                    lake.flags())
                .result()
                .lines())
        .containsExactly(
            "op,before.id,before.region,before.note,after.id,after.region,after.note",
            "c,,,,1,eu,'=1+1",
            "c,,,,2,us,");
  }

  /** The two sides' pages are twice the heap, although the files are small. */
  @Test
  void aWideFileIsComparedInASmallHeap() {
    Schema schema =
        new Schema(
            IntStream.rangeClosed(1, 100)
                .mapToObj(id -> Types.NestedField.optional(id, "c" + id, Types.StringType.get()))
                .toList());
    RowTable wide = RowTable.create(lake, "db.wide", 2, schema, PartitionSpec.unpartitioned());
    wide.append(
        IntStream.range(0, 1000)
            .mapToObj(row -> wide.row(Collections.nCopies(100, row + "-".repeat(1000)).toArray()))
            .toList());
    wide.rewrite(row -> row.get(0).toString().startsWith("999-") ? null : row);

    assertThat(Snapfeed.run(folder, "-Xmx96m", "changes", wide.table().location()).result())
        .contains("- c1=\"999-")
        .endsWith("\n1 deleted\n");
  }

  /** The file is larger than the heap, and has one row group. */
  @Test
  void aFirstReadApartFromThePollerGoesOnAfterAKill() {
    int rows = 40_000;
    Random random = new Random(1);
    Function<Long, String> noise =
        id -> {
          byte[] bytes = new byte[2000];
          random.nextBytes(bytes);
          return Base64.getEncoder().encodeToString(bytes);
        };
    orders
        .table()
        .updateProperties()
        .set("write.parquet.compression-codec", "uncompressed")
        .commit();
    orders.append(
        () ->
            LongStream.range(0, rows)
                .mapToObj(id -> orders.row(id, null, noise.apply(id)))
                .iterator());
    assertThat(orders.tasks().get(0).file().fileSizeInBytes()).isGreaterThan(96L << 20);
    List<Object> command =
        List.of("-Xmx96m", "rows", "--set", "rows.tables=*", lake.flags(), TestKafka.flags(kafka));
    TopicPartition topic =
        new TopicPartition(new RowTopics(kafka.topics()).plans(ORDERS, 1).get(0).name(), 0);

    try (TestFeed feed = new TestFeed(kafka, lake);
        TopicReader reader = new TopicReader(kafka, topic.topic())) {
      feed.catchUp(ORDERS);
      try (Snapfeed first = Snapfeed.start(folder, command.toArray())) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .failFast(() -> assertThat(first.isAlive()).as(first.err()).isTrue())
            .until(
                () ->
                    !reader.partitions().isEmpty()
                        && reader.ends(List.of(topic)).get(topic) > 1000);
      }
      assertThat(reader.ends(List.of(topic)).get(topic)).isLessThan(rows);
      try (Snapfeed second = Snapfeed.start(folder, command.toArray())) {
        await()
            .atMost(Snapfeed.PATIENCE)
            .failFast(() -> assertThat(second.isAlive()).as(second.err()).isTrue())
            .until(
                () ->
                    new RowTopics(kafka.topics())
                        .stage().readStatuses(kafka).values().stream()
                            .anyMatch(
                                status ->
                                    status.state() == StageStatus.State.OK
                                        && status.position() == rows));
      }

      AtomicLong next = new AtomicLong();
      reader.readAll(
          record -> {
            JsonNode change = Json.read(record.value(), JsonNode.class, "A change");
            assertThat(change.at("/after/id").asLong()).isEqualTo(next.getAndIncrement());
            assertThat(change.at("/source/position").asLong()).isEqualTo(next.get());
          });
      assertThat(next).hasValue(rows);
    }
  }

  @Test
  void anOperatorChecksSeesAndRestatesATableThatHasStopped() {
    orders.append(orders.row(1L, "eu", "private")).table().updateSpec().addField("region").commit();
    List<String> flags =
        Stream.of(
                lake.flags(),
                TestKafka.flags(kafka),
                List.of(
                    "--set",
                    "rows.tables=*",
                    "--set",
                    "rows.columns.exclude=region",
                    "--set",
                    "shards=1"))
            .flatMap(List::stream)
            .toList();
    assertThat(Snapfeed.run(folder, "check", flags).result())
        .contains(
            "Read a row of a data file (parquet)",
            "It is partitioned by region",
            "does not cover the events topic",
            "row-cursors: The feed may create it")
        .doesNotContain("private");
    try (TestFeed feed =
        new TestFeed(kafka, lake, "rows.tables=*", "rows.columns.exclude=region", "shards=1")) {
      feed.catchUpRows(ORDERS);
    }
    orders.table().updateSchema().setIdentifierFields(Set.of()).commit();

    Snapfeed once = Snapfeed.run(folder, "run", "--once", flags);
    assertThat(once.status()).isEqualTo(1);
    assertThat(once.err())
        .contains("its key has changed", "Cannot finish the row changes for " + ORDERS);
    JsonNode status =
        Json.read(
            Snapfeed.run(
                    folder,
                    "status",
                    "--json",
                    TestKafka.flags(kafka),
                    "--set",
                    "status.interval=1h")
                .result()
                .getBytes(UTF_8),
            JsonNode.class,
            "A status");
    assertThat(
            List.of(
                status.get("state").asText(),
                status.get("rows_state").asText(),
                status.get("rows_position").asText()))
        .containsExactly("ok", "stopped", "1");
    assertThat(Snapfeed.run(folder, "restate", "lake.db.*", TestKafka.flags(kafka)).result())
        .startsWith("Asked to restate " + ORDERS);

    try (TestFeed feed =
            new TestFeed(kafka, lake, "rows.tables=*", "rows.columns.exclude=region", "shards=1");
        Snapfeed tail =
            Snapfeed.start(
                folder, "tail", "--rows", ORDERS, "--from-beginning", TestKafka.flags(kafka))) {
      tail.awaitOutput("is whole at #3 .*: 1 truncation, 1 read");
      tail.awaitOutput(
          "orders #2  ! all rows are forgotten\n.*orders #3  = id=1  note=\"private\"");
      assertThat(feed.catchUpRows().rows(ORDERS).lines()).hasSize(3);
    }
  }
}
