package io.snapfeed.testing.rows;

import io.snapfeed.testing.Lake;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.GenericFileWriterFactory;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.DeleteWriteResult;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** A table in which tests commit real data and delete files, with Iceberg's own writers. */
public final class RowTable {
  /** Keyed by id. */
  public static final Schema ORDERS =
      new Schema(
          List.of(
              Types.NestedField.required(1, "id", Types.LongType.get()),
              Types.NestedField.optional(2, "region", Types.StringType.get()),
              Types.NestedField.optional(3, "note", Types.StringType.get())),
          Set.of(1));

  private final Table table;
  private FileFormat format = FileFormat.PARQUET;

  /** A visible row, and where it is stored. */
  public record Stored(String path, long position, Record row) {}

  public RowTable(Table table) {
    this.table = table;
  }

  /** An unpartitioned table of {@link #ORDERS}, named as {@code db.orders}. */
  public static RowTable create(Lake lake, String name, int formatVersion) {
    return create(lake, name, formatVersion, ORDERS, PartitionSpec.unpartitioned());
  }

  public static RowTable create(
      Lake lake, String name, int formatVersion, Schema schema, PartitionSpec spec) {
    return new RowTable(
        lake.catalog()
            .createTable(
                TableIdentifier.parse(name),
                schema,
                spec,
                Map.of("format-version", "" + formatVersion)));
  }

  public Table table() {
    return table;
  }

  /** Sets the format of the files that are written from now on. */
  public RowTable writing(FileFormat next) {
    format = next;
    return this;
  }

  /** A row of the current schema. Values that are left out are null. */
  public Record row(Object... values) {
    Record row = GenericRecord.create(table.schema());
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }

  public RowTable append(Record... rows) {
    return append(List.of(rows));
  }

  public RowTable append(Iterable<Record> rows) {
    AppendFiles append = table.newAppend();
    write(rows).forEach(append::appendFile);
    append.commit();
    return this;
  }

  /** One new file for each partition, not yet committed. The rows are not held in memory. */
  public List<DataFile> write(Iterable<Record> rows) {
    var writers = new GenericFileWriterFactory.Builder(table).dataFileFormat(format).build();
    Map<PartitionKey, DataWriter<Record>> open = new LinkedHashMap<>();
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    InternalRecordWrapper wrapper = new InternalRecordWrapper(table.schema().asStruct());
    for (Record row : rows) {
      key.partition(wrapper.wrap(row));
      if (!open.containsKey(key)) {
        PartitionKey own = key.copy();
        open.put(
            own,
            writers.newDataWriter(
                newFile(), table.spec(), table.spec().isPartitioned() ? own : null));
      }
      open.get(key).write(row);
    }
    return open.values().stream().map(writer -> closed(writer).toDataFile()).toList();
  }

  /**
   * Copy-on-write: rewrites each file in which a row changes. The change returns null to delete.
   */
  public RowTable rewrite(UnaryOperator<Record> change) {
    OverwriteFiles overwrite = table.newOverwrite();
    Map<String, List<Stored>> byFile =
        stored().stream().collect(Collectors.groupingBy(Stored::path));
    for (FileScanTask task : tasks()) {
      List<Record> before =
          byFile.getOrDefault(task.file().location(), List.of()).stream().map(Stored::row).toList();
      List<Record> after =
          before.stream().map(row -> change.apply(row.copy())).filter(Objects::nonNull).toList();
      if (!after.equals(before)) {
        overwrite.deleteFile(task.file());
        write(after).forEach(overwrite::addFile);
      }
    }
    overwrite.commit();
    return this;
  }

  /** Merge-on-read: hides rows by position, with deletion vectors in format v3, and adds others. */
  public RowTable deleteByPosition(Predicate<Record> hidden, Record... added) {
    Map<String, List<Long>> positions = new HashMap<>();
    stored().stream()
        .filter(one -> hidden.test(one.row()))
        .forEach(
            one ->
                positions
                    .computeIfAbsent(one.path(), path -> new ArrayList<>())
                    .add(one.position()));
    return deletePositions(positions, added);
  }

  /** The same for sorted positions, by the path of their data file. */
  public RowTable deletePositions(Map<String, List<Long>> positions, Record... added) {
    RowDelta delta = table.newRowDelta();
    if (table.currentSnapshot() != null) {
      delta.validateFromSnapshot(table.currentSnapshot().snapshotId());
    }
    List<FileScanTask> touched =
        tasks().stream().filter(task -> positions.containsKey(task.file().location())).toList();
    if (Lake.formatVersion(table) >= 3) {
      addVectors(touched, positions, delta);
    } else {
      touched.forEach(
          task -> delta.addDeletes(positionFile(task, positions.get(task.file().location()))));
    }
    write(List.of(added)).forEach(delta::addRows);
    delta.commit();
    return this;
  }

