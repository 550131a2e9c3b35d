package io.snapfeed.rows.diff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.Change;
import io.snapfeed.event.Ref;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Watching;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.rows.RowChange;
import io.snapfeed.rows.format.ChangeEncoder;
import io.snapfeed.rows.format.ChangeSource;
import io.snapfeed.rows.format.JsonRowFormat;
import io.snapfeed.rows.layout.ColumnRules;
import io.snapfeed.rows.layout.RowLayout;
import io.snapfeed.service.MemoryBudget;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.rows.RowLog;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.value.RowField;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The difference itself: what it reads, its order, and its bookmarks. */
class RowDifferTest {
  private static final long TIGHT = 256 << 10;
  private static final long AMPLE = 256 << 20;

  @TempDir Path folder;
  private final Watching watching = new Watching();
  private final AtomicLong bytesRead = new AtomicLong();
  private Lake lake;
  private Path scratch;

  @BeforeEach
  void openLake() throws IOException {
    lake = Lake.onDisk(folder);
    scratch = Files.createDirectory(folder.resolve("scratch"));
  }

  @AfterEach
  void closeLake() {
    watching.close();
    lake.close();
  }

  @ParameterizedTest
  @CsvSource({"true, 2", "false, 2", "false, 3"})
  void neitherMemoryNorABookmarkChangesTheOrder(boolean keyed, int formatVersion) {
    Schema schema = keyed ? RowTable.ORDERS : Lake.SCHEMA;
    RowTable table =
        RowTable.create(lake, "db.t", formatVersion, schema, PartitionSpec.unpartitioned());
    table.append(rows(table, 0, 3000)).append(rows(table, 2900, 4000));
    table.compact(
        rows -> {
          Collections.shuffle(rows, new Random(1));
          return rows.stream()
              .skip(100)
              .map(row -> (Long) row.get(0) % 9 == 0 ? row.copy("note", "new") : row)
              .toList();
        });

    List<String> ample = read(AMPLE, Integer.MAX_VALUE);

    assertThat(ample).hasSizeGreaterThan(400);
    assertThat(read(TIGHT, Integer.MAX_VALUE)).isEqualTo(ample);
    assertThat(read(TIGHT, 333)).isEqualTo(ample);
  }

  @Test
  void oneSideGoesOnFromABookmarkInAnyFile() {
    RowTable table =
        RowTable.create(
            lake,
            "db.t",
            2,
            RowTable.ORDERS,
            PartitionSpec.builderFor(RowTable.ORDERS).bucket("id", 5).build());
    table.append(rows(table, 0, 2000));

    assertThat(read(TIGHT, 390)).hasSize(2000).isEqualTo(read(AMPLE, Integer.MAX_VALUE));
  }

  @Test
  void keysThatDoNotFitTakeMorePasses() {
    RowTable table = RowTable.create(lake, "db.t", 2);
    table.append(rows(table, 0, 3000));
    table.deleteByEquality(List.of("id"), rows(table, 0, 1000), List.of());
    table.deleteByEquality(List.of("id"), rows(table, 500, 2000), List.of());

    assertThat(read(TIGHT, Integer.MAX_VALUE))
        .hasSize(1000)
        .isEqualTo(read(AMPLE, Integer.MAX_VALUE))
        .first()
        .asString()
        .startsWith("d [1000,");
  }

  @Test
  void aVectorReadsOnlyItsPagesAndAnEqualityDeleteOnlyFilesWithinItsBounds() {
    RowTable table = RowTable.create(lake, "db.t", 3);
    table.table().updateProperties().set("write.parquet.page-row-limit", "1000").commit();
    Random random = new Random(1);
    table.append(
        LongStream.range(0, 100_000)
            .mapToObj(id -> table.row(id, null, new BigInteger(300, random).toString(36)))
            .toList());
    DataFile large = table.tasks().get(0).file();

    table.deletePositions(Map.of(large.location(), List.of(50_000L, 50_001L)));
    assertThat(read(AMPLE, Integer.MAX_VALUE)).hasSize(2);
    assertThat(bytesRead.getAndSet(0)).isLessThan(large.fileSizeInBytes() / 10);

    table.append(table.row(200_000L));
    table.deleteByEquality(List.of("id"), List.of(table.row(200_000L)), List.of());
    assertThat(read(AMPLE, Integer.MAX_VALUE)).containsExactly("d [200000,null,null]");
    assertThat(bytesRead.get()).isLessThan(10_000);
  }

  @Test
  void theTwoZerosDifferButNotTwoNaNsOrTwoOrdersOfAMap() {
    Schema schema =
        new Schema(
            Types.NestedField.optional(1, "x", Types.DoubleType.get()),
            Types.NestedField.optional(
                2,
                "m",
                Types.MapType.ofOptional(3, 4, Types.StringType.get(), Types.IntegerType.get())));
    RowTable table =
        RowTable.create(lake, "db.t", 2, schema, PartitionSpec.unpartitioned())
            .writing(FileFormat.AVRO);
    TreeMap<String, Integer> map = new TreeMap<>(Map.of("a", 1, "b", 2));
    table.append(table.row(0.0), table.row(Double.NaN, map));

    table
        .writing(FileFormat.PARQUET)
        .compact(
            rows ->
                List.of(
                    table.row(-0.0),
                    table.row(Double.longBitsToDouble(0x7FF8000000000123L), map.descendingMap())));

    assertThat(read(AMPLE, Integer.MAX_VALUE))
        .containsExactlyInAnyOrder("d [0.0,null]", "c [-0.0,null]");
  }

