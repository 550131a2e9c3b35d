package io.snapfeed.history;

import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.Event;
import io.snapfeed.event.SnapshotInfo;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An event of which some parts are published. Its files have a fixed order, so the position is a
 * count of files and stays valid when a setting or a release changes where parts end.
 *
 * @param snapshot without its summary, which is published already
 * @param pair null if the cursor was rebuilt from the log, in which case the event can only be
 *     aborted
 */
public record OpenEvent(
    Envelope envelope,
    @Nullable SnapshotInfo snapshot,
    @Nullable SnapshotPair pair,
    boolean endsVersion,
    long filesPublished,
    int nextPart) {

  public static OpenEvent of(
      Event event, @Nullable SnapshotPair pair, long filesPublished, int nextPart) {
    SnapshotInfo snapshot = event.details().snapshot();
    return new OpenEvent(
        event.envelope(),
        snapshot == null ? null : snapshot.with(Map.of(), List.of(), null),
        pair,
        event.endOfCommit(),
        filesPublished,
        nextPart);
  }

  /** The step that publishes the rest. */
  public Step toStep() {
    return new Step(envelope, Details.NONE.withSnapshot(snapshot), pair, endsVersion);
  }
}
