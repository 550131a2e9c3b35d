package io.snapfeed.views;

import io.snapfeed.codec.StoredFormat;
import io.snapfeed.event.Totals;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What the log has said about a snapshot so far, as the fold's state and the history store it.
 *
 * @param sequence the event that first described it
 * @param expiredAtMs when it left the table's metadata
 * @param publishedAsSnapshotId the snapshot that a cherry-pick made of it
 */
@StoredFormat
public record KnownSnapshot(
    long snapshotId,
    long sequence,
    @Nullable Long parentSnapshotId,
    @Nullable Integer schemaId,
    @Nullable Totals totals,
    Standing standing,
    @Nullable Long expiredAtMs,
    @Nullable Long publishedAsSnapshotId) {

  /** Whether a snapshot is part of a ref's history. */
  @StoredFormat
  public enum Standing {
    COMMITTED,
    /** No ref has reached it. */
    STAGED,
    /** Main held it and then moved to a snapshot that does not descend from it. */
    ROLLED_BACK,
    UNKNOWN;

    /** The name in the API. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  KnownSnapshot withStanding(Standing value) {
    return with(totals, value, expiredAtMs, publishedAsSnapshotId);
  }

  KnownSnapshot withTotals(Totals value) {
    return with(value, standing, expiredAtMs, publishedAsSnapshotId);
  }

  KnownSnapshot expiredAt(long timeMs) {
    return with(totals, standing, timeMs, publishedAsSnapshotId);
  }

  KnownSnapshot publishedAs(long copy) {
    return with(totals, standing, expiredAtMs, copy);
  }

  private KnownSnapshot with(
      @Nullable Totals totals, Standing standing, @Nullable Long expiredAt, @Nullable Long copy) {
    return new KnownSnapshot(
        snapshotId, sequence, parentSnapshotId, schemaId, totals, standing, expiredAt, copy);
  }
}
