package io.snapfeed.iceberg.data;

import io.snapfeed.error.ActionRequiredException;

/**
 * The memory for reading one file.
 *
 * @param bufferBytes for bytes that are fetched ahead, shared by the file's columns
 * @param largestPiece the largest Parquet page or ORC stripe, which is read at once or not at all
 */
public record ReadLimits(int bufferBytes, long largestPiece) {
  public ReadLimits dividedBy(int readers) {
    return new ReadLimits(bufferBytes / readers, largestPiece);
  }

  void requireFits(String location, String piece, long bytes) {
    if (bytes > largestPiece) {
      throw new ActionRequiredException(
          ("Cannot read %s: it has a %s of %d MiB, and this heap allows %d MiB. Raise -Xmx in"
                  + " JAVA_OPTS, or name its largest column in rows.columns.exclude.")
              .formatted(location, piece, bytes >> 20, largestPiece >> 20));
    }
  }
}
