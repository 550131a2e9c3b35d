package io.snapfeed.codec;

import io.snapfeed.event.Change;
import io.snapfeed.event.Column;
import io.snapfeed.event.ColumnChange;
import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.FormerName;
import io.snapfeed.event.Gap;
import io.snapfeed.event.MetadataChanges;
import io.snapfeed.event.Part;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RefType;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.Retention;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.SortOrder;
import io.snapfeed.event.StatisticsFile;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Synthetic records that between them give every field a value, a null and an extreme. */
public final class SampleRecords {
  public static final String TABLE = "lake.db.orders";
  static final String AWKWARD = "naïve \"表\" \\ \uD83E\uDDCA \uFFFD \n\0";

  private SampleRecords() {}

  public static List<FeedRecord> all() {
    return List.of(sparse(), full());
  }

  /** Everything that may be null or empty is. */
  public static FeedRecord sparse() {
    return new FeedRecord(
        TABLE,
        1,
        null,
        Envelope.builder(EventType.TABLE_UNWATCHED, null, "").build(),
        new Part(0, false, false, false),
        Details.NONE,
        null,
        FileLists.EMPTY,
        null);
  }

  /**
   * No real event has all of this at once. Values of one type differ, so that swapped fields show.
   */
  public static FeedRecord full() {
    Retention retention = new Retention(11L, 12L, 13);
    Totals totals = new Totals(1, 2, 3, 4, Long.MAX_VALUE);
    Envelope envelope =
        Envelope.builder(
                EventType.SNAPSHOT_COMMITTED,
                "8d0c6e5a-0000-4000-8000-000000000001",
                "s3://lake/m/7.json")
            .changedAtMs(1_774_915_200_000L)
            .observedAtMs(1_774_915_200_250L)
            .ref(new Ref("main", RefType.BRANCH, retention))
            .followed(true)
            .snapshotId(Long.MAX_VALUE)
            .baseSnapshotId(Long.MIN_VALUE)
            .change(Change.OVERWRITE)
            .dataChanged(true)
            .reason(Reason.ROW_IDS)
            .build();
    Partitions partitions =
        new Partitions(List.of(new PartitionChange(3, partition(), totals, Totals.ZERO)), true);
    return new FeedRecord(
        TABLE,
        5_000_000_000L,
        "ab".repeat(32),
        envelope,
        new Part(7, true, false, true),
        details(retention, totals),
        AWKWARD,
        new FileLists(
            List.of(fullFile(), file("a")),
            List.of(file("b")),
            List.of(file("c").withPreviousDataSequenceNumber(0L))),
        new Tally(
            new Counts(totals.withUncountedFiles(71), Totals.ZERO.withUncountedFiles(72), 9),
            totals.withUncountedFiles(73),
            partitions));
  }

  public static ContentFile file(String path) {
    return new ContentFile(
        path,
        Content.DATA,
        "parquet",
        0,
        Map.of(),
        10,
        1000,
        1,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }

  public static TableDescription description(Map<String, String> properties) {
    return new TableDescription(
        3,
        "s3://lake/orders",
        schema(),
        4,
        List.of(
            new PartitionSpec(4, List.of(new PartitionSpec.Field(1000, "day", "day", List.of(2))))),
        new SortOrder(
            5, List.of(new SortOrder.Field("identity", List.of(1), "asc", "nulls-first"))),
        properties,
        List.of(new StatisticsFile("table", 9_007_199_254_740_993L, "s3://lake/stats.puffin", 77)));
  }

  private static Details details(Retention retention, Totals totals) {
    List<Column> columns = schema().columns();
    return new Details(
        new SnapshotInfo(
            Long.MAX_VALUE,
            0L,
            21,
            22,
            "overwrite",
            Map.of(AWKWARD, "x"),
            23,
            "list.avro",
            List.of("inline.avro"),
            24L,
            25L,
            "key",
            List.of("m0.avro", "m1.avro"),
            schema()),
        description(Map.of("comment", AWKWARD)),
        new MetadataChanges(
            List.of("schema"),
            List.of(
                new ColumnChange("id", List.of("renamed"), columns.get(0), columns.get(1)),
                new ColumnChange("x", List.of(), null, null)),
            List.of(
                new MetadataChanges.Property("a", null, "1"),
                new MetadataChanges.Property("b", "2", null))),
        new Gap("s3://lake/m/3.json", 31L, List.of("s3://lake/m/4.json"), "One version is gone."),
        List.of(
            new RefState(
                "main",
                RefType.BRANCH,
                retention,
                new SnapshotPointer(41, 42L, "list.avro", List.of()),
                true,
                totals),
            new RefState(
                "v1",
                RefType.TAG,
                Retention.DEFAULT,
                new SnapshotPointer(-1, null, null, List.of("m.avro")),
                false,
                null)),
        List.of(0L, -1L, Long.MAX_VALUE),
        new FormerName("lake.db.drafts", 81),
        new RestoreHints(41, 1042, 43L, columns, 44L));
  }

  private static TableSchema schema() {
    return new TableSchema(
        6,
        List.of(1),
        List.of(
            new Column(1, null, "id", "struct", true, null, null, null),
            new Column(2, 1, "at", "timestamptz", false, "When.", "1", "2")));
  }

  private static ContentFile fullFile() {
    return new ContentFile(
        "s3://lake/" + AWKWARD,
        Content.EQUALITY_DELETES,
        "puffin",
        3,
        partition(),
        51,
        52,
        53,
        54L,
        55L,
        List.of(1, 2),
        "s3://lake/a",
        56L,
        57L,
        58L,
        List.of(
            new ColumnStatistics(1, 61L, 62L, 63L, 64L, "a", "z"),
            new ColumnStatistics(2, null, null, null, null, null, null)));
  }

  private static Map<String, String> partition() {
    Map<String, String> partition = new LinkedHashMap<>();
    partition.put("region", null);
    partition.put("day", "2026-03-31");
    return partition;
  }
}
