package io.snapfeed.feed.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.snapfeed.event.Change;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.MetadataChanges;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SortOrder;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Ledger;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every field of the records against Iceberg's library, from tables on a real S3 server through a
 * real broker.
 */
class RecordFieldsIT {
  private static Lake lake;
  private static KafkaAccess kafka;
  private static TestFeed feed;

  @BeforeAll
  static void startTheFeed(@TempDir Path folder) {
    lake = Lake.onS3(folder);
    lake.create("db.first", 2);
    kafka = TestKafka.newFeed();
    feed = new TestFeed(kafka, lake).catchUp();
  }

  @AfterAll
  static void stop() {
    feed.close();
    lake.close();
  }

  @Test
  void randomHistoriesFoldToIcebergsFilesSequenceNumbersRowIdsAndTotals() {
    List<RandomHistory> histories =
        LongStream.range(0, 3)
            .mapToObj(seed -> new RandomHistory(lake, "db.random" + seed, seed))
            .toList();
    histories.forEach(history -> history.steps(20));
    feed.catchUp(histories.stream().map(RandomHistory::name).toArray(String[]::new));

    for (RandomHistory history : histories) {
      Ledger ledger = new Ledger(history);
      TestKafka.stored(kafka).stream()
          .filter(record -> record.key().equals(history.name()))
          .forEach(record -> ledger.add(record.value()));
      assertThat(ledger.reported())
          .containsExactlyInAnyOrderElementsOf(history.refsByVersion().keySet());
      assertThat(ledger.announced())
          .containsExactlyInAnyOrderElementsOf(history.liveBySnapshot().keySet());
    }
  }

  @Test
  void aCommitCarriesIcebergsSnapshotAndItsOwnCounts() {
    long before = System.currentTimeMillis();
    Table table = lake.create("db.commits", 3);
    List<DataFile> files = Lake.append(table, "eu", "us");
    DataFile replacement = Lake.dataFile(table, "eu");
    table
        .newOverwrite()
        .deleteFile(files.get(0))
        .addFile(replacement)
        .set("job", "nightly")
        .commit();
    Snapshot snapshot = table.currentSnapshot();

    FeedRecord record = last("db.commits");

    assertThat(record.envelope())
        .isEqualTo(
            Envelope.builder(
                    EventType.SNAPSHOT_COMMITTED,
                    table.uuid().toString(),
                    Lake.metadataLocation(table))
                .changedAtMs(snapshot.timestampMillis())
                .observedAtMs(record.envelope().observedAtMs())
                .ref(Ref.branch("main"))
                .followed(true)
                .snapshotId(snapshot.snapshotId())
                .baseSnapshotId(snapshot.parentId())
                .change(Change.OVERWRITE)
                .dataChanged(true)
                .build());
    assertThat(record.envelope().observedAtMs()).isBetween(before, System.currentTimeMillis());
    List<String> written =
        snapshot.allManifests(table.io()).stream()
            .filter(manifest -> manifest.snapshotId() == snapshot.snapshotId())
            .map(ManifestFile::path)
            .toList();
    assertThat(record.details().snapshot())
        .isEqualTo(
            new SnapshotInfo(
                snapshot.snapshotId(),
                snapshot.parentId(),
                snapshot.sequenceNumber(),
                snapshot.timestampMillis(),
                "overwrite",
                snapshot.summary(),
                snapshot.schemaId(),
                snapshot.manifestListLocation(),
                List.of(),
                snapshot.firstRowId(),
                snapshot.addedRows(),
                null,
                written,
                null));
    Totals added = new Totals(1, 0, 10, 0, replacement.fileSizeInBytes());
    Totals removed = new Totals(1, 0, 10, 0, files.get(0).fileSizeInBytes());
    assertThat(record.tally())
        .isEqualTo(
            new Tally(
                new Counts(added, removed, 0),
                new Totals(2, 0, 20, 0, Long.parseLong(snapshot.summary().get("total-files-size"))),
                new Partitions(
                    List.of(new PartitionChange(0, Map.of("region", "eu"), added, removed)),
                    false)));
  }

