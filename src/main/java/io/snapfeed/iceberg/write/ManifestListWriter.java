package io.snapfeed.iceberg.write;

import io.snapfeed.iceberg.write.ManifestSeries.Written;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Writes a manifest list. Iceberg's own writer is not public, and would hand out new row ids. */
final class ManifestListWriter {
  private record Column(Types.NestedField field, Function<Written, @Nullable Object> value) {}

  private ManifestListWriter() {}

  /** Returns the file's location. */
  static String write(
      OutputFile file, int formatVersion, long snapshotId, long sequenceNumber, List<Written> all)
      throws IOException {
    List<Column> columns = columns(formatVersion, sequenceNumber);
    Schema schema = new Schema(columns.stream().map(Column::field).toList());
    try (FileAppender<StructLike> list =
        InternalData.write(FileFormat.AVRO, file)
            .schema(schema)
            .named("manifest_file")
            .meta(
                Map.of(
                    "snapshot-id", Long.toString(snapshotId),
                    "sequence-number", Long.toString(sequenceNumber),
                    "format-version", Integer.toString(formatVersion)))
            .build()) {
      for (Written manifest : all) {
        StructLike row = GenericRecord.create(schema);
        for (int i = 0; i < columns.size(); i++) {
          row.set(i, columns.get(i).value.apply(manifest));
        }
        list.add(row);
      }
    }
    return file.location();
  }

  private static List<Column> columns(int formatVersion, long sequenceNumber) {
    List<Column> columns = new ArrayList<>();
    columns.add(required(ManifestFile.PATH, ManifestFile::path));
    columns.add(required(ManifestFile.LENGTH, ManifestFile::length));
    columns.add(required(ManifestFile.SPEC_ID, ManifestFile::partitionSpecId));
    if (formatVersion >= 2) {
      columns.add(required(ManifestFile.MANIFEST_CONTENT, manifest -> manifest.content().id()));
      columns.add(required(ManifestFile.SEQUENCE_NUMBER, manifest -> sequenceNumber));
      columns.add(required(ManifestFile.MIN_SEQUENCE_NUMBER, ManifestFile::minSequenceNumber));
    }
    columns.add(required(ManifestFile.SNAPSHOT_ID, ManifestFile::snapshotId));
    columns.add(required(ManifestFile.ADDED_FILES_COUNT, ManifestFile::addedFilesCount));
    columns.add(required(ManifestFile.EXISTING_FILES_COUNT, ManifestFile::existingFilesCount));
    columns.add(required(ManifestFile.DELETED_FILES_COUNT, ManifestFile::deletedFilesCount));
    columns.add(required(ManifestFile.ADDED_ROWS_COUNT, ManifestFile::addedRowsCount));
    columns.add(required(ManifestFile.EXISTING_ROWS_COUNT, ManifestFile::existingRowsCount));
    columns.add(required(ManifestFile.DELETED_ROWS_COUNT, ManifestFile::deletedRowsCount));
    columns.add(new Column(ManifestFile.PARTITION_SUMMARIES, one -> one.manifest().partitions()));
    columns.add(new Column(ManifestFile.KEY_METADATA, one -> null));
    if (formatVersion >= 3) {
      columns.add(new Column(ManifestFile.FIRST_ROW_ID, Written::firstRowId));
    }
    return columns;
  }

  private static Column required(Types.NestedField field, Function<ManifestFile, Object> value) {
    return new Column(field.asRequired(), one -> value.apply(one.manifest()));
  }
}
