package io.snapfeed.history;

import org.jspecify.annotations.Nullable;

/**
 * The metadata version of a table's last event.
 *
 * @param finished whether that event ended the version
 * @param highestSequenceNumber of the snapshots that the log has told of; null if unknown
 */
public record VersionPosition(
    @Nullable String uuid,
    String metadataLocation,
    boolean finished,
    long changedAtMs,
    @Nullable Long highestSequenceNumber) {
  static final VersionPosition NOWHERE = new VersionPosition(null, "", true, 0, null);
}