  @Test
  void aStreamOfUpsertsFetchesItsTableOnce() {
    RowTable table = RowTable.create(lake, "db.t", 2);
    table.append(rows(table, 0, 200_000));
    List<Long> bytes = new ArrayList<>();
    try (RowDiffer differ = differ(AMPLE, 64 << 20)) {
      for (long commit = 0; commit < 3; commit++) {
        List<Record> upserts =
            LongStream.iterate(commit, id -> id + 4000)
                .limit(50)
                .mapToObj(id -> table.row(id, "r", "new"))
                .toList();
        table.deleteByEquality(List.of("id"), upserts, upserts);

        assertThat(read(differ, Integer.MAX_VALUE))
            .hasSize(50)
            .allMatch(change -> change.startsWith("u "));
        bytes.add(bytesRead.getAndSet(0));
      }
    }

    assertThat(bytes.get(2)).isLessThan(bytes.get(0) / 20);
  }

  @Test
  void aDiskThatTakesNoSpillIsAClearErrorToTryAgain() throws IOException {
    RowTable table = RowTable.create(lake, "db.t", 2);
    table.append(rows(table, 0, 20_000)).compact(rows -> rows(table, 20_000, 40_000));
    Files.delete(scratch);

    assertThatThrownBy(() -> read(AMPLE / 8, Integer.MAX_VALUE))
        .isInstanceOf(RetryLaterException.class)
        .hasMessageContainingAll(scratch.toString(), "Free some disk space");

    Files.createDirectory(scratch);
    assertThat(read(AMPLE / 8, Integer.MAX_VALUE)).hasSize(40_000);
    assertThat(scratch).isEmptyDirectory();
  }

  @Test
  void onlyAFewLargeReadsRunAtOnceAndNoSmallOneWaits() {
    RowMemory memory = new RowMemory(new MemoryPool(512 << 20), 128 << 20);
    RowMemory.Lease first = memory.lease(1L << 30).orElseThrow();
    assertThat(memory.lease(1L << 30)).isPresent();

    assertThat(memory.lease(1L << 30)).isEmpty();
    assertThat(memory.lease(1000)).isPresent();
    first.close();
    assertThat(memory.lease(1L << 30)).isPresent();
  }

  private static List<Record> rows(RowTable table, long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(id -> table.row(id, "r" + id % 5, "note " + id))
        .toList();
  }

  /** The last commit's changes, by a new difference after every so many. */
  private List<String> read(long memoryBytes, int perRead) {
    try (RowDiffer differ = differ(memoryBytes, 0)) {
      return read(differ, perRead);
    }
  }

  private RowDiffer differ(long memoryBytes, long cacheBytes) {
    return new RowDiffer(
        new RowMemory(MemoryBudget.pool(), memoryBytes), scratch, cacheBytes, bytesRead::addAndGet);
  }

  private List<String> read(RowDiffer differ, int perRead) {
    Lookup.Found found = Watching.found(watching.catalog(lake.properties()), "lake.db.t");
    TableVersion version = found.version();
    SnapshotInfo head = version.head(Ref.MAIN);
    SnapshotInfo parent = version.parentOf(head);
    RowLayout layout = ColumnRules.NONE.layout("", version.description().schema(), List.of(), null);
    RowField row = layout.row();
    TableSide target = new TableSide(found.files(), new TableTypes(version), head.pointer(), row);
    TableSide base =
        new TableSide(found.files(), target.types(), parent == null ? null : parent.pointer(), row);
    ChangeEncoder json =
        new JsonRowFormat()
            .encoder(
                "", row, null, new ChangeSource("lake.db.t", null, null, 0, Change.OVERWRITE, 0));
    List<String> changes = new ArrayList<>();
    Bookmark bookmark = Bookmark.START;
    for (int count = perRead; count == perRead; ) {
      try (RowDifference difference =
              differ.compare(new RowDiffer.Request(base, target, layout.keyOf(row), false));
          RowMemory.Lease lease = differ.memory().lease(difference.bytes()).orElseThrow()) {
        var unused = difference.settle(lease.budget());
        try (ChangeStream stream = difference.read(lease.budget(), bookmark)) {
          List<RowChange> some =
              Stream.generate(stream::next).limit(perRead).takeWhile(Objects::nonNull).toList();
          some.forEach(
              change ->
                  changes.add(
                      new RowLog.Change(
                              0,
                              null,
                              Json.read(json.value(change, 0, 0), JsonNode.class, "A change"))
                          .toString()));
          count = some.size();
          bookmark = stream.bookmark();
        }
      }
    }
    return changes;
  }
}
