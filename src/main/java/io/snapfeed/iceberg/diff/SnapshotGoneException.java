package io.snapfeed.iceberg.diff;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.iceberg.storage.FileGoneException;

/** A manifest list or manifest of a snapshot does not exist. */
public final class SnapshotGoneException extends ActionRequiredException {
  private final transient SnapshotPointer snapshot;

  SnapshotGoneException(SnapshotPointer snapshot, FileGoneException cause) {
    super(
        String.format(
            "Snapshot %s needs %s, which does not exist. Restore the file, or roll the table back"
                + " and expire the snapshot.",
            snapshot.snapshotId(), cause.location()),
        cause);
    this.snapshot = snapshot;
  }

  public SnapshotPointer snapshot() {
    return snapshot;
  }
}
