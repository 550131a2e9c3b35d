package io.snapfeed.demo;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.DataWriter;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFile;

/**
 * Writes real rows to a table whose first column is a long {@code id} and whose second is the
 * string that it is partitioned by. The files are Avro, since writing Parquet would need Hadoop.
 */
final class DemoTable {
  private final Table table;
  private final Random random;
  private long nextId = System.currentTimeMillis() * 1000;

  DemoTable(Table table, Random random) {
    this.table = table;
    this.random = random;
  }

  Table table() {
    return table;
  }

  /** Commits as a job would, with its name and user in the summary. */
  static void commit(SnapshotUpdate<?> update, String job, String user) {
    update.set("engine-name", "snapfeed-demo");
    update.set("app-name", job);
    update.set("app-id", job + "-" + System.currentTimeMillis());
    update.set("user", user);
    update.commit();
  }

  DataFile newRows(String partition) {
    List<Record> rows = new ArrayList<>();
    for (int left = 20 + random.nextInt(200); left > 0; left--) {
      Record row = GenericRecord.create(table.schema());
      row.set(0, nextId++);
      row.set(1, partition);
      row.set(2, (long) random.nextInt(20_000));
      rows.add(row);
    }
    return write(rows);
  }

  /** An equality delete of one of the partition's rows; empty if it has none. */
  Optional<DeleteFile> deleteOneRow(String partition) {
    return tasks(partition).stream()
        .findFirst()
        .map(
            task -> {
              List<Record> rows = read(task.file().location());
              Record row = rows.get(random.nextInt(rows.size()));
              try {
                EqualityDeleteWriter<Record> writer =
                    Avro.writeDeletes(newFile(partition, "-deletes"))
                        .forTable(table)
                        .createWriterFunc(DataWriter::create)
                        .withPartition(task.file().partition())
                        .equalityFieldIds(table.schema().columns().get(0).fieldId())
                        .buildEqualityWriter();
                try (writer) {
                  writer.write(row);
                }
                return writer.toDeleteFile();
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
  }

  /** Rewrites a partition's files as one, without deleted rows; empty if that gains nothing. */
  Optional<RewriteFiles> compact(String partition) {
    List<FileScanTask> tasks = tasks(partition);
    if (tasks.size() < 2) {
      return Optional.empty();
    }
    RewriteFiles rewrite =
        table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
    List<Record> rows = new ArrayList<>();
    for (FileScanTask task : tasks) {
      Set<Object> deleted =
          task.deletes().stream()
              .flatMap(deletes -> read(deletes.location()).stream())
              .map(row -> row.get(0))
              .collect(Collectors.toSet());
      read(task.file().location()).stream()
          .filter(row -> !deleted.contains(row.get(0)))
          .forEach(rows::add);
      rewrite.deleteFile(task.file());
      task.deletes().forEach(rewrite::deleteFile);
    }
    return Optional.of(rewrite.addFile(write(rows)));
  }

  private List<FileScanTask> tasks(String partition) {
    try (CloseableIterable<FileScanTask> all = table.newScan().planFiles()) {
      List<FileScanTask> tasks = new ArrayList<>();
      all.forEach(tasks::add);
      tasks.removeIf(task -> !partition.equals(task.file().partition().get(0, String.class)));
      return tasks;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private DataFile write(List<Record> rows) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(rows.get(0));
    try {
      var writer =
          Avro.writeData(newFile(key.get(0, String.class), ""))
              .forTable(table)
              .createWriterFunc(DataWriter::create)
              .withPartition(key)
              .<Record>build();
      try (writer) {
        rows.forEach(writer::write);
      }
      return writer.toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Record> read(String location) {
    try (CloseableIterable<Record> file =
        Avro.read(table.io().newInputFile(location))
            .project(table.schema())
            .createResolvingReader(PlannedDataReader::create)
            .build()) {
      List<Record> rows = new ArrayList<>();
      file.forEach(rows::add);
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private OutputFile newFile(String partition, String suffix) {
    String folder = table.spec().fields().get(0).name() + "=" + partition;
    return table
        .io()
        .newOutputFile(
            table.location()
                + "/data/"
                + folder
                + "/"
                + UUID.randomUUID().toString().substring(0, 13)
                + suffix
                + ".avro");
  }
}
