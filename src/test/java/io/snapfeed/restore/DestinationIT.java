package io.snapfeed.restore;

import static io.snapfeed.restore.Restores.LATEST;
import static io.snapfeed.restore.Restores.copied;
import static io.snapfeed.restore.Restores.inPlace;
import static io.snapfeed.restore.Restores.rowsOf;
import static io.snapfeed.restore.WatchedLake.filesIn;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.Ref;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Where a restore writes, where it refuses to, and how it resumes. */
class DestinationIT {
  @RegisterExtension static final WatchedLake LAKE = new WatchedLake();

  private final RowTable rows = LAKE.orders(2);
  private final Path to = LAKE.newFolder();

  @BeforeEach
  void write() {
    rows.append(LongStream.range(0, 12).mapToObj(id -> rows.row(id, "r" + id % 6)).toList());
    rows.deleteByPosition(row -> row.get(0).equals(1L));
  }

  @Test
  void aCopyThatWasCutOffIsNoTableAndResumesEvenAtALaterPoint() throws IOException {
    interruptAt("Rewrote the deletes of");
    assertThat(filesIn(to)).noneMatch(file -> file.toString().endsWith(".json"));
    List<Path> copies =
        filesIn(to.resolve("data")).stream()
            .filter(file -> !file.getParent().endsWith("deletes"))
            .toList();
    FileTime earlier = FileTime.fromMillis(1_000_000);
    for (Path copy : copies) {
      Files.setLastModifiedTime(copy, earlier);
    }
    String gone = Locations.fileName(rows.tasks().get(0).file().location());
    Path cut =
        copies.stream().filter(copy -> !copy.toString().endsWith(gone)).findFirst().orElseThrow();
    Files.write(cut, Arrays.copyOf(Files.readAllBytes(cut), 10));
    rows.table().newDelete().deleteFile(rows.tasks().get(0).file()).commit();

    RestoredTable restored = LAKE.restores.restore(LAKE.history(rows), LATEST, to, copied());

    Table table = LAKE.restores.open(restored);
    assertThat(rowsOf(table)).isEqualTo(rowsOf(rows.table()));
    assertThat(copies)
        .filteredOn(copy -> copy.toFile().lastModified() == earlier.toMillis())
        .hasSize(4);
    Snapshot snapshot = table.currentSnapshot();
    assertThat(filesIn(to))
        .map(Path::toString)
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(
                    Lake.listing(table, snapshot.snapshotId()).stream()
                        .map(file -> file.location()),
                    snapshot.allManifests(table.io()).stream().map(ManifestFile::path),
                    Stream.of(
                        snapshot.manifestListLocation(),
                        restored.metadataLocation(),
                        to + "/metadata/version-hint.text"))
                .flatMap(paths -> paths)
                .toList());
  }

  @Test
  void aCopyOfAFileThatTheSourceHasLostSinceIsKeptAndUsed() throws IOException {
    interruptAt("Rewrote the deletes of");
    Map<Object, Long> expected = rowsOf(rows.table());
    TableHistory history = LAKE.history(rows);

    assertThatThrownBy(() -> LAKE.restores.restore(history, LATEST, to, inPlace()))
        .hasMessageContaining("resumes only with --copy-files");
    for (FileScanTask task : rows.tasks()) {
      Files.delete(Path.of(task.file().location()));
    }

    assertThat(LAKE.rowsOf(LAKE.restores.restore(history, LATEST, to, copied())))
        .isEqualTo(expected);
  }

  @Test
  void aFolderThatBecameATableDuringTheCheckIsLeftAlone() {
    TableHistory history = LAKE.history(rows);
    try (Restorer slow = LAKE.restores.restorer(copied(), RestoreProgress.NONE)) {
      Destination folder = slow.destination(to.toString());
      CheckedPoint point = slow.check(history, LATEST, Optional.of(folder));
      LAKE.restores.restore(history, LATEST, to, inPlace());
      List<Path> before = filesIn(to);

      assertThatThrownBy(() -> slow.write(point, folder, Optional.empty()))
          .hasMessageContaining("it holds a table");
      assertThat(filesIn(to)).isEqualTo(before);
    }
  }

  @Test
  void aMistypedRemoteFolderIsRefusedWithoutARequest() {
    for (String typed :
        List.of("s3://audit/q#1", "s3://audit/q?", "s3:/audit", "s3:audit", "s3://")) {
      assertThatThrownBy(() -> FolderRules.location("--to", typed))
          .hasMessageContaining("looks like s3://bucket/folder");
    }
  }

  @Test
  void anotherTablesUnfinishedRestoreIsLeftAlone() {
    interruptAt("Rewrote the deletes of");
    TableHistory other = LAKE.history(LAKE.orders(2));

    assertThatThrownBy(() -> LAKE.restores.restore(other, LATEST, to, copied()))
        .hasMessageContaining("an unfinished restore of another table");
  }

  @Test
  void noFolderThatIsInUseIsWrittenTo() throws IOException {
    TableHistory history = LAKE.history(rows);
    LAKE.restores.restore(history, LATEST, to, inPlace());
    Path source = Path.of(rows.table().location());
    Path link = Files.createSymbolicLink(LAKE.folder.resolve(LAKE.newName()), source);
    Path notes = Files.createDirectories(LAKE.newFolder());
    Files.writeString(notes.resolve("notes.txt"), "mine");
    List<Path> before = filesIn(LAKE.folder);

    Map.of(
            to,
            "it holds a table",
            source,
            "it holds a table",
            to.resolve("data/inner"),
            "inside the table at " + to,
            source.resolve("restored"),
            "inside the source's folder",
            link.resolve("restored"),
            "inside the source's folder",
            notes,
            "other files, such as notes.txt",
            notes.resolve("notes.txt"),
            "it is a file")
        .forEach(
            (folder, why) ->
                assertThatThrownBy(() -> LAKE.restores.restore(history, LATEST, folder, copied()))
                    .isInstanceOf(SnapfeedException.class)
                    .hasMessageContaining(why));
    assertThat(filesIn(LAKE.folder)).isEqualTo(before);
  }

  @Test
  void aTakenNameIsRefusedAndAFailedRegistrationIsFinishedByTheNextRun() {
    TableHistory history = LAKE.history(rows);
    String wanted = "audit." + LAKE.newName();
    RestoreProgress takesTheName =
        (activity, files, total) -> {
          if (activity.equals("Copied") && files == 1) {
            LAKE.lake.create(wanted, 2);
          }
        };

    assertThatThrownBy(() -> register(history, LATEST, rows.table().name(), RestoreProgress.NONE))
        .hasMessageContaining("never replaces");
    assertThat(to).doesNotExist();
    assertThatThrownBy(() -> register(history, LATEST, "lake." + wanted, takesTheName))
        .hasMessageContainingAll("already exists", "Run the command again");
    assertThat(LAKE.lake.catalog().loadTable(TableIdentifier.parse(wanted)).snapshots()).isEmpty();
    Point earlier = new Point.Sequence(Ref.MAIN, 2);
    assertThatThrownBy(() -> register(history, earlier, "lake.a.b.free", RestoreProgress.NONE))
        .hasMessageContaining("--snapshot " + rows.table().currentSnapshot().snapshotId());

    register(history, LATEST, "lake.a.b.free", RestoreProgress.NONE);

    assertThat(rowsOf(LAKE.lake.catalog().loadTable(TableIdentifier.parse("a.b.free"))))
        .isEqualTo(rowsOf(rows.table()));
  }

  @Test
  void noLoggedPathLeadsACopyOutOfTheFolder() throws IOException {
    DataFile file = rows.write(List.of(rows.row(99L, "odd"))).get(0);
    Files.move(Path.of(file.location()), LAKE.folder.resolve("a b%2F..#.parquet"));
    String climbing = rows.table().location() + "/data/../../../../a b%2F..#.parquet";
    rows.table()
        .newAppend()
        .appendFile(DataFiles.builder(rows.table().spec()).copy(file).withPath(climbing).build())
        .commit();
    TableHistory history = LAKE.history(rows);
    List<Path> before = filesIn(LAKE.folder);

    RestoredTable restored = LAKE.restores.restore(history, LATEST, to, copied());

    assertThat(LAKE.rowsOf(restored)).isEqualTo(rowsOf(rows.table()));
    assertThat(filesIn(LAKE.folder)).filteredOn(path -> !path.startsWith(to)).isEqualTo(before);
  }

  private void register(TableHistory history, Point point, String name, RestoreProgress progress) {
    try (Restorer restorer = LAKE.restores.restorer(copied(), progress)) {
      Restores.restore(restorer, history, point, to, Optional.of(LAKE.restores.entry(name)));
    }
  }

  private void interruptAt(String step) {
    RestoreProgress interrupt =
        (activity, files, total) -> {
          if (activity.equals(step)) {
            throw new CancellationException();
          }
        };
    try (Restorer restorer = LAKE.restores.restorer(copied(), interrupt)) {
      assertThatThrownBy(
              () -> Restores.restore(restorer, LAKE.history(rows), LATEST, to, Optional.empty()))
          .isInstanceOf(CancellationException.class);
    }
  }
}
