package io.snapfeed.triggers.webhook;

import io.snapfeed.event.Change;
import io.snapfeed.event.Counts;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.PartitionChange;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.Totals;
import io.snapfeed.event.Trigger;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Made-up records of a table that does not exist, in which every field has a value. */
final class Samples {
  private static final String TABLE = "snapfeed.test.sample";
  private static final String UUID = "00000000-0000-0000-0000-000000000000";

  private Samples() {}

  static Notice trigger(long nowMs) {
    Totals added = new Totals(1, 0, 100, 0, 4096);
    return Notice.of(
        new Trigger(
            FeedRecord.FORMAT_VERSION,
            TABLE,
            UUID,
            /* sequence= */ 3,
            /* firstSequence= */ 3,
            /* previousSequence= */ 2L,
            "s3://example/test/sample/metadata/v3.metadata.json",
            /* dataChanged= */ true,
            /* schemaChanged= */ false,
            /* dropped= */ false,
            /* gap= */ false,
            /* reset= */ false,
            /* appendOnly= */ true,
            /* baseSnapshotId= */ 1L,
            /* snapshotId= */ 2L,
            List.of(Change.APPEND),
            /* changeCount= */ 1,
            new Counts(added, Totals.ZERO, 0),
            new Partitions(List.of(new PartitionChange(0, Map.of(), added, Totals.ZERO)), false),
            added.plus(added),
            nowMs,
            nowMs,
            "snapfeed",
            "webhook test",
            "snapfeed"));
  }

  static Notice alert(long nowMs) {
    return Notice.of(
        new TableAlert(
            FeedRecord.FORMAT_VERSION,
            TABLE,
            UUID,
            "test",
            TableAlert.Condition.MAX_REMOVED,
            TableAlert.State.FIRING,
            /* sequence= */ 3,
            nowMs,
            "This is a sample. No table has changed.",
            /* snapshotId= */ 2L,
            /* rollbackSnapshotId= */ 1L,
            /* share= */ 1.0,
            nowMs,
            nowMs));
  }
}
