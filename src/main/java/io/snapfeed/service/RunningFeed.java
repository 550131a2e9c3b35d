package io.snapfeed.service;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.poll.Engine;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.feed.watch.FeedGauges;
import io.snapfeed.feed.watch.Instance;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.kafka.publish.Publisher;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.FormatSettings;
import io.snapfeed.settings.Settings;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The feed of a service, and its connection to Kafka. */
record RunningFeed(Feed feed, Publisher publisher) {
  private static final Logger LOG = LoggerFactory.getLogger(RunningFeed.class);
  private static final Duration TICK = Duration.ofMillis(20);
  private static final int MAX_NAMES = 5;

  static RunningFeed start(
      Service service, Function<SourceContext, List<TableSource>> sources, boolean once) {
    Settings settings = service.settings();
    TableSources.warnings(settings).forEach(LOG::warn);
    FeedMetrics metrics = new FeedMetrics(service.metrics(), service.clock());
    SourceContext context = TableSources.context(settings, metrics);
    Engine engine =
        service.own(
            new Engine(
                FeedSettings.options(settings),
                context.metadata(),
                FormatSettings.encoder(settings),
                metrics,
                service.data().folder("scratch"),
                service.clock()));
    String instance = service.data().instanceName();
    Feed feed =
        service.own(
            new Feed(
                engine,
                sources.apply(context),
                FeedSettings.schedule(settings),
                new Instance(instance, settings.secrets()::scrub)));
    FeedGauges.register(feed, service.metrics(), settings.get(FeedSettings.TABLE_LABELS));
    Publisher publisher =
        service.own(
            new Publisher(
                service.kafka(),
                FeedSettings.publisher(settings, instance, once),
                feed,
                service::fail));
    service.readyWhen(publisher::whyNotReady);

    return new RunningFeed(feed, publisher);
  }

  /**
   * Waits until every table has caught up or has failed to. Returns false if it was stopped first.
   */
  boolean awaitSettled(BooleanSupplier isStopped) {
    // Readiness is read on both sides, so that a shard which failed in between cannot pass for a
    // finished one.
    while (publisher.whyNotReady().isPresent()
        || !feed.isSettled()
        || publisher.whyNotReady().isPresent()) {
      if (isStopped.getAsBoolean()) {
        return false;
      }
      publisher
          .obstacle()
          .ifPresent(
              failure -> {
                throw failure;
              });
      LockSupport.parkNanos(TICK.toNanos());
    }
    return !isStopped.getAsBoolean();
  }

  /** Reports every table, and fails if one has not caught up. */
  void requireCaughtUp() {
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
      throw new ActionRequiredException(
          "Another instance of this feed is running and has some of the tables, so --once cannot"
              + " confirm that those tables are up to date. Stop the other instance, or let it do"
              + " the work.");
    } else if (!failed.isEmpty()) {
      throw new ActionRequiredException(
          "Cannot catch up on "
              + Units.some(failed, MAX_NAMES)
              + "; the warnings above say why. Everything else is published.");
    }
    long caughtUp =
        statuses.stream().filter(status -> status.state() == TableStatus.State.OK).count();
    LOG.info("Caught up on {}", Units.count(caughtUp, "table"));
  }
}
