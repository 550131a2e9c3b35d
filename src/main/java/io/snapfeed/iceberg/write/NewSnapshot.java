package io.snapfeed.iceberg.write;

/**
 * The only snapshot of a new table.
 *
 * @param sequenceNumber no lower than that of any of its files
 */
public record NewSnapshot(long snapshotId, long sequenceNumber) {}
