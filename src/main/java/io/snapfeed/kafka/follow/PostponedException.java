package io.snapfeed.kafka.follow;

import java.time.Duration;

/** A follower waits for something that is no failure, such as its turn. The call is repeated. */
public final class PostponedException extends RuntimeException {
  private final Duration delay;

  private final boolean leavesWorkUndone;

  public PostponedException(Duration delay) {
    this(delay, /* leavesWorkUndone= */ true);
  }

  private PostponedException(Duration delay, boolean leavesWorkUndone) {
    super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.delay = delay;
    this.leavesWorkUndone = leavesWorkUndone;
  }

  /** For work that the settings allow no sooner. The table counts as settled meanwhile. */
  public static PostponedException untilDue(Duration delay) {
    return new PostponedException(delay, /* leavesWorkUndone= */ false);
  }

  boolean leavesWorkUndone() {
    return leavesWorkUndone;
  }

  Duration delay() {
    return delay;
  }
}