  @Test
  void eachOperationHasItsChangeAndSaysWhetherRowsChanged() {
    Table table = lake.create("db.changes", 2);
    List<DataFile> files = Lake.append(table, "eu", "us");
    table.newAppend().commit();
    table.newRewrite().deleteFile(files.get(0)).addFile(Lake.dataFile(table, "eu")).commit();
    table.rewriteManifests().clusterBy(file -> 0).commit();
    table.newOverwrite().deleteFile(files.get(1)).addFile(files.get(1)).commit();
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    long deletedAt = table.currentSnapshot().timestampMillis();
    table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit();
    long rolledBackAt = table.history().get(table.history().size() - 1).timestampMillis();
    lake.catalog()
        .newReplaceTableTransaction(
            TableIdentifier.parse("db.changes"), Lake.SCHEMA, Lake.BY_REGION, false)
        .commitTransaction();

    List<FeedRecord> moves =
        records("db.changes").stream().filter(record -> record.envelope().movesMain()).toList();

    assertThat(moves)
        .extracting(
            record -> record.envelope().change(),
            record -> record.envelope().dataChanged(),
            record -> record.tally().totals().dataFiles())
        .containsExactly(
            tuple(Change.APPEND, true, 2L),
            tuple(Change.APPEND, false, 2L),
            tuple(Change.COMPACTION, false, 2L),
            tuple(Change.COMPACTION, false, 2L),
            tuple(Change.OVERWRITE, true, 2L),
            tuple(Change.DELETE, true, 0L),
            tuple(Change.ROLLBACK, true, 2L),
            tuple(Change.TABLE_REPLACED, true, 0L));
    assertThat(moves.get(4).files().updated())
        .extracting(
            ContentFile::path,
            ContentFile::previousDataSequenceNumber,
            ContentFile::dataSequenceNumber)
        .containsExactly(tuple(files.get(1).location(), 1L, 5L));
    assertThat(moves.get(6).envelope().changedAtMs())
        .isEqualTo(rolledBackAt)
        .isGreaterThan(deletedAt);
  }

  @Test
  void deleteFilesCarryWhatAReaderNeeds() {
    Table table = lake.create("db.deletes", 3);
    DataFile data = Lake.append(table, "eu").get(0);
    DeleteFile vector = Lake.deletesOf(table, data);
    DeleteFile equality =
        FileMetadata.deleteFileBuilder(table.spec())
            .ofEqualityDeletes(1, 2)
            .withPartition(data.partition())
            .withPath(table.location() + "/data/eq.orc")
            .withRecordCount(3)
            .withFileSizeInBytes(70)
            .withEncryptionKeyMetadata(ByteBuffer.wrap("top-secret".getBytes(UTF_8)))
            .build();
    table.newRowDelta().addDeletes(vector).addDeletes(equality).commit();

    FeedRecord record = last("db.deletes");

    Map<String, String> partition = Map.of("region", "eu");
    assertThat(record.files().added())
        .containsExactlyInAnyOrder(
            new ContentFile(
                vector.location(),
                Content.POSITION_DELETES,
                "puffin",
                0,
                partition,
                2,
                500,
                2,
                2L,
                null,
                null,
                data.location(),
                vector.contentOffset(),
                40L,
                null,
                null),
            new ContentFile(
                equality.location(),
                Content.EQUALITY_DELETES,
                "orc",
                0,
                partition,
                3,
                70,
                2,
                2L,
                null,
                List.of(1, 2),
                null,
                null,
                null,
                null,
                null));
    assertThat(record.tally().totals())
        .isEqualTo(
            new Totals(
                1,
                2,
                10,
                5,
                Long.parseLong(table.currentSnapshot().summary().get("total-files-size"))));
  }