  /** As Flink does: hides older rows that equal these in the columns, each within its partition. */
  public RowTable deleteByEquality(List<String> columns, List<Record> like, List<Record> added) {
    Schema keys = table.schema().select(columns);
    var writers =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(format)
            .equalityFieldIds(
                columns.stream()
                    .mapToInt(name -> table.schema().findField(name).fieldId())
                    .toArray())
            .equalityDeleteRowSchema(keys)
            .build();
    RowDelta delta = table.newRowDelta();
    like.stream()
        .collect(Collectors.groupingBy(this::partitionOf, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (partition, rows) -> {
              var writer =
                  writers.newEqualityDeleteWriter(
                      newFile(), table.spec(), table.spec().isPartitioned() ? partition : null);
              for (Record row : rows) {
                Record key = GenericRecord.create(keys);
                columns.forEach(name -> key.setField(name, row.getField(name)));
                writer.write(key);
              }
              delta.addDeletes(closed(writer).toDeleteFile());
            });
    write(added).forEach(delta::addRows);
    delta.commit();
    return this;
  }

  /** Replaces every file by new ones that hold what the change makes of the visible rows. */
  public RowTable compact(UnaryOperator<List<Record>> change) {
    List<FileScanTask> tasks = tasks();
    if (!tasks.isEmpty()) {
      RewriteFiles rewrite =
          table.newRewrite().validateFromSnapshot(table.currentSnapshot().snapshotId());
      tasks.forEach(task -> rewrite.deleteFile(task.file()));
      tasks.forEach(task -> task.deletes().forEach(rewrite::deleteFile));
      write(change.apply(new ArrayList<>(scan()))).forEach(rewrite::addFile);
      rewrite.commit();
    }
    return this;
  }

  /** Takes main back to its parent. */
  public RowTable rollBack() {
    table.manageSnapshots().rollbackTo(table.currentSnapshot().parentId()).commit();
    return this;
  }

  /** Removes all snapshots that no ref stands at, with the files that only they have. */
  public RowTable expire() {
    // Iceberg 1.12 deletes a Puffin file with its first expired vector, although others in it may
    // be live.
    Set<String> live =
        tasks().stream()
            .flatMap(task -> task.deletes().stream())
            .map(DeleteFile::location)
            .collect(Collectors.toSet());
    table
        .expireSnapshots()
        .expireOlderThan(Long.MAX_VALUE)
        .retainLast(1)
        .deleteWith(
            path -> {
              if (!live.contains(path)) {
                table.io().deleteFile(path);
              }
            })
        .commit();
    return this;
  }

  /** What {@code SELECT *} gives, by Iceberg's library. */
  public List<Record> scan() {
    return stored().stream().map(Stored::row).toList();
  }

  public List<Stored> stored() {
    Schema schema = table.schema();
    int width = schema.columns().size();
    Schema located =
        TypeUtil.join(schema, new Schema(MetadataColumns.FILE_PATH, MetadataColumns.ROW_POSITION));
    List<Stored> rows = new ArrayList<>();
    for (Record read : all(IcebergGenerics.read(table).project(located).build())) {
      Record row = GenericRecord.create(schema);
      IntStream.range(0, width).forEach(i -> row.set(i, read.get(i)));
      rows.add(new Stored(read.get(width, String.class), read.get(width + 1, Long.class), row));
    }
    return rows;
  }

  public List<FileScanTask> tasks() {
    return all(table.newScan().planFiles());
  }

  private DeleteFile positionFile(FileScanTask task, List<Long> positions) {
    var writer =
        new GenericFileWriterFactory.Builder(table)
            .deleteFileFormat(format)
            .build()
            .newPositionDeleteWriter(
                newFile(), task.spec(), task.spec().isPartitioned() ? task.partition() : null);
    positions.forEach(
        position ->
            writer.write(PositionDelete.<Record>create().set(task.file().location(), position)));
    return closed(writer).toDeleteFile();
  }

  /** A vector takes over the positions that were hidden before. */
  private void addVectors(
      List<FileScanTask> tasks, Map<String, List<Long>> positions, RowDelta delta) {
    BaseDeleteLoader loader = new BaseDeleteLoader(file -> table.io().newInputFile(file));
    Map<String, List<DeleteFile>> earlier = new HashMap<>();
    for (FileScanTask task : tasks) {
      earlier.put(
          task.file().location(),
          task.deletes().stream()
              .filter(file -> file.content() == FileContent.POSITION_DELETES)
              .toList());
    }
    BaseDVFileWriter writer =
        new BaseDVFileWriter(
            OutputFileFactory.builderFor(table, 0, 0).format(FileFormat.PUFFIN).build(),
            path ->
                earlier.get(path).isEmpty()
                    ? null
                    : loader.loadPositionDeletes(earlier.get(path), path));
    for (FileScanTask task : tasks) {
      String path = task.file().location();
      positions
          .get(path)
          .forEach(position -> writer.delete(path, position, task.spec(), task.partition()));
    }
    DeleteWriteResult result = closed(writer).result();
    result.deleteFiles().forEach(delta::addDeletes);
    result.rewrittenDeleteFiles().forEach(delta::removeDeletes);
  }

  private PartitionKey partitionOf(Record row) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
    return key;
  }

  private EncryptedOutputFile newFile() {
    return OutputFileFactory.builderFor(table, 0, 0).format(format).build().newOutputFile();
  }

  private static <T extends Closeable> T closed(T writer) {
    try (writer) {
      return writer;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static <T> List<T> all(CloseableIterable<T> items) {
    try (items) {
      List<T> list = new ArrayList<>();
      items.forEach(list::add);
      return list;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
