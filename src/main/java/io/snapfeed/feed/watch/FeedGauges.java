package io.snapfeed.feed.watch;

import static java.util.Objects.requireNonNullElse;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.snapfeed.event.TableStatus;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gauges of the tables that this instance watches, refreshed from their statuses. */
public final class FeedGauges {
  private static final long REFRESH_MS = 2_000;

  private final Feed feed;
  private final long startedAtMs;
  private final @Nullable MultiGauge lagByTable;
  private volatile List<TableStatus> statuses = List.of();

  private FeedGauges(Feed feed, MeterRegistry registry, boolean withTableLabels) {
    this.feed = feed;
    this.startedAtMs = feed.nowMs();
    this.lagByTable =
        !withTableLabels
            ? null
            : MultiGauge.builder("snapfeed.table.lag")
                .description("Time since the table was last known to be caught up")
                .baseUnit("seconds")
                .register(registry);
  }

  /** With table labels there is a series for every table, which is too many for a large lake. */
  public static void register(Feed feed, MeterRegistry registry, boolean withTableLabels) {
    FeedGauges gauges = new FeedGauges(feed, registry, withTableLabels);
    for (TableStatus.State state : EnumSet.range(TableStatus.State.OK, TableStatus.State.ABSENT)) {
      Gauge.builder(
              "snapfeed.tables",
              () -> gauges.statuses.stream().filter(status -> status.state() == state).count())
          .description("Tables that this instance watches")
          .tag("state", state.toString())
          .register(registry);
    }
    Gauge.builder(
            "snapfeed.lag", () -> gauges.active().mapToDouble(gauges::lagSeconds).max().orElse(0))
        .description(
            "The longest time since a table that is not paused was last known to be caught up")
        .baseUnit("seconds")
        .register(registry);
    Gauge.builder("snapfeed.history.remaining", gauges::historyRemainingSeconds)
        .description(
            "The shortest time until Iceberg's retention may remove history that is still unread")
        .baseUnit("seconds")
        .register(registry);
    Gauge.builder("snapfeed.shards.open", feed::openShards)
        .description("Shards that this instance is publishing")
        .register(registry);
    Gauge.builder("snapfeed.sources.failing", () -> feed.failingSources().size())
        .description("Catalogs and locations that cannot be listed")
        .register(registry);
    var unused =
        feed.timer().scheduleWithFixedDelay(gauges::refresh, 0, REFRESH_MS, TimeUnit.MILLISECONDS);
  }

  private void refresh() {
    statuses = feed.statuses();
    if (lagByTable != null) {
      lagByTable.register(
          active()
              .map(
                  status -> MultiGauge.Row.of(Tags.of("table", status.table()), lagSeconds(status)))
              .toList(),
          /* overwrite= */ true);
    }
  }

  private Stream<TableStatus> active() {
    return statuses.stream()
        .filter(
            status ->
                status.state() != TableStatus.State.PAUSED
                    && status.state() != TableStatus.State.ABSENT);
  }

  private double lagSeconds(TableStatus status) {
    Long since =
        status.checkedThroughMs() != null ? status.checkedThroughMs() : status.failingSinceMs();
    return (feed.nowMs() - requireNonNullElse(since, startedAtMs)) / 1000.0;
  }

  private double historyRemainingSeconds() {
    return statuses.stream()
        .map(TableStatus::historyExpiresAtMs)
        .filter(Objects::nonNull)
        .mapToDouble(atMs -> (atMs - feed.nowMs()) / 1000.0)
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }
}
