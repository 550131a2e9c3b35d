package io.snapfeed.restore;

import static io.snapfeed.restore.Restores.LATEST;
import static io.snapfeed.restore.Restores.copied;
import static io.snapfeed.restore.Restores.inPlace;
import static io.snapfeed.restore.Restores.rowsOf;
import static io.snapfeed.restore.WatchedLake.filesIn;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.MemoryTopic;
import io.snapfeed.testing.rows.ManyTypes;
import io.snapfeed.testing.rows.PlainFiles;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a restored table has besides its rows, and that it can be written to safely. */
class RestoredDefinitionIT {
  @RegisterExtension static final WatchedLake LAKE = new WatchedLake("files.statistics=true");

  @Test
  void itHasTheSourcesSchemaOrderFilesAndHarmlessProperties() {
    RowTable rows = LAKE.orders(3);
    Table source = rows.table();
    rows.append(rows.row(1L, "eu", "a"), rows.row(2L, "eu", "b"), rows.row(3L, "us", "c"));
    source
        .updateSchema()
        .addColumn("state", Types.StringType.get(), "doc", Literal.of("new"))
        .commit();
    source.updateSpec().addField(Expressions.bucket("id", 4)).commit();
    source.replaceSortOrder().desc("note").commit();
    rows.deleteByPosition(row -> row.get(0).equals(1L), rows.row(4L, "eu", "d", "old"));
    rows.deleteByEquality(List.of("id"), List.of(rows.row(4L, "eu")), List.of());
    source
        .updateProperties()
        .set("owner", "finance")
        .set("api.token", "hunter2")
        .set("write.data.path", "/elsewhere")
        .set("export.folder", source.location() + "/exports")
        .commit();
    Point.Sequence point = LAKE.now(rows);

    RestoredTable restored = LAKE.restore(rows, inPlace());

    Table table = LAKE.restores.open(restored);
    assertThat(table.schema().sameSchema(source.schema())).isTrue();
    assertThat(table.specs()).isEqualTo(source.specs());
    assertThat(table.spec()).isEqualTo(source.spec());
    assertThat(table.sortOrder()).isEqualTo(source.sortOrder());
    assertThat(table.uuid()).isNotEqualTo(source.uuid());
    assertThat(entries(table)).containsExactlyInAnyOrderElementsOf(entries(source));
    assertThat(rowsOf(table)).hasSize(2).isEqualTo(rowsOf(source));
    assertThat(restored.propertiesLeftOut())
        .containsExactly("api.token", "export.folder", "write.data.path");
    assertThat(table.properties())
        .doesNotContainKeys("api.token", "export.folder", "write.data.path")
        .containsAllEntriesOf(
            Map.of(
                "owner",
                "finance",
                "gc.enabled",
                "false",
                "snapfeed.restore.source-table",
                source.name(),
                "snapfeed.restore.source-snapshot-id",
                "" + source.currentSnapshot().snapshotId(),
                "snapfeed.restore.source-sequence",
                "" + point.sequence()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void whatIsAddedToACopyTakesNoIdThatWasInUse(boolean hinted) {
    RowTable rows = LAKE.orders(3);
    Table source = rows.table();
    source.updateSchema().addColumn("secret", Types.StringType.get()).commit();
    source.updateSpec().addField("bucket", Expressions.bucket("id", 2)).commit();
    source.updateSpec().removeField("bucket").commit();
    rows.append(rows.row(1L, "eu", "a", "dropped value"), rows.row(2L, "eu", "b", "another"));
    source.updateSchema().deleteColumn("secret").commit();

    Table copy = LAKE.register(LAKE.history(rows, hinted), LATEST, copied());
    copy.updateSchema().addColumn("fresh", Types.StringType.get()).commit();
    copy.updateSpec().addField("cut", Expressions.truncate("note", 1)).commit();
    RowTable written = new RowTable(copy);
    written.append(written.row(3L, "us", "c", "new value"));
    written.deleteByPosition(row -> row.get(0).equals(2L));

    assertThat(copy.properties()).doesNotContainKey("gc.enabled");
    assertThat(copy.spec().fields()).map(PartitionField::fieldId).containsExactly(1000, 1002);
    Schema withRowIds = TypeUtil.join(copy.schema(), new Schema(MetadataColumns.ROW_ID));
    assertThat(EngineScan.of(copy, withRowIds))
        .map(row -> row.getField("fresh") + " " + row.getField("_row_id"))
        .containsExactlyInAnyOrder("null 0", "new value 2");
    assertThat(written.tasks())
        .allMatch(task -> task.file().location().startsWith(copy.location()));
  }

  @Test
  void purgingATableThatSharesItsFilesDeletesNoneOfTheSources() {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "eu"));
    rows.deleteByPosition(row -> row.get(0).equals(1L));
    List<Path> before = filesIn(rows.table().location());
    Table shared = LAKE.register(LAKE.history(rows), LATEST, inPlace());
    assertThat(rowsOf(shared)).hasSize(1);

    LAKE.lake.catalog().dropTable(TableIdentifier.parse(shared.name().substring(5)), true);

    assertThat(filesIn(shared.location())).isEmpty();
    assertThat(filesIn(rows.table().location())).isEqualTo(before);
  }

  @Test
  void loggedBoundsLetAQuerySkipFiles() {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu", "a")).append(rows.row(50L, "eu", "z"));

    RestoredTable restored = LAKE.restore(rows, inPlace());

    TableScan scan = LAKE.restores.open(restored).newScan();
    assertThat(restored.filesWithoutBounds()).isZero();
    assertThat(scan.planFiles()).hasSize(2);
    assertThat(scan.filter(Expressions.greaterThan("id", 10)).planFiles()).hasSize(1);
    assertThat(scan.filter(Expressions.equal("note", "a")).planFiles()).hasSize(1);
  }

  @Test
  void boundsThatWereLoggedUnderAnotherTypeAreLeftOut() {
    RowTable rows = LAKE.create(2, RowTable.ORDERS, PartitionSpec.unpartitioned());
    Table source = rows.append(rows.row(1L, "eu", "17")).table();
    source.manageSnapshots().createTag("old", source.currentSnapshot().snapshotId()).commit();
    LAKE.now(rows);
    LAKE.lake
        .catalog()
        .newReplaceTableTransaction(
            TableIdentifier.parse(source.name().substring(5)),
            new Schema(optional(1, "note", Types.IntegerType.get())),
            false)
        .commitTransaction();
    LAKE.now(rows);
    source.refresh();
    ((BaseTable) source)
        .operations()
        .current()
        .previousFiles()
        .forEach(old -> source.io().deleteFile(old.file()));
    KafkaAccess late = TestKafka.newFeed();
    try (TestFeed feed =
        new TestFeed(late, LAKE.lake, "tables=" + source.name(), "files.statistics=true")) {
      feed.catchUp(source.name());
    }

    Table table =
        LAKE.register(
            Restores.logOf(late).history(source.name()), new Point.Latest("old"), inPlace());

    assertThat(table.newScan().filter(Expressions.equal("note", "17")).planFiles()).hasSize(1);
    assertThat(table.newScan().filter(Expressions.equal("region", "us")).planFiles()).isEmpty();
  }

  @Test
  void aPositionDeleteFileIsReadOnlyForItsOwnDataFile() {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "eu"))
        .append(rows.row(3L, "eu"), rows.row(4L, "eu"));
    rows.deleteByPosition(row -> row.get(0, Long.class) % 2 == 0);

