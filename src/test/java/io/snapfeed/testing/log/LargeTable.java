package io.snapfeed.testing.log;

import io.snapfeed.event.Column;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SortOrder;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import io.snapfeed.event.Totals;
import java.time.LocalDate;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * Tells a {@link SyntheticLog} the history of a large table, with paths as long as Spark's on S3
 * and parts of the default size.
 */
public final class LargeTable {
  public static final String NAME = "lake.db.large";

  public static final long FILE_BYTES = 134_217_728;

  private static final String LOCATION = "s3://company-lakehouse-production/warehouse/db/large";
  private static final TableDescription DESCRIPTION =
      new TableDescription(
          2,
          LOCATION,
          new TableSchema(
              0,
              List.of(),
              List.of(
                  new Column(1, null, "id", "long", true, null, null, null),
                  new Column(2, null, "event_day", "date", true, null, null, null))),
          0,
          List.of(
              new PartitionSpec(
                  0, List.of(new PartitionSpec.Field(1000, "event_day", "identity", List.of(2))))),
          new SortOrder(0, List.of()),
          Map.of(),
          List.of());
  private static final int FILES_PER_PART = 700;
  private static final int FILES_PER_COMMIT = 10;

  private final int files;
  private final SyntheticLog log;
  private long snapshotId = 1;

  public LargeTable(int files, Consumer<SyntheticLog.Entry> sink) {
    this.files = files;
    this.log = new SyntheticLog(sink);
  }

  public void baseline() {
    write(
        envelope(EventType.TABLE_BASELINE).reset(true),
        Details.NONE
            .withMetadata(DESCRIPTION)
            .withRestoreHints(new RestoreHints(2, 1000, null, List.of(), 0L)),
        new FileLists(files(oldest(), files), List.of(), List.of()));
  }

  /** Replaces the oldest files with new ones. */
  public void commit() {
    FileLists lists =
        new FileLists(
            files(oldest() + files, FILES_PER_COMMIT),
            files(oldest(), FILES_PER_COMMIT),
            List.of());
    long base = snapshotId++;
    write(envelope(EventType.SNAPSHOT_COMMITTED).baseSnapshotId(base), Details.NONE, lists);
  }

  private long oldest() {
    return snapshotId * FILES_PER_COMMIT;
  }

  private void write(Envelope.Builder envelope, Details details, FileLists lists) {
    Totals totals = new Totals(files, 0, files * 1_000_000L, 0, files * FILE_BYTES);
    log.event(
        NAME, envelope.build(), details, lists, totals, FILES_PER_PART, SyntheticLog.Ends.COMMIT);
  }

  private Envelope.Builder envelope(EventType type) {
    return Envelope.builder(type, "uuid", "v" + snapshotId)
        .ref(Ref.branch(Ref.MAIN))
        .followed(true)
        .snapshotId(snapshotId)
        .changedAtMs(snapshotId)
        .observedAtMs(snapshotId);
  }

  /** Each file is made when it is asked for. */
  private static List<ContentFile> files(long first, int count) {
    return new AbstractList<>() {
      @Override
      public ContentFile get(int index) {
        return file(first + index);
      }

      @Override
      public int size() {
        return count;
      }
    };
  }

  private static ContentFile file(long number) {
    Random random = new Random(number);
    String day = LocalDate.ofEpochDay(20_000 + random.nextInt(1000)).toString();
    String path =
        LOCATION
            + "/data/event_day="
            + day
            + "/00042-"
            + number
            + "-"
            + new UUID(random.nextLong(), random.nextLong())
            + "-0-00001.parquet";
    return new ContentFile(
        path,
        Content.DATA,
        "parquet",
        0,
        Map.of("event_day", day),
        1_000_000,
        FILE_BYTES,
        number,
        number,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }
}
