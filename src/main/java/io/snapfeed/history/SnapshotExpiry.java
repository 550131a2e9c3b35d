package io.snapfeed.history;

import io.snapfeed.event.TableDescription;

/** How long Iceberg keeps a table's snapshots. */
public final class SnapshotExpiry {
  public static final String MAX_AGE = "history.expire.max-snapshot-age-ms";

  private static final long DEFAULT_MAX_AGE_MS = 5 * 24 * 3_600_000L;

  private SnapshotExpiry() {}

  /** The age from which expiry may remove a snapshot that no ref stands at. */
  public static long maxAgeMs(TableDescription table) {
    String limit = table.properties().getOrDefault(MAX_AGE, "");
    return limit.matches("\\d{1,15}") ? Long.parseLong(limit) : DEFAULT_MAX_AGE_MS;
  }
}
