package io.snapfeed.kafka.follow;

import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Clock;
import org.apache.kafka.common.KafkaException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a stage is given once, and what outlives each of its connections to Kafka. */
record StageBasis(
    KafkaAccess kafka,
    StageOptions options,
    Stage<?> stage,
    Clock clock,
    long startedAtMs,
    RetryState retries) {
  private static final Logger LOG = LoggerFactory.getLogger(StageBasis.class);

  Throwable explain(Throwable failure) {
    return failure instanceof KafkaException cause
        ? kafka.explain("follow " + stage.input().topic(), cause)
        : failure;
  }

  void warn(Throwable cause) {
    Throwable failure = explain(cause);
    boolean isExplained = failure instanceof SnapfeedException;
    String message = isExplained ? String.valueOf(failure.getMessage()) : failure.toString();
    if (retries.isWorthLogging(message)) {
      LOG.atWarn()
          .setCause(isExplained ? null : failure)
          .log("{}: {} (retrying; nothing is lost)", options.title(), message);
    }
  }
}
