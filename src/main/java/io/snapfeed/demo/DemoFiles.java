package io.snapfeed.demo;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;

/**
 * Writes and reads the files of a table that has a column {@code id}, and is partitioned by one
 * string column. It writes Parquet, and also reads the Avro of a lake that release 0.1.0 began.
 */
record DemoFiles(Table table) {
  static final String ID = "id";

  private static final Schema POSITIONS =
      new Schema(MetadataColumns.DELETE_FILE_PATH, MetadataColumns.DELETE_FILE_POS);

  /** A row that no delete file hides, and where it is stored. */
  record LiveRow(DataFile file, long position, Record row) {}

  /** The data files of main, each with its delete files. */
  List<FileScanTask> tasks() {
    return all(table.newScan().planFiles());
  }

  List<LiveRow> liveRows(FileScanTask task) {
    Set<Object> deletedIds = new HashSet<>();
    Set<Object> deletedPositions = new HashSet<>();
    for (DeleteFile deletes : task.deletes()) {
      if (deletes.content() == FileContent.EQUALITY_DELETES) {
        read(deletes, table.schema().select(ID)).forEach(key -> deletedIds.add(key.get(0)));
      } else {
        read(deletes, POSITIONS).stream()
            .filter(place -> task.file().location().equals(place.get(0)))
            .forEach(place -> deletedPositions.add(place.get(1)));
      }
    }
    List<LiveRow> live = new ArrayList<>();
    long position = 0;
    for (Record row : read(task.file(), table.schema())) {
      if (!deletedIds.contains(row.getField(ID)) && !deletedPositions.contains(position)) {
        live.add(new LiveRow(task.file(), position, row));
      }
      position++;
    }
    return live;
  }

  /** Takes at least one row, all of one partition. */
  DataFile write(List<Record> rows) {
    PartitionKey partition = partitionOf(rows.get(0));
    try {
      var writer =
          Parquet.writeData(newFile(partition, ""))
              .forTable(table)
              .createWriterFunc(GenericParquetWriter::create)
              .withPartition(partition)
              .<Record>build();
      return written(writer, () -> rows.forEach(writer::write)).toDataFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Hides the row by its id, as Flink does. */
  DeleteFile equalityDelete(Record row) {
    PartitionKey partition = partitionOf(row);
    Schema key = table.schema().select(ID);
    try {
      var writer =
          Parquet.writeDeletes(newFile(partition, "-deletes"))
              .forTable(table)
              .rowSchema(key)
              .createWriterFunc(GenericParquetWriter::create)
              .withPartition(partition)
              .equalityFieldIds(key.findField(ID).fieldId())
              .<Record>buildEqualityWriter();
      Record id = GenericRecord.create(key).copy(ID, row.getField(ID));
      return written(writer, () -> writer.write(id)).toDeleteFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Hides the row by its position, as Spark and Trino do in format v2. */
  DeleteFile positionDelete(LiveRow live) {
    PartitionKey partition = partitionOf(live.row());
    try {
      var writer =
          Parquet.writeDeletes(newFile(partition, "-deletes"))
              .withSpec(table.spec())
              .withPartition(partition)
              .<Record>buildPositionWriter();
      PositionDelete<Record> place =
          PositionDelete.<Record>create().set(live.file().location(), live.position());
      return written(writer, () -> writer.write(place)).toDeleteFile();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<Record> read(ContentFile<?> file, Schema schema) {
    InputFile input = table.io().newInputFile(file.location());
    return all(
        file.format() == FileFormat.AVRO
            ? Avro.read(input)
                .project(schema)
                .createResolvingReader(PlannedDataReader::create)
                .<Record>build()
            : Parquet.read(input)
                .project(schema)
                .createReaderFunc(stored -> GenericParquetReaders.buildReader(schema, stored))
                .<Record>build());
  }

  private PartitionKey partitionOf(Record row) {
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(row);
    return key;
  }

  private OutputFile newFile(PartitionKey partition, String suffix) {
    String name = UUID.randomUUID().toString().substring(0, 13) + suffix;
    return table
        .io()
        .newOutputFile(
            "%s/data/%s/%s.parquet".formatted(table.location(), partition.toPath(), name));
  }

  private static <T extends Closeable> T written(T writer, Runnable write) throws IOException {
    try (writer) {
      write.run();
    }
    return writer;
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
