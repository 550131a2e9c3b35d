package io.snapfeed.iceberg.write;

import static io.snapfeed.iceberg.storage.StorageWriter.writing;
import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.storage.StorageWriter;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.Deletes;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Comparators;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes position delete files and deletion vectors that take the place of others. Neither stores
 * its partition or sequence number, so the new entry keeps those of the old one. Safe for use by
 * many threads.
 */
public record PositionWriter(StorageWriter storage) {
  private static final PartitionSpec ANY_SPEC = PartitionSpec.unpartitioned();

  /**
   * What an entry is to hide from now on.
   *
   * @param byPath the positions by their data file's new path; not empty
   * @param isOfOneFile whether the entry is to name its data file, so that no other reads it
   */
  public record Positions(
      ContentFile entry, Map<String, RoaringBitmap> byPath, boolean isOfOneFile) {}

  /** Writes one Parquet file, which every engine that knows position deletes can read. */
  public ContentFile writeFile(String location, Positions positions) {
    SortedMap<String, RoaringBitmap> sorted = new TreeMap<>(Comparators.charSequences());
    sorted.putAll(positions.byPath());
    DeleteFile written = writing(location, () -> writeRows(location, sorted));
    return replacing(
        positions.entry(), written, positions.isOfOneFile() ? sorted.firstKey() : null);
  }

  /** Writes one Puffin file, with a vector for each data file. */
  public List<ContentFile> writeVectors(String location, List<Positions> vectors) {
    Map<String, ContentFile> entries = new LinkedHashMap<>();
    DVFileWriter writer =
        Deletes.writeDVs(
            EncryptedFiles.plainAsEncryptedOutput(storage.outputFile(location)), path -> null);
    for (Positions vector : vectors) {
      vector
          .byPath()
          .forEach(
              (path, positions) -> {
                entries.put(path, vector.entry());
                positions.forEach((int position) -> writer.delete(path, position, ANY_SPEC, null));
              });
    }
    return writing(
            location,
            () -> {
              writer.close();
              return writer.result().deleteFiles();
            })
        .stream()
        .map(
            written -> {
              String path = written.referencedDataFile();
              return replacing(requireNonNull(entries.get(path)), written, path);
            })
        .toList();
  }

  private DeleteFile writeRows(String location, SortedMap<String, RoaringBitmap> byPath)
      throws IOException {
    PositionDeleteWriter<Void> writer =
        Parquet.writeDeletes(storage.outputFile(location)).withSpec(ANY_SPEC).buildPositionWriter();
    PositionDelete<Void> row = PositionDelete.create();
    try (writer) {
      byPath.forEach(
          (path, positions) ->
              positions.forEach((int position) -> writer.write(row.set(path, position))));
    }
    return writer.toDeleteFile();
  }

  private static ContentFile replacing(
      ContentFile old, DeleteFile written, @Nullable String dataFile) {
    return new ContentFile(
        written.location(),
        old.content(),
        written.format().name().toLowerCase(Locale.ROOT),
        old.specId(),
        old.partition(),
        written.recordCount(),
        written.fileSizeInBytes(),
        old.dataSequenceNumber(),
        old.fileSequenceNumber(),
        null,
        null,
        dataFile,
        written.contentOffset(),
        written.contentSizeInBytes(),
        null,
        null);
  }
}
