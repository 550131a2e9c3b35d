package io.snapfeed.feed.poll;

import io.snapfeed.history.TableVersion;

/**
 * Tells a table that was created after the feed's first start, and so is read from its beginning,
 * from one to which {@code start} applies.
 *
 * @param newAfterMs the table is new if all of it is later than this, by the writer's clock
 */
public record TableOrigin(long newAfterMs) {
  static final TableOrigin OLD = new TableOrigin(Long.MAX_VALUE);
  public static final TableOrigin NEW = new TableOrigin(Long.MIN_VALUE);

  boolean mayBeNew(TableVersion version) {
    return version.lastUpdatedMs() > newAfterMs
        && version.previousVersions().stream()
            .allMatch(previous -> previous.timestampMs() > newAfterMs)
        && version.snapshots().values().stream()
            .allMatch(snapshot -> snapshot.timestampMs() > newAfterMs);
  }
}
