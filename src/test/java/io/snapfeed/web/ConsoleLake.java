package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.codec.Json;
import io.snapfeed.testing.Lake;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.ExpireSnapshots;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/**
 * A table to which a little of everything has happened, with markup wherever a writer can put it.
 */
record ConsoleLake(
    Table table,
    long expired,
    long tagged,
    long widened,
    long rolledBack,
    long onBranch,
    long staged,
    long head) {
  static final String MARKUP = "<img src=x onerror=\"document.title='owned'\"><b>bold";
  static final String FORMULA = "=HYPERLINK(\"x\").parquet";
  static final String JOB_LINK = "console.job-link.spark=http://localhost/history/{spark.app.id}";

  /** Takes an empty table of format v2, with the schema and the partitions of {@link Lake}. */
  static ConsoleLake write(Table table) {
    List<DataFile> first = Lake.append(table, "eu", "us");
    long expired = head(table);
    table
        .newAppend()
        .appendFile(named(table, table.location() + "/data/" + MARKUP + ".parquet"))
        .appendFile(named(table, FORMULA))
        .set("spark.app.id", "app 1/2")
        .set("note", MARKUP)
        .commit();
    long tagged = head(table);
    table
        .manageSnapshots()
        .createTag("v1", tagged)
        .setMaxRefAgeMs("v1", Duration.ofDays(30).toMillis())
        .commit();
    table.updateProperties().set("comment", MARKUP).commit();
    table
        .updateSchema()
        .addColumn("amount", Types.DoubleType.get(), MARKUP)
        .renameColumn("note", "remark")
        .commit();
    Lake.append(table, Collections.nCopies(120, "asia").toArray(String[]::new));
    long widened = head(table);
    table
        .manageSnapshots()
        .createBranch("audit", widened)
        .setMinSnapshotsToKeep("audit", 3)
        .commit();
    table.newAppend().appendFile(Lake.dataFile(table, "eu")).toBranch("audit").commit();
    table.newDelete().deleteFile(first.get(0)).commit();
    long rolledBack = head(table);
    table.manageSnapshots().rollbackTo(widened).commit();
    table
        .newAppend()
        .appendFile(Lake.dataFile(table, "us"))
        .set("wap.id", "nightly")
        .stageOnly()
        .commit();
    long staged = newest(table);
    table.newRowDelta().addDeletes(Lake.deletesOf(table, first.get(1))).commit();
    table
        .expireSnapshots()
        .expireSnapshotId(expired)
        .expireOlderThan(0)
        .cleanupLevel(ExpireSnapshots.CleanupLevel.NONE)
        .commit();
    return new ConsoleLake(
        table,
        expired,
        tagged,
        widened,
        rolledBack,
        table.snapshot("audit").snapshotId(),
        staged,
        head(table));
  }

  /** Pauses the table and commits until versions that the feed has not read are gone. */
  static void tearAGap(Http http, String name, Table table) {
    String body = new String(Json.write(Map.of("table", name)), UTF_8);
    http.awaitVersion(name, table);
    assertThat(http.post("/control/pause", body).statusCode()).isEqualTo(202);
    http.await(Http.path(name), answer -> answer.path("health").asText().equals("paused"));
    table
        .updateProperties()
        .set("write.metadata.delete-after-commit.enabled", "true")
        .set("write.metadata.previous-versions-max", "1")
        .commit();
    Lake.append(table, "eu");
    long lost = head(table);
    Lake.append(table, "eu");
    table.expireSnapshots().expireSnapshotId(lost).expireOlderThan(0).commit();
    Lake.append(table, "us");
    assertThat(http.post("/control/resume", body).statusCode()).isEqualTo(202);
    http.awaitVersion(name, table);
  }

  static long head(Table table) {
    return table.currentSnapshot().snapshotId();
  }

  private static long newest(Table table) {
    List<Snapshot> snapshots = new ArrayList<>();
    table.snapshots().forEach(snapshots::add);
    return Collections.max(snapshots, Comparator.comparingLong(Snapshot::sequenceNumber))
        .snapshotId();
  }

  private static DataFile named(Table table, String path) {
    return DataFiles.builder(table.spec())
        .withPath(path)
        .withPartitionValues(List.of(MARKUP))
        .withRecordCount(10)
        .withFileSizeInBytes(2048)
        .build();
  }
}
