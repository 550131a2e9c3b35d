package io.snapfeed.restore;

import static io.snapfeed.restore.Restores.LATEST;
import static io.snapfeed.restore.Restores.allowingMissing;
import static io.snapfeed.restore.Restores.copied;
import static io.snapfeed.restore.Restores.inPlace;
import static io.snapfeed.restore.Restores.rowsOf;
import static io.snapfeed.restore.WatchedLake.filesIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Points that have lost files, and files that have moved. */
class MissingFilesIT {
  @RegisterExtension static final WatchedLake LAKE = new WatchedLake();

  @Test
  void theCheckNamesWhatIsGoneOrChangedAndTheNextPointThatIsWhole() throws IOException {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "eu"), rows.row(3L, "us"), rows.row(4L, "apac"));
    Point lost = LAKE.now(rows);
    rows.table().manageSnapshots().createTag("q1", snapshotOf(rows)).commit();
    Path eu = dataIn(rows, "eu");
    Path us = dataIn(rows, "us");
    rows.append(rows.row(5L, "later"));
    Path later = dataIn(rows, "later");
    delete(rows, "eu");
    delete(rows, "us");
    delete(rows, "later");
    long wholeSnapshot = snapshotOf(rows);
    Point.Sequence whole = LAKE.now(rows);
    rows.append(rows.row(6L, "eu"));
    Files.delete(eu);
    Files.delete(later);
    Files.writeString(us, "short");
    TableHistory history = LAKE.history(rows);

    try (Restorer restorer = LAKE.restores.restorer(inPlace(), RestoreProgress.NONE)) {
      for (Point point : List.of(lost, new Point.Latest("q1"))) {
        CheckedPoint checked = restorer.check(history, point, Optional.empty());

        assertThat(checked.missing().files())
            .map(file -> file.location() + " " + file.foundBytes())
            .containsExactlyInAnyOrder(eu + " null", us + " 5");
        assertThat(checked.missing().totals().records()).isEqualTo(3);
        assertThat(checked.missing().partitions()).containsExactly("region=eu", "region=us");
        assertThat(restorer.nearestWhole(checked))
            .extracting(LaterPoint::outcome, LaterPoint::sequence, LaterPoint::snapshotId)
            .containsExactly(LaterPoint.Outcome.WHOLE, whole.sequence(), wholeSnapshot);
      }
    }
  }

  @Test
  void theSearchGoesFromAStagedSnapshotToMainAndThroughARename() throws IOException {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "us"));
    Path eu = dataIn(rows, "eu");
    OverwriteFiles staged = rows.table().newOverwrite().stageOnly();
    staged.overwriteByRowFilter(Expressions.equal("region", "eu"));
    DataFile stagedFile = rows.write(List.of(rows.row(3L, "eu"))).get(0);
    Point aside = new Point.Snapshot(staged.addFile(stagedFile).apply().snapshotId());
    staged.commit();
    LAKE.now(rows.append(rows.row(4L, "us")));
    TableIdentifier renamed = TableIdentifier.of("db", LAKE.newName());
    LAKE.lake
        .catalog()
        .renameTable(TableIdentifier.parse(rows.table().name().substring(5)), renamed);
    RowTable now = new RowTable(LAKE.lake.catalog().loadTable(renamed));
    LAKE.now(now);
    Files.delete(eu);
    Files.delete(Path.of(stagedFile.location()));

    try (Restorer restorer = LAKE.restores.restorer(inPlace(), RestoreProgress.NONE)) {
      assertThat(
              restorer
                  .nearestWhole(restorer.check(LAKE.history(now), aside, Optional.empty()))
                  .outcome())
          .isEqualTo(LaterPoint.Outcome.NONE);

      delete(now, "eu");

      assertThat(restorer.nearestWhole(restorer.check(LAKE.history(now), aside, Optional.empty())))
          .extracting(LaterPoint::table, LaterPoint::snapshotId)
          .containsExactly(now.table().name(), snapshotOf(now));
    }
  }

  /** A position delete file that names no data file may hide rows of its own commit too. */
  @ParameterizedTest
  @CsvSource({"2, position, [4]", "3, position, '[4, 6]'", "2, equality, '[4, 6]'"})
  void aPartialTableNeverShowsARowThatWasDeleted(int formatVersion, String kind, String idsLeft)
      throws IOException {
    RowTable rows = LAKE.orders(formatVersion);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "eu"), rows.row(3L, "us"), rows.row(4L, "us"));
    rows.append(rows.row(5L, "apac"));
    rows.deleteByPosition(row -> row.get(0).equals(3L));
    if (kind.equals("position")) {
      rows.deleteByPosition(row -> row.get(0).equals(1L), rows.row(6L, "eu"));
    } else {
      rows.deleteByEquality(
          List.of("id"), List.of(rows.row(1L, "eu")), List.of(rows.row(6L, "eu")));
    }
    Files.delete(dataIn(rows, "apac"));
    for (DeleteFile file : SnapshotChanges.builderFor(rows.table()).build().addedDeleteFiles()) {
      Files.delete(Path.of(file.location()));
    }

    for (RestoreOptions options : List.of(inPlace(), copied())) {
      RestoredTable restored = LAKE.restore(rows, allowingMissing(options));

      Table table = LAKE.restores.open(restored);
      assertThat(
              EngineScan.of(table, table.schema()).stream()
                  .map(row -> row.get(0))
                  .sorted()
                  .toList())
          .hasToString(idsLeft);
      assertThat(restored.lost().deleteFiles()).isOne();
      assertThat(table.properties()).containsEntry("snapfeed.restore.partial", "true");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void filesAreFoundInABackupAndWhereTheyWere(int formatVersion) throws IOException {
    RowTable rows = LAKE.orders(formatVersion);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "eu"), rows.row(3L, "us"), rows.row(4L, "us"));
    rows.deleteByPosition(row -> Set.of(1L, 3L).contains(row.get(0, Long.class)));
    Map<Object, Long> expected = rowsOf(rows.table());
    Path source = Path.of(rows.table().location());
    Path backup = LAKE.newFolder();
    Path eu = dataIn(rows, "eu");
    Path saved = backup.resolve(source.relativize(eu));
    Files.createDirectories(saved.getParent());
    Files.move(eu, saved);

    RestoredTable restored =
        LAKE.restore(rows, inPlace(source + "=" + backup, source + "=" + source));

    assertThat(LAKE.rowsOf(restored)).hasSize(2).isEqualTo(expected);
    assertThat(filesIn(backup)).containsExactly(saved);
  }

  @Test
  void aPartialTableUnderTheOldNameNeverPassesForTheOriginal() throws IOException {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "us"));
    Point original = new Point.Snapshot(snapshotOf(rows));
    TableHistory before = LAKE.history(rows);
    String name = rows.table().name();
    Path eu = dataIn(rows, "eu");
    Path saved = Files.move(eu, LAKE.folder.resolve(LAKE.newName()));
    LAKE.lake.catalog().dropTable(TableIdentifier.parse(name.substring(5)), false);
    try (Restorer restorer =
        LAKE.restores.restorer(allowingMissing(copied()), RestoreProgress.NONE)) {
      Restores.restore(
          restorer, before, original, LAKE.newFolder(), Optional.of(LAKE.restores.entry(name)));
    }

    RestoredTable whole =
        LAKE.restores.restore(
            LAKE.history(rows), original, LAKE.newFolder(), copied(eu + "=" + saved));

    assertThat(LAKE.rowsOf(whole)).hasSize(2);
    assertThat(whole.isPartial()).isFalse();
    assertThat(LAKE.restore(rows, inPlace()).isPartial()).isTrue();
  }

  @Test
  void twoFilesAreNeverMappedToOne() {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "us"));
    RestoreOptions both = inPlace(dataIn(rows, "us") + "=" + dataIn(rows, "eu"));

    assertThatThrownBy(() -> LAKE.restore(rows, both)).hasMessageContaining("maps both");
  }

  @Test
  void aDamagedDeleteFileStopsTheCopyAndLeavesNoTable() throws IOException {
    RowTable rows = LAKE.orders(2);
    rows.append(rows.row(1L, "eu"), rows.row(2L, "eu"))
        .deleteByPosition(row -> row.get(0).equals(1L));
    Path deletes = Path.of(rows.tasks().get(0).deletes().get(0).location());
    Files.write(deletes, new byte[(int) Files.size(deletes)]);
    Path to = LAKE.newFolder();

    assertThatThrownBy(() -> LAKE.restores.restore(LAKE.history(rows), LATEST, to, copied()))
        .hasMessageContainingAll("Cannot read " + deletes, "--map-path")
        .hasMessageNotContaining("rows.");
    assertThat(filesIn(to)).noneMatch(file -> file.toString().endsWith(".json"));
  }

  private static long snapshotOf(RowTable rows) {
    return rows.table().currentSnapshot().snapshotId();
  }

  private static Path dataIn(RowTable rows, String region) {
    return rows.tasks().stream()
        .filter(task -> task.partition().get(0, String.class).equals(region))
        .map(task -> Path.of(task.file().location()))
        .findFirst()
        .orElseThrow();
  }

  private static void delete(RowTable rows, String region) {
    rows.table().newDelete().deleteFromRowFilter(Expressions.equal("region", region)).commit();
  }
}
