package io.snapfeed.service;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.kafka.publish.Publisher;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Ends the service of {@code run --once} when every table has caught up or failed. */
record SinglePass(Service service, Publisher publisher, Feed feed) implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(SinglePass.class);
  private static final Duration TICK = Duration.ofMillis(20);
  private static final int MAX_NAMES = 5;

  @Override
  public void run() {
    // Readiness is read on both sides, so that a shard which failed in between cannot pass for a
    // finished one.
    while (publisher.whyNotReady().isPresent()
        || !feed.isSettled()
        || publisher.whyNotReady().isPresent()) {
      Optional<SnapfeedException> unreachable = publisher.unreachable();
      if (unreachable.isPresent()) {
        service.fail(unreachable.get());
        return;
      }
      LockSupport.parkNanos(TICK.toNanos());
    }
    feed.report();
    List<TableStatus> statuses = feed.statuses();
    List<String> failed =
        Stream.concat(
                feed.failingSources().stream(),
                statuses.stream()
                    .filter(status -> status.state() == TableStatus.State.FAILING)
                    .map(TableStatus::table)
                    .sorted())
            .toList();
    if (!publisher.ownsAllShards()) {
      service.fail(
          new ActionRequiredException(
              "Another instance of this feed is running and has some of the tables, so --once"
                  + " cannot vouch for them. Stop it, or leave the work to it."));
    } else if (!failed.isEmpty()) {
      service.fail(
          new ActionRequiredException(
              "Cannot catch up on "
                  + String.join(", ", failed.subList(0, Math.min(failed.size(), MAX_NAMES)))
                  + (failed.size() > MAX_NAMES
                      ? " and " + (failed.size() - MAX_NAMES) + " more"
                      : "")
                  + "; the warnings above say why. All else is published."));
    } else {
      LOG.info(
          "Caught up on {}",
          Units.count(
              statuses.stream().filter(status -> status.state() == TableStatus.State.OK).count(),
              "table"));
      service.stop();
    }
  }
}
