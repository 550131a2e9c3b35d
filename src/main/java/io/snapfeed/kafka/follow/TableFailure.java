package io.snapfeed.kafka.follow;

import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A run of failures of one table in a stage. It logs when they begin, change and end. */
final class TableFailure {
  private static final Logger LOG = LoggerFactory.getLogger(TableFailure.class);
  private static final Duration FIRST_BACKOFF = Duration.ofMillis(250);

  private static final int REST_FACTOR = 10;
  private static final Duration MAX_REST = Duration.ofMinutes(15);

  private final String subject;
  private final StageOptions options;
  private final RetryState retries;
  private volatile @Nullable Report report;

  /**
   * @param blocksEvents whether it came from an event, and not from the work after the last
   */
  record Report(String message, boolean needsOperator, boolean blocksEvents, long sinceMs) {}

  TableFailure(String table, StageOptions options) {
    this.subject = options.title() + " for " + table;
    this.options = options;
    this.retries = new RetryState(FIRST_BACKOFF, options.maxBackoff());
  }

  @Nullable Report report() {
    return report;
  }

  /** Returns the time to wait. A long attempt that only an operator can mend is repeated rarely. */
  Duration failed(Throwable failure, boolean blocksEvents, Duration spent, long nowMs) {
    boolean isExplained = failure instanceof SnapfeedException;
    // An unexpected failure's own message might quote a row.
    String message =
        options
            .scrub()
            .apply(
                isExplained
                    ? String.valueOf(failure.getMessage())
                    : "Unexpected %s at %s; please report it."
                        .formatted(
                            failure.getClass().getName(),
                            Stream.of(failure.getStackTrace()).limit(4).toList()));
    boolean needsOperator = isExplained && !(failure instanceof RetryLaterException);
    Report earlier = report;
    report =
        new Report(
            message, needsOperator, blocksEvents, earlier == null ? nowMs : earlier.sinceMs());
    if (retries.isWorthLogging(message)) {
      LOG.warn("{} {}: {}", subject, needsOperator ? "have stopped" : "are retried", message);
    }
    Duration rest =
        needsOperator
            ? Collections.min(List.of(spent.multipliedBy(REST_FACTOR), MAX_REST))
            : Duration.ZERO;
    return Collections.max(List.of(retries.failed(), rest));
  }

  /** An event's success says nothing of a failure that came after the last event. */
  void succeeded(boolean withEvent) {
    Report earlier = report;
    if (earlier != null && (!withEvent || earlier.blocksEvents())) {
      report = null;
      if (retries.succeeded()) {
        LOG.info("{} go on", subject);
      }
    }
  }
}
