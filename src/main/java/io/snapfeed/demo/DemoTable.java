package io.snapfeed.demo;

import io.snapfeed.demo.DemoFiles.LiveRow;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;

/** Changes a table's rows in the ways that engines do. The caller commits each change. */
record DemoTable(DemoFiles files) {

  /** Commits as a job would, with its name and user in the summary. */
  static void commit(SnapshotUpdate<?> update, String job, String user) {
    update.set("engine-name", "snapfeed-demo");
    update.set("app-name", job);
    update.set("app-id", job + "-" + System.currentTimeMillis());
    update.set("user", user);
    update.commit();
  }

  static long id(Record row) {
    return (Long) row.getField(DemoFiles.ID);
  }

  Table table() {
    return files.table();
  }

  /** The rows of a partition on main, by id. */
  List<LiveRow> rows(String partition) {
    return tasks(partition).stream()
        .flatMap(task -> files.liveRows(task).stream())
        .sorted(Comparator.comparingLong(live -> id(live.row())))
        .toList();
  }

  /** Writes each file anew whose rows the change alters. */
  OverwriteFiles copyOnWrite(UnaryOperator<List<Record>> change) {
    OverwriteFiles overwrite = table().newOverwrite();
    for (FileScanTask task : files.tasks()) {
      List<Record> before = files.liveRows(task).stream().map(LiveRow::row).toList();
      List<Record> after = change.apply(before);
      if (before.isEmpty() || !after.equals(before)) {
        overwrite.deleteFile(task.file());
        if (!after.isEmpty()) {
          overwrite.addFile(files.write(after));
        }
      }
    }
    return overwrite;
  }

  /** Hides the old row where it is, and writes the new one to a file of its own. */
  RowDelta mergeOnRead(LiveRow old, Record updated) {
    return table()
        .newRowDelta()
        .addDeletes(files.positionDelete(old))
        .addRows(files.write(List.of(updated)));
  }

  /** Rewrites a partition's files as one, with the same rows; empty if that gains nothing. */
  Optional<RewriteFiles> compact(String partition) {
    List<FileScanTask> tasks = tasks(partition);
    List<Record> rows = rows(partition).stream().map(LiveRow::row).toList();
    if (rows.isEmpty() || (tasks.size() == 1 && tasks.get(0).deletes().isEmpty())) {
      return Optional.empty();
    }
    RewriteFiles rewrite =
        table().newRewrite().validateFromSnapshot(table().currentSnapshot().snapshotId());
    for (FileScanTask task : tasks) {
      rewrite.deleteFile(task.file());
      task.deletes().forEach(rewrite::deleteFile);
    }
    return Optional.of(rewrite.addFile(files.write(rows)));
  }

  private List<FileScanTask> tasks(String partition) {
    return files.tasks().stream()
        .filter(task -> partition.equals(task.file().partition().get(0, String.class)))
        .toList();
  }
}
