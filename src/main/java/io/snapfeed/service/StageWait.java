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
import java.util.function.Supplier;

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
    BooleanSupplier isSettled = until(runner::settledTest).orElse(null);
    if (isSettled == null || until(() -> failedOnceSettled(isSettled)).isEmpty()) {
      return false;
    }
    runner.report();
    List<String> failed = until(() -> failedOnceSettled(isSettled)).orElse(null);
    String title = runner.options().title();
    String work = title.substring(0, 1).toLowerCase(Locale.ROOT) + title.substring(1);
    if (failed == null) {
      return false;
    } else if (!runner.ownsAllShards()) {
      throw new ActionRequiredException(
          "Another instance has the %s for some tables, so --once cannot confirm that those tables are up to date. Stop the other instance, or turn that work off for this instance."
              .formatted(work));
    } else if (!failed.isEmpty()) {
      throw new ActionRequiredException(
          "Cannot finish the %s for %s; the warnings above say why. Everything else is published."
              .formatted(work, Units.some(failed, MAX_NAMES)));
    }
    return true;
  }

  /** Empty while there is work. A table that recovers during the test has work again. */
  private Optional<List<String>> failedOnceSettled(BooleanSupplier isSettled) {
    List<String> failed = failedForGood();
    return isSettled.getAsBoolean()
            && runner.statuses().stream()
                .filter(status -> status.error() != null)
                .map(StageStatus::table)
                .sorted()
                .toList()
                .equals(failed)
        ? Optional.of(failed)
        : Optional.empty();
  }

  private List<String> failedForGood() {
    return runner.statuses().stream()
        .filter(status -> status.error() != null)
        .filter(
            status ->
                status.state() == StageStatus.State.STOPPED
                    || !isRecent(requireNonNull(status.failingSinceMs())))
        .map(StageStatus::table)
        .sorted()
        .toList();
  }

  /** Empty if it was stopped first. */
  private <T> Optional<T> until(Supplier<Optional<T>> result) {
    long clearAtMs = clock.millis();
    while (!isStopped.getAsBoolean()) {
      Optional<T> found = result.get();
      if (found.isPresent()) {
        return found;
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
    return Optional.empty();
  }

  private boolean isRecent(long atMs) {
    return clock.millis() - atMs < PATIENCE.toMillis();
  }
}
