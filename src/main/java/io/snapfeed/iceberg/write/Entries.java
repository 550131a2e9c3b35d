package io.snapfeed.iceberg.write;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DeleteIndex;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;

/** The files of one partition spec, as Iceberg's manifest writers take them. For one thread. */
final class Entries {
  private final PartitionSpec spec;
  private final Set<Integer> columnsWithoutBounds;
  private final int recordCountPosition;

  /** A new builder for each file would translate the partition's type to Avro each time. */
  private final DataFiles.Builder data;

  Entries(PartitionSpec spec, Set<Integer> columnsWithoutBounds) {
    this.columnsWithoutBounds = columnsWithoutBounds;
    this.spec = spec;
    this.data = DataFiles.builder(spec);
    this.recordCountPosition =
        DataFile.getType(spec.partitionType()).fields().indexOf(DataFile.RECORD_COUNT);
  }

  PartitionSpec spec() {
    return spec;
  }

  DataFile data(ContentFile file) {
    data.withPath(file.path())
        .withFormat(file.format())
        .withFileSizeInBytes(file.sizeBytes())
        .withMetrics(LoggedValues.metrics(file, spec.schema(), columnsWithoutBounds))
        .withFirstRowId(file.firstRowId());
    if (spec.isPartitioned()) {
      data.withPartition(LoggedValues.partition(spec, file));
    }
    return withCountOf(file, data.build());
  }

  DeleteFile deletes(ContentFile file) {
    FileMetadata.Builder deletes =
        FileMetadata.deleteFileBuilder(spec)
            .withPath(file.path())
            .withFormat(file.format())
            .withFileSizeInBytes(file.sizeBytes())
            .withMetrics(metricsOfDeletes(file))
            .withReferencedDataFile(file.referencedDataFile());
    if (spec.isPartitioned()) {
      deletes.withPartition(LoggedValues.partition(spec, file));
    }
    if (file.content() == Content.EQUALITY_DELETES) {
      deletes.ofEqualityDeletes(
          requireNonNull(file.equalityIds()).stream().mapToInt(id -> id).toArray());
    } else {
      deletes.ofPositionDeletes();
    }
    if (DeleteIndex.isVector(file)) {
      deletes
          .withContentOffset(requireNonNull(file.contentOffset()))
          .withContentSizeInBytes(file.ownBytes());
    }
    return withCountOf(file, deletes.build());
  }

  /** Many readers know a position delete file's only data file by the bounds of its paths. */
  private Metrics metricsOfDeletes(ContentFile file) {
    if (file.referencedDataFile() == null || DeleteIndex.isVector(file)) {
      return LoggedValues.metrics(file, spec.schema(), columnsWithoutBounds);
    }
    Map<Integer, ByteBuffer> bound =
        Map.of(
            MetadataColumns.DELETE_FILE_PATH.fieldId(),
            Conversions.toByteBuffer(Types.StringType.get(), file.referencedDataFile()));
    return new Metrics(Math.max(0, file.recordCount()), null, null, null, null, bound, bound);
  }

  /** The builders refuse an unknown count, and readers would skip a file that claims no rows. */
  private <F> F withCountOf(ContentFile file, F entry) {
    if (!file.hasRecordCount()) {
      ((StructLike) entry).set(recordCountPosition, file.recordCount());
    }
    return entry;
  }
}
