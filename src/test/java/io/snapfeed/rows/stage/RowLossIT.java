package io.snapfeed.rows.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.event.ControlRequest;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.kafka.topics.ControlSender;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.rows.PlainFiles;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tables whose changes cannot be had: why each stops, and how it goes on. Each test has several.
 */
class RowLossIT {
  private static final String[] ROWS = {"rows.tables=*", "rows.start=earliest", "tables=lake.db.*"};

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private Lake lake;

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void expiryCostsRowsOnlyWhereItTakesDataFilesThatTheCopyNeeds() {
    RowTable skipped = withOneRow("skipped");
    RowTable lost = withOneRow("lost");
    try (TestFeed feed = new TestFeed(kafka, lake, ROWS)) {
      feed.catchUpRows("lake.db.skipped", "lake.db.lost");
    }
    try (TestFeed withoutRows = new TestFeed(kafka, lake, "tables=lake.db.*")) {
      skipped
          .append(skipped.row(2L))
          .rewrite(row -> row.get(0).equals(2L) ? row.copy("note", "new") : row);
      // Iceberg deletes a file when the snapshot that removed it expires.
      lost.rewrite(row -> row.copy("note", "new")).append(lost.row(3L));
      withoutRows.catchUp("lake.db.skipped", "lake.db.lost");
    }
    Stream.of(skipped, lost).forEach(RowTable::expire);

    try (TestFeed feed = new TestFeed(kafka, lake, ROWS)) {
      feed.catchUpRows("lake.db.skipped", "lake.db.lost");

      assertThat(feed.rows("lake.db.skipped").lines())
          .containsExactly("c [1,null,null]", "c [2,null,\"new\"]");
      assertThat(feed.rows("lake.db.skipped").commits())
          .map(RowCommit::position)
          .containsExactly(0L, 1L, 2L, 2L);
      StageStatus stopped =
          assertStopped(feed, "lost", ".parquet is gone", "snapfeed restate lake.db.lost");
      assertThat(stopped.expiresAtMs()).isNotNull();
      lost.append(lost.row(2L));
      feed.catchUpRows();
      assertThat(restate(feed, "lost"))
          .containsExactly(
              "c [1,null,null]", "t", "r [1,null,\"new\"]", "r [3,null,null]", "r [2,null,null]");
      lost.append(lost.row(4L));
      assertThat(feed.catchUpRows().rows("lake.db.lost").lines()).endsWith("c [4,null,null]");
    }
  }

