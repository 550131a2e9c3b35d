package io.snapfeed.release;

import io.snapfeed.testing.Lake;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;

/** Commits to one table, and remembers what a feed must report. */
final class TableWriter {
  private final Table table;
  private final List<String> versions = new ArrayList<>();
  private final List<String> snapshots = new ArrayList<>();
  private int round;

  TableWriter(Table table) {
    this.table = table;
    noteVersion();
  }

  /** The name in the feed. */
  String name() {
    return table.name();
  }

  /** The location of every metadata version, oldest first. */
  List<String> versions() {
    return versions;
  }

  /** The id of every snapshot, oldest first. */
  List<String> snapshots() {
    return snapshots;
  }

  List<String> liveFiles() {
    return Lake.listing(table, table.currentSnapshot().snapshotId()).stream()
        .map(file -> file.location())
        .toList();
  }

  /** Appends, deletes, a tag, a branch, a rollback, a schema change and an expiry. */
  void commitOneOfEach() {
    round++;
    List<DataFile> files = Lake.append(table, "eu", "us");
    long first = noteSnapshot("main");
    table
        .newRowDelta()
        .validateFromSnapshot(first)
        .addDeletes(Lake.deletesOf(table, files.get(0)))
        .commit();
    long kept = noteSnapshot("main");
    table
        .manageSnapshots()
        .createTag("tag-" + round, kept)
        .createBranch("branch-" + round, kept)
        .commit();
    noteVersion();
    table.newAppend().appendFile(Lake.dataFile(table, "eu")).toBranch("branch-" + round).commit();
    noteSnapshot("branch-" + round);
    table.newDelete().deleteFile(files.get(1)).commit();
    noteSnapshot("main");
    table.manageSnapshots().rollbackTo(kept).commit();
    noteVersion();
    table.updateSchema().addColumn("column_" + round, Types.LongType.get()).commit();
    noteVersion();
    table.expireSnapshots().expireSnapshotId(first).cleanExpiredFiles(false).commit();
    noteVersion();
  }

  void append(int files) {
    AppendFiles append = table.newFastAppend();
    for (int i = 0; i < files; i++) {
      append.appendFile(Lake.dataFile(table, "eu"));
    }
    append.commit();
    noteSnapshot("main");
  }

  private long noteSnapshot(String branch) {
    noteVersion();
    long id = table.snapshot(branch).snapshotId();
    snapshots.add(Long.toString(id));
    return id;
  }

  private void noteVersion() {
    versions.add(Lake.metadataLocation(table));
  }
}