  @Test
  void metadataChangesNameWhatChanged() {
    Table table = lake.create("db.metadata", 1);
    Lake.append(table, "eu");
    table
        .updateSchema()
        .addColumn("tags", Types.ListType.ofOptional(1, Types.StringType.get()))
        .renameColumn("note", "remark")
        .makeColumnOptional("id")
        .updateColumnDoc("id", "the key")
        .moveFirst("region")
        .commit();
    table.updateSpec().addField(Expressions.bucket("id", 4)).commit();
    table.replaceSortOrder().desc("id").commit();
    table.updateProperties().set("owner", "etl").set("format-version", "2").commit();
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                table.currentSnapshot().snapshotId(), "s3://x/s.stats", 9, 1, List.of()))
        .commit();
    table.updateLocation().setLocation(table.location() + "-moved").commit();

    List<FeedRecord> changes =
        records("db.metadata").stream()
            .filter(record -> record.envelope().type() == EventType.METADATA_CHANGED)
            .toList();

    assertThat(changes)
        .map(record -> String.join("+", record.details().changes().aspects()))
        .containsExactly(
            "schema",
            "partition_spec",
            "sort_order",
            "properties+format_version",
            "statistics",
            "location");
    assertThat(changes.get(0).details().changes().columns())
        .map(change -> change.path() + " " + String.join("+", change.kinds()).replace("+moved", ""))
        .contains(
            "id made_optional+doc_changed", "remark renamed", "tags added", "tags.element added");
    assertThat(changes.get(0).details().changes().columns())
        .filteredOn(change -> change.kinds().contains("moved"))
        .hasSize(1);
    assertThat(changes.get(3).details().changes().properties())
        .containsExactly(new MetadataChanges.Property("owner", null, "etl"));
    FeedRecord latest = changes.get(5);
    TableDescription description = latest.details().metadata();
    assertThat(latest.envelope().changedAtMs())
        .isEqualTo(((BaseTable) table).operations().current().lastUpdatedMillis());
    assertThat(description.schema().paths()).isEqualTo(table.schema().idToName());
    assertThat(description.location()).isEqualTo(table.location());
    assertThat(description.properties()).isEqualTo(table.properties());
    assertThat(description.partitionSpecs().get(description.defaultSpecId()).fields())
        .map(PartitionSpec.Field::transform)
        .containsExactly("identity", "bucket[4]");
    assertThat(description.sortOrder().fields())
        .containsExactly(
            new SortOrder.Field(
                "identity",
                List.of(1),
                "desc",
                table
                    .sortOrder()
                    .fields()
                    .get(0)
                    .nullOrder()
                    .name()
                    .toLowerCase(Locale.ROOT)
                    .replace('_', '-')));
  }

  @Test
  void aRenameIsADropAndADiscoveryWithTheSameUuid() {
    Table table = lake.create("db.before", 2);
    Lake.append(table, "eu");
    feed.catchUp("lake.db.before");
    lake.catalog().renameTable(TableIdentifier.parse("db.before"), TableIdentifier.of("db", "a.b"));

    FeedRecord discovery = records("db.`a.b`").get(0);
    FeedRecord drop = last("db.before");

    assertThat(Rig.tell(drop)).isEqualTo("table.dropped main not_found END");
    assertThat(discovery.envelope().type()).isEqualTo(EventType.TABLE_DISCOVERED);
    assertThat(discovery.envelope().tableUuid())
        .isEqualTo(drop.envelope().tableUuid())
        .isEqualTo(table.uuid().toString());
  }

  @Test
  void recordsAreKeyedStampedAndCarryCloudEventsHeaders() {
    long before = System.currentTimeMillis();
    Table table = lake.create("db.headers", 2);
    Lake.append(table, "eu");
    feed.catchUp("lake.db.headers");

    var stored =
        TestKafka.stored(kafka).stream()
            .filter(record -> record.key().equals("lake.db.headers"))
            .toList()
            .get(1);

    Map<String, String> headers = new HashMap<>();
    stored
        .headers()
        .forEach(header -> headers.put(header.key(), new String(header.value(), UTF_8)));
    assertThat(headers)
        .isEqualTo(
            Map.of(
                "ce_specversion",
                "1.0",
                "ce_id",
                "2",
                "ce_source",
                "lake.db.headers",
                "ce_type",
                "snapshot.committed",
                "ce_time",
                Instant.ofEpochMilli(table.currentSnapshot().timestampMillis()).toString(),
                "ce_sequence",
                "00000000000000000002",
                "ce_ref",
                "main",
                "ce_change",
                "append",
                "content-type",
                "application/json"));
    assertThat(stored.timestamp()).isBetween(before, System.currentTimeMillis());
  }

  private static List<FeedRecord> records(String table) {
    return feed.catchUp("lake." + table).records("lake." + table);
  }

  private static FeedRecord last(String table) {
    List<FeedRecord> records = records(table);
    return records.get(records.size() - 1);
  }
}
