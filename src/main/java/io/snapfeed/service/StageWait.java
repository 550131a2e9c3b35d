package io.snapfeed.service;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.kafka.follow.StageStatus;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for a stage on behalf of {@code run --once}. */
record StageWait(StageRunner runner, Clock clock, BooleanSupplier isStopped) {
  private static final Duration TICK = Duration.ofMillis(20);
  private static final int MAX_NAMES = 5;

  /** How long a failure that may pass by itself is given to do so. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /**
   * Waits until every table has done all that follows from the records that are published now, and
   * fails if one cannot. Returns false if it was stopped first.
   */
  boolean untilCaughtUp() {
    if (!untilSettled()) {
      return false;
    }
    runner.report();
    if (!untilSettled()) {
      return false;
    }
    String title = runner.options().title();
    String work = title.substring(0, 1).toLowerCase(Locale.ROOT) + title.substring(1);
    List<String> failed =
        runner.statuses().stream()
            .filter(status -> status.error() != null)
            .map(StageStatus::table)
            .sorted()
            .toList();
    if (!runner.ownsAllShards()) {
      throw new ActionRequiredException(
          "Another instance has the %s for some tables, so --once cannot vouch for them. Stop it, or turn them off here."
              .formatted(work));
    } else if (!failed.isEmpty()) {
      throw new ActionRequiredException(
          "Cannot finish the %s for %s; the warnings above say why. All else is published."
              .formatted(work, Units.some(failed, MAX_NAMES)));
    }
    return true;
  }

  private boolean untilSettled() {
    Optional<BooleanSupplier> test = Optional.empty();
    long clearAtMs = clock.millis();
    while (!isStopped.getAsBoolean()) {
      test = test.or(runner::settledTest);
      if (test.filter(BooleanSupplier::getAsBoolean).isPresent()
          && runner.statuses().stream().noneMatch(this::mayPass)) {
        return true;
      }
      Throwable obstacle = runner.obstacle().orElse(null);
      if (obstacle == null) {
        clearAtMs = clock.millis();
      } else if (!(obstacle instanceof RetryLaterException) || !isRecent(clearAtMs)) {
        throw obstacle instanceof RuntimeException usual
            ? usual
            : new IllegalStateException(obstacle);
      }
      LockSupport.parkNanos(TICK.toNanos());
    }
    return false;
  }

  private boolean mayPass(StageStatus status) {
    return status.state() == StageStatus.State.FAILING
        && isRecent(requireNonNull(status.failingSinceMs()));
  }

  private boolean isRecent(long atMs) {
    return clock.millis() - atMs < PATIENCE.toMillis();
  }
}
