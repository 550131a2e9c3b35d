package io.snapfeed.kafka.follow;

import io.snapfeed.codec.StoredFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * What a stage last knew about a table. The fields of {@link TableFollower.Standing} are the
 * follower's.
 *
 * @param behindSinceMs when the feed saw the oldest event whose work is not done; null if none
 *     waits
 * @param error why the last attempt failed, with secrets removed
 * @param expiresAtMs only while the table is behind
 */
@StoredFormat
public record StageStatus(
    String table,
    State state,
    long sequence,
    @Nullable Long position,
    @Nullable Long behindSinceMs,
    @Nullable Double progress,
    @Nullable String error,
    @Nullable Long failingSinceMs,
    @Nullable Long expiresAtMs,
    String owner,
    int shard,
    long reportedAtMs) {

  /** What the stage is doing with a table. */
  @StoredFormat
  public enum State {
    OK,
    CATCHING_UP,
    /** For a reason that may pass by itself. */
    FAILING,
    /** Until an operator acts. */
    STOPPED,
    UNKNOWN;

    /** The name in records. */
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** How long the table has been behind by this time. */
  public long lagMs(long nowMs) {
    return behindSinceMs == null ? 0 : Math.max(0, nowMs - behindSinceMs);
  }
}