    for (RestoreOptions options : List.of(inPlace(), copied())) {
      RowTable restored = new RowTable(LAKE.restores.open(LAKE.restore(rows, options)));

      assertThat(restored.tasks()).map(task -> task.deletes().size()).containsExactly(1, 1);
      assertThat(restored.scan()).containsExactlyInAnyOrderElementsOf(rows.scan());
    }
  }

  @Test
  void everyTypeKeepsItsValuesBoundsAndPartitions() {
    RowTable rows = ManyTypes.create(LAKE.lake, "db." + LAKE.newName());
    Table source = rows.table();
    List<Record> both = rows.scan();
    UpdatePartitionSpec spec = source.updateSpec();
    Stream.of("flag", "ratio", "ceiling", "total", "born", "opens", "seen_tz", "note", "photo")
        .forEach(spec::addField);
    spec.addField(Expressions.year("born"))
        .addField(Expressions.month("seen"))
        .addField(Expressions.hour("seen_tz"))
        .addField(Expressions.day("seen_ns"))
        .addField(Expressions.truncate("total", 100))
        .addField(Expressions.bucket("token", 8))
        .commit();
    rows.append(both);

    Table table = LAKE.restores.open(LAKE.restore(rows, inPlace()));

    assertThat(entries(table)).containsExactlyInAnyOrderElementsOf(entries(source));
    assertThat(rowsOf(table)).isEqualTo(rowsOf(source));
    Map<String, DataFile> written =
        Lake.listing(source, source.currentSnapshot().snapshotId()).stream()
            .collect(Collectors.toMap(file -> file.location(), DataFile.class::cast));
    for (var file : Lake.listing(table, table.currentSnapshot().snapshotId())) {
      assertThat(written.get(file.location()).lowerBounds())
          .containsAllEntriesOf(file.lowerBounds());
      assertThat(written.get(file.location()).upperBounds())
          .containsAllEntriesOf(file.upperBounds());
    }
  }

  @Test
  void partitionsOfFixedBytesAndUuidsKeepTheirValues() {
    Schema schema =
        new Schema(
            optional(1, "code", Types.FixedType.ofLength(3)),
            optional(2, "key", Types.UUIDType.get()));
    RowTable rows =
        LAKE.create(
            2, schema, PartitionSpec.builderFor(schema).identity("code").identity("key").build());
    rows.append(rows.row(new byte[] {1, 0, -1}, UUID.randomUUID()));

    Table table = LAKE.restores.open(LAKE.restore(rows, inPlace()));

    assertThat(entries(table)).hasSize(1).isEqualTo(entries(rows.table()));
  }

  @Test
  void anEncryptedTableIsRefused() {
    RowTable rows = LAKE.orders(3);
    rows.table().updateProperties().set("encryption.key-id", "master").commit();

    assertThatThrownBy(() -> LAKE.restore(rows, inPlace())).hasMessageContaining("encrypted table");
  }

  @Test
  void anEqualityDeleteStillFindsThePartitionOfAFloatThatBecameADouble() {
    Schema schema =
        new Schema(
            optional(1, "id", Types.LongType.get()), optional(2, "rate", Types.FloatType.get()));
    RowTable rows =
        LAKE.create(2, schema, PartitionSpec.builderFor(schema).identity("rate").build());
    LAKE.now(rows.append(rows.row(1L, 0.1f), rows.row(2L, 0.1f)));
    rows.table().updateSchema().updateColumn("rate", Types.DoubleType.get()).commit();
    rows.deleteByEquality(List.of("id"), List.of(rows.row(1L, (double) 0.1f)), List.of());

    assertThat(LAKE.rowsOf(LAKE.restore(rows, inPlace())))
        .hasSize(1)
        .isEqualTo(rowsOf(rows.table()));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void droppedColumnsStayForTheSpecsAndDeletesThatNameThem(boolean hinted) {
    RowTable rows = LAKE.orders(2);
    Table source = rows.table();
    rows.append(rows.row(1L, "eu", "a"), rows.row(2L, "eu", "b"), rows.row(3L, "us", "a"));
    rows.deleteByEquality(List.of("note"), List.of(rows.row(1L, "eu", "a")), List.of());
    source.updateSpec().removeField("region").commit();
    source.updateSchema().deleteColumn("note").commit();
    source.updateSchema().addColumn("note", Types.IntegerType.get()).commit();
    rows.append(rows.row(4L, "eu", 7));
    source.updateSchema().deleteColumn("region").commit();

    Table table =
        LAKE.restores.open(
            LAKE.restores.restore(LAKE.history(rows, hinted), LATEST, LAKE.newFolder(), copied()));

    assertThat(table.schema().sameSchema(source.schema())).isTrue();
    assertThat(EngineScan.of(table, table.schema()))
        .map(row -> row.getField("id") + " " + row.getField("note"))
        .containsExactlyInAnyOrder("2 null", "3 null", "4 7");
  }

  @Test
  void aTagABranchAndAStagedSnapshotHaveTheirOwnRowsAndSchemas() {
    RowTable rows = LAKE.orders(2);
    Table source = rows.table();
    rows.append(rows.row(1L, "eu", "a"));
    Map<Object, Long> tagged = rowsOf(source);
    source.manageSnapshots().createTag("q1", source.currentSnapshot().snapshotId()).commit();
    source.updateSchema().deleteColumn("note").addColumn("day", Types.DateType.get()).commit();
    source.updateSpec().addField("day").commit();
    source.replaceSortOrder().asc("day").commit();
    AppendFiles staged = source.newAppend().stageOnly();
    rows.write(List.of(rows.row(2L, "us"))).forEach(staged::appendFile);
    long stagedId = staged.apply().snapshotId();
    staged.commit();
    AppendFiles aside = source.newAppend().toBranch("dev");
    rows.write(List.of(rows.row(3L, "us"), rows.row(4L, "us"))).forEach(aside::appendFile);
    aside.commit();
    TableHistory history = LAKE.history(rows);

    Table ofTag = LAKE.register(history, new Point.Latest("q1"), copied());

    assertThat(rowsOf(ofTag)).isEqualTo(tagged);
    assertThat(ofTag.spec().fields()).map(PartitionField::name).containsExactly("region");
    assertThat(ofTag.sortOrder().isUnsorted()).isTrue();
    assertThat(rowsOf(LAKE.register(history, new Point.Snapshot(stagedId), inPlace()))).hasSize(2);
    assertThat(rowsOf(LAKE.register(history, new Point.Latest("dev"), inPlace()))).hasSize(3);
  }

  @Test
  void importedFilesNeedTheirNameMapping() throws IOException {
    RowTable rows = LAKE.create(2, RowTable.ORDERS, PartitionSpec.unpartitioned());
    Table source = rows.table();
    Path plain = PlainFiles.write(LAKE.folder, FileFormat.PARQUET, Map.of("note", "imported"));
    String mapping = NameMappingParser.toJson(MappingUtil.create(source.schema()));
    source.updateProperties().set(TableProperties.DEFAULT_NAME_MAPPING, mapping).commit();
    source.newAppend().appendFile(PlainFiles.describe(source, plain)).commit();

    assertThat(EngineScan.of(LAKE.restores.open(LAKE.restore(rows, copied())), source.schema()))
        .containsExactly(rows.row(7L, null, "imported"));

    KafkaAccess redacting = TestKafka.newFeed();
    try (TestFeed feed =
        new TestFeed(redacting, LAKE.lake, "tables=" + source.name(), "redact.keys=schema.*")) {
      feed.catchUp(source.name());
    }
    TableHistory history = Restores.logOf(redacting).history(source.name());
    assertThatThrownBy(() -> LAKE.restores.restore(history, LATEST, LAKE.newFolder(), inPlace()))
        .hasMessageContainingAll(plain.toString(), "name mapping is redacted");
  }

  @Test
  void aFileThatIsListedTwiceIsReadAsQueriesReadItOrNotAtAll() {
    RowTable rows = LAKE.orders(2);
    Table source = rows.table();
    DataFile file = rows.append(rows.row(1L, "eu")).tasks().get(0).file();
    source.newFastAppend().appendFile(file).commit();
    assertThat(rowsOf(source)).containsValue(2L);
    KafkaAccess late = TestKafka.newFeed();
    try (TestFeed feed =
        new TestFeed(late, LAKE.lake, "tables=" + source.name(), "start=current")) {
      feed.catchUp(source.name());
    }
    MemoryTopic baseline = Restores.logOf(late);
    TableHistory unclear = Restores.withoutHints(baseline, source.name());
    RestoreOptions once = new RestoreOptions(PathMap.NONE, false, false, false, Duplicates.ONCE, 1);

    for (TableHistory clear : List.of(baseline.history(source.name()), LAKE.history(rows, false))) {
      assertThat(rowsOf(LAKE.register(clear, LATEST, copied()))).isEqualTo(rowsOf(source));
    }
    assertThatThrownBy(() -> LAKE.register(unclear, LATEST, inPlace()))
        .hasMessageContainingAll(file.location(), "--duplicates");
    assertThat(rowsOf(LAKE.register(unclear, LATEST, once))).containsValue(1L);
  }

  private static List<String> entries(Table table) {
    return Lake.listing(table, table.currentSnapshot().snapshotId()).stream()
        .map(
            file ->
                Arrays.asList(
                        Lake.id(file),
                        file.content(),
                        table.specs().get(file.specId()).partitionToPath(file.partition()),
                        file.recordCount(),
                        file.dataSequenceNumber(),
                        file.fileSequenceNumber(),
                        file.firstRowId(),
                        file.equalityFieldIds())
                    .toString())
        .toList();
  }
}
