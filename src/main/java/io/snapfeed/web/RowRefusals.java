package io.snapfeed.web;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.views.CommitRecord;

/** Says why an event's rows are not shown, in the same words wherever that is found out. */
public final class RowRefusals {
  private RowRefusals() {}

  /** Takes the cause and the remedy, without the last full stop. */
  public static ActionRequiredException of(CommitRecord event, String why) {
    return new ActionRequiredException(
        "Cannot show the rows of event %d of %s: %s."
            .formatted(event.sequence(), event.table(), why));
  }

  public static ActionRequiredException expired(CommitRecord event, long snapshotId) {
    return of(
        event,
        ("snapshot %d has expired, so its files may be gone. `snapfeed tail --rows"
                + " --from-beginning` prints the changes that were published before that")
            .formatted(snapshotId));
  }
}
