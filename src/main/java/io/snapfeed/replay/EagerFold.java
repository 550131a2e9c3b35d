package io.snapfeed.replay;

import io.snapfeed.event.Envelope;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.log.FileFold;
import io.snapfeed.replay.files.FilePacker;
import io.snapfeed.replay.files.Inventory;
import org.jspecify.annotations.Nullable;

/**
 * Folds a ref while the log is first searched for a point, in the hope that the point is on it. It
 * nearly always is, and then the log is read and decoded only once.
 */
final class EagerFold {
  private final Point point;
  private final Inventory inventory;
  private boolean folding;
  private @Nullable Long snapshotId;
  private long sequence;

  EagerFold(Point point, FilePacker packer) {
    this.point = point;
    this.inventory = new Inventory(packer);
  }

  void accept(FeedRecord record) {
    Envelope envelope = record.envelope();
    if (record.part().first()) {
      folding =
          FileFold.listsFiles(envelope)
              && FileFold.appliesTo(envelope, snapshotId)
              && leadsToPoint(record);
    }
    if (folding) {
      inventory.apply(record);
      boolean whole = record.part().last() && !record.part().aborted();
      snapshotId = whole ? envelope.snapshotId() : null;
      sequence = whole ? record.sequence() : 0;
    }
  }

  /** The last record of the event whose snapshot the inventory now holds; 0 if it holds none. */
  long sequence() {
    return sequence;
  }

  Inventory inventory() {
    return inventory;
  }

  private boolean leadsToPoint(FeedRecord first) {
    Envelope envelope = first.envelope();
    if (point instanceof Point.Snapshot snapshot) {
      Long wanted = snapshot.id();
      return wanted.equals(envelope.snapshotId())
          || (envelope.movesMain() && !wanted.equals(snapshotId));
    }
    return ((Point.OfRef) point).ref().equals(envelope.refName())
        && !(point instanceof Point.Time time
            && time.clock().of(envelope) > time.instant().toEpochMilli());
  }
}
