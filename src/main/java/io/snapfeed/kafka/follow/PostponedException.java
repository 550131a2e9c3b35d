package io.snapfeed.kafka.follow;

import java.time.Duration;

/** A follower waits for something that is no failure, such as its turn. The call is repeated. */
public final class PostponedException extends RuntimeException {
  private final Duration delay;

  public PostponedException(Duration delay) {
    super(null, null, /* enableSuppression= */ false, /* writableStackTrace= */ false);
    this.delay = delay;
  }

  Duration delay() {
    return delay;
  }
}
