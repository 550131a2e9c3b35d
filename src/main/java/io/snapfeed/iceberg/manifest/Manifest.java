package io.snapfeed.iceberg.manifest;

import org.jspecify.annotations.Nullable;

/**
 * An entry of a manifest list.
 *
 * @param length as claimed; 0 if unknown
 * @param specId null for an inline manifest, whose header then says
 * @param sequenceNumber what its entries inherit
 * @param claimedLiveFiles may be false, so it only helps to recognise a file that was cut off
 */
public record Manifest(
    String path,
    long length,
    @Nullable Integer specId,
    long sequenceNumber,
    @Nullable Long addedSnapshotId,
    @Nullable Long firstRowId,
    long claimedLiveFiles,
    boolean holdsDeletes) {

  /**
   * Two entries with the same identity stand for the same files. One path may be listed again under
   * a later number.
   */
  public record Identity(String path, long sequenceNumber) {}

  public Identity identity() {
    return new Identity(path, sequenceNumber);
  }
}