  @Test
  void aDropStopsATableUntilItOrItsLikeIsBack() {
    withOneRow("back");
    withOneRow("swapped");
    lake.catalog().createNamespace(Namespace.of("staging"));

    try (TestFeed feed = new TestFeed(kafka, lake, ROWS)) {
      feed.catchUpRows("lake.db.back", "lake.db.swapped");
      rename("db.back", "db.away");
      rename("db.swapped", "staging.old");

      Stream.of("back", "swapped").forEach(name -> assertStopped(feed, name, "dropped or renamed"));
      assertThat(feed.catchUpRows("lake.db.away").rows("lake.db.away").lines())
          .containsExactly("r [1,null,null]");

      rename("db.away", "db.back");
      RowTable back = new RowTable(lake.catalog().loadTable(TableIdentifier.parse("db.back")));
      back.append(back.row(2L));
      List<Types.NestedField> columns = RowTable.ORDERS.columns();
      RowTable built =
          RowTable.create(
              lake,
              "db.built",
              2,
              new Schema(List.of(columns.get(2), columns.get(1), columns.get(0)), Set.of(1)),
              PartitionSpec.unpartitioned());
      built.append(built.row("new", null, 1L));
      feed.catchUp("lake.db.built");
      rename("db.built", "db.swapped");

      Stream.of("back", "swapped")
          .forEach(name -> feed.awaitRows("lake.db." + name, status -> status.error() == null));
      feed.catchUpRows();

      assertThat(feed.rows("lake.db.back").lines())
          .containsExactly("c [1,null,null]", "c [2,null,null]");
      assertThat(feed.rows("lake.db.swapped").lines())
          .containsExactly("c [1,null,null]", "u [null,null,1] [\"new\",null,1]");
      assertStopped(feed, "away", "dropped or renamed");

      RowTable.create(
          lake,
          "db.away",
          2,
          new Schema(columns.subList(0, 2), Set.of(1)),
          PartitionSpec.unpartitioned());
      feed.awaitRows(
          "lake.db.away",
          status -> status.error() != null && status.error().contains("has other columns"));
      lake.catalog().dropTable(TableIdentifier.parse("db.away"));
      feed.awaitRows(
          "lake.db.away", status -> status.error() != null && status.error().contains("dropped"));
      send(ControlRequest.Action.RESTATE, "away");
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> feed.rows("lake.db.away").lastCommit().metadataLocation() == null);
      assertThat(feed.rows("lake.db.away").lines()).containsExactly("r [1,null,null]", "t");
    }
  }

  @Test
  void aFileOrRowThatCannotBePublishedStopsOnlyItsTableAndSkipsNothing() throws IOException {
    RowTable missing = withOneRow("missing");
    RowTable corrupt = withOneRow("corrupt");
    RowTable large = withOneRow("large");
    RowTable healthy = withOneRow("healthy");
    Map<Path, byte[]> originals = new HashMap<>();
    for (RowTable table : List.of(missing, corrupt)) {
      Path file = Path.of(table.tasks().get(0).file().location());
      originals.put(file, Files.readAllBytes(file));
      Files.delete(file);
      if (table == corrupt) {
        Files.write(file, new byte[originals.get(file).length]);
      }
    }
    large.append(large.row(2L, null, "private".repeat(100_000))).append(large.row(3L));

    String[] settings =
        Stream.concat(Stream.of(ROWS), Stream.of("topic.config.rows.max.message.bytes=600000"))
            .toArray(String[]::new);
    try (TestFeed feed = new TestFeed(kafka, lake, settings);
        Admin admin = kafka.admin()) {
      assertStopped(feed, "missing", "does not exist. Restore it");
      assertStopped(feed, "corrupt", "it is damaged", "Restore the file");
      assertThat(assertStopped(feed, "large", "Change 2 has", "max.message.bytes").error())
          .doesNotContain("private");
      healthy.append(healthy.row(2L));
      assertThat(feed.catchUpRows().rows("lake.db.healthy").lines()).hasSize(2);
      assertThat(feed.rows("lake.db.large").lines()).hasSize(1);

      for (Map.Entry<Path, byte[]> original : originals.entrySet()) {
        Files.write(original.getKey(), original.getValue());
      }
      ConfigResource topic =
          new ConfigResource(
              ConfigResource.Type.TOPIC, feed.rows("lake.db.large").lastCommit().topic());
      AlterConfigOp raise =
          new AlterConfigOp(
              new ConfigEntry("max.message.bytes", "2000000"), AlterConfigOp.OpType.SET);
      KafkaAccess.result(admin.incrementalAlterConfigs(Map.of(topic, List.of(raise))).all());

      List<String> mended = List.of("lake.db.missing", "lake.db.corrupt", "lake.db.large");
      mended.forEach(
          table -> feed.awaitRows(table, status -> status.state() == StageStatus.State.OK));
      feed.catchUpRows();
      assertThat(mended).map(table -> feed.rows(table).lines().size()).containsExactly(1, 1, 3);
    }
  }

  @Test
  void changedSettingsAndDeletedTopicsAreNeverFollowedSilently() {
    List<RowTable> tables =
        Stream.of("masked", "rekeyed", "shown", "deleted")
            .map(name -> RowTable.create(lake, "db." + name, 2))
            .toList();
    tables.forEach(table -> table.append(table.row(1L, "eu", "first")));
    String[] names = tables.stream().map(table -> table.table().name()).toArray(String[]::new);
    try (TestFeed feed =
            new TestFeed(kafka, lake, "rows.tables=*", "rows.columns.exclude=*.shown:note");
        Admin admin = kafka.admin()) {
      KafkaAccess.result(
          admin
              .deleteTopics(
                  List.of(feed.catchUpRows(names).rows("lake.db.deleted").lastCommit().topic()))
              .all());
    }
    tables.forEach(table -> table.append(table.row(2L)));

    try (TestFeed feed =
        new TestFeed(
            kafka,
            lake,
            "rows.tables=*",
            "rows.key=*.rekeyed:region",
            "rows.columns.mask=*.masked:note",
            "rows.columns.mask-secret=sixteen characters")) {
      assertStopped(feed, "masked", "the mask of the column note has changed");
      assertStopped(feed, "rekeyed", "its key has changed from (id) to (region)");
      assertStopped(feed, "deleted", "was deleted");
      assertThat(feed.catchUpRows(names).rows("lake.db.shown").lines())
          .containsExactly(
              "r [1,\"eu\"]", "u [1,\"eu\",null] [1,\"eu\",\"first\"]", "c [2,null,null]");
      assertThat(restate(feed, "deleted"))
          .containsExactly("t", "r [1,\"eu\",\"first\"]", "r [2,null,null]");
    }

    try (Admin admin = kafka.admin()) {
      KafkaAccess.result(
          admin.deleteTopics(List.of(new RowTopics(kafka.topics()).stage().cursors())).all());
    }
    try (TestFeed feed = new TestFeed(kafka, lake, "rows.tables=*")) {
      assertStopped(feed, "shown", "has no cursor for them");
    }
  }

  /** In each table the second of a commit's two files is gone, when the first has been encoded. */
  @Test
  void aCommitThatIsGivenUpLeavesNoPartOfItselfBehind() throws IOException {
    RowTable rolledBack = withOneRow("rolled_back");
    RowTable mended = withOneRow("mended");
    Map<RowTable, DataFile> gone = new HashMap<>();
    for (RowTable table : List.of(rolledBack, mended)) {
      List<DataFile> files =
          Stream.of(table.row(2L), table.row(2L))
              .map(row -> table.write(List.of(row)).get(0))
              .sorted(Comparator.comparing(DataFile::location))
              .toList();
      table.table().newAppend().appendFile(files.get(0)).appendFile(files.get(1)).commit();
      gone.put(table, files.get(1));
      Files.delete(Path.of(files.get(1).location()));
    }
    try (TestFeed feed = new TestFeed(kafka, lake, ROWS)) {
      Stream.of("rolled_back", "mended")
          .forEach(name -> assertStopped(feed, name, "does not exist"));
      rolledBack.rollBack();
      mended.table().newDelete().deleteFile(gone.get(mended)).commit();
      feed.catchUpRows();

      assertThat(feed.rows("lake.db.rolled_back").lines()).containsExactly("c [1,null,null]");
      assertThat(feed.rows("lake.db.mended").lines())
          .containsExactly("c [1,null,null]", "c [2,null,null]");
    }
  }

  @Test
  void aRestatementPassesAFirstCommitThatCannotBeRead() throws IOException {
    Transaction creation =
        lake.catalog().newCreateTableTransaction(TableIdentifier.parse("db.t"), RowTable.ORDERS);
    Path damaged = Files.write(folder.resolve("damaged.parquet"), new byte[100]);
    creation.newAppend().appendFile(PlainFiles.describe(creation.table(), damaged)).commit();
    creation.commitTransaction();
    try (TestFeed feed = new TestFeed(kafka, lake, ROWS)) {
      assertStopped(feed, "t", "take it out of the table and run `snapfeed restate`");
      RowTable table = new RowTable(lake.catalog().loadTable(TableIdentifier.parse("db.t")));
      table.append(table.row(1L)).table().newDelete().deleteFile(damaged.toString()).commit();
      feed.catchUp();

      assertThat(restate(feed, "t")).containsExactly("r [1,null,null]");
    }
  }

  private RowTable withOneRow(String name) {
    RowTable table = RowTable.create(lake, "db." + name, 2);
    return table.append(table.row(1L));
  }

  private void rename(String from, String to) {
    lake.catalog().renameTable(TableIdentifier.parse(from), TableIdentifier.parse(to));
  }

  private static StageStatus assertStopped(TestFeed feed, String name, String... why) {
    StageStatus status =
        feed.awaitRows("lake.db." + name, any -> any.state() == StageStatus.State.STOPPED);
    assertThat(status.error()).contains(why);
    return status;
  }

  private List<String> restate(TestFeed feed, String name) {
    send(ControlRequest.Action.RESTATE, name);
    feed.awaitRows("lake.db." + name, status -> status.state() == StageStatus.State.OK);
    return feed.catchUpRows().rows("lake.db." + name).lines();
  }

  private void send(ControlRequest.Action action, String name) {
    try (ControlSender control = new ControlSender(kafka)) {
      control.send(new ControlRequest(action, "lake.db." + name)).join();
    }
  }
}
