package io.snapfeed.event;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A data or delete file, with inherited sequence numbers and row ids filled in.
 *
 * @param format such as {@code parquet}, in lower case
 * @param partition field name to value, in the spec's order
 * @param recordCount as written; negative if the writer did not know it
 * @param fileSequenceNumber null where an old writer did not record it
 * @param previousDataSequenceNumber only in {@code updated}: tells copies of one file apart
 * @param statistics null unless the operator opted in
 */
public record ContentFile(
    String path,
    Content content,
    String format,
    int specId,
    Map<String, @Nullable String> partition,
    long recordCount,
    long sizeBytes,
    long dataSequenceNumber,
    @Nullable Long fileSequenceNumber,
    @Nullable Long firstRowId,
    @Nullable List<Integer> equalityIds,
    @Nullable String referencedDataFile,
    @Nullable Long contentOffset,
    @Nullable Long contentSizeBytes,
    @Nullable Long previousDataSequenceNumber,
    @Nullable List<ColumnStatistics> statistics) {

  public FileId id() {
    return new FileId(path, contentOffset);
  }

  /** False for a file that was imported without being read, as Avro files are. */
  public boolean hasRecordCount() {
    return recordCount >= 0;
  }

  /** The bytes that belong to this entry: a deletion vector owns only its blob, not the file. */
  public long ownBytes() {
    return contentOffset != null && contentSizeBytes != null ? contentSizeBytes : sizeBytes;
  }

  public ContentFile withFirstRowId(@Nullable Long rowId) {
    return with(path, partition, rowId, referencedDataFile, previousDataSequenceNumber);
  }

  public ContentFile withPreviousDataSequenceNumber(@Nullable Long previous) {
    return with(path, partition, firstRowId, referencedDataFile, previous);
  }

  public ContentFile withPartition(Map<String, @Nullable String> values) {
    return with(path, values, firstRowId, referencedDataFile, previousDataSequenceNumber);
  }

  /** The same file in another place. */
  public ContentFile withPath(String location) {
    return with(location, partition, firstRowId, referencedDataFile, previousDataSequenceNumber);
  }

  public ContentFile withReferencedDataFile(String dataFile) {
    return with(path, partition, firstRowId, dataFile, previousDataSequenceNumber);
  }

  private ContentFile with(
      String location,
      Map<String, @Nullable String> values,
      @Nullable Long rowId,
      @Nullable String dataFile,
      @Nullable Long previous) {
    return new ContentFile(
        location,
        content,
        format,
        specId,
        values,
        recordCount,
        sizeBytes,
        dataSequenceNumber,
        fileSequenceNumber,
        rowId,
        equalityIds,
        dataFile,
        contentOffset,
        contentSizeBytes,
        previous,
        statistics);
  }
}
