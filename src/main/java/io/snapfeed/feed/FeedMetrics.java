package io.snapfeed.feed;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.Reason;
import io.snapfeed.iceberg.storage.RequestMeter;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Counts what the feed does. The names, listed in docs/operations.md, must not change. */
public final class FeedMetrics implements RequestMeter {
  private static final Logger LOG = LoggerFactory.getLogger(FeedMetrics.class);
  private static final Duration[] DELAY_BUCKETS =
      LongStream.of(50, 100, 250, 500, 1_000, 2_500, 5_000, 15_000, 60_000, 300_000)
          .mapToObj(Duration::ofMillis)
          .toArray(Duration[]::new);

  private final MeterRegistry registry;
  private final Clock clock;
  private final Map<EventType, Counter> events = new EnumMap<>(EventType.class);
  private final Map<String, Counter> errors = new HashMap<>();
  private final Map<List<String>, Counter> requests = new ConcurrentHashMap<>();
  private final Counter records;
  private final Counter bytes;
  private final Counter gaps;
  private final Timer delay;

  /** Counters exist from the start, so that an alert sees the first increase. */
  public FeedMetrics(MeterRegistry registry, Clock clock) {
    this.clock = clock;
    this.registry = registry;
    for (EventType type : EnumSet.complementOf(EnumSet.of(EventType.UNKNOWN))) {
      events.put(
          type,
          Counter.builder("snapfeed.events")
              .description("Events published")
              .tag("type", type.toString())
              .register(registry));
    }
    for (String kind : List.of("retry_later", "action_required", "unexpected")) {
      errors.put(
          kind,
          Counter.builder("snapfeed.errors")
              .description("Failed polls, listings and transactions")
              .tag("kind", kind)
              .register(registry));
    }
    records =
        Counter.builder("snapfeed.records").description("Records published").register(registry);
    bytes =
        Counter.builder("snapfeed.published")
            .description("Size of the records published, before compression")
            .baseUnit("bytes")
            .register(registry);
    gaps = Counter.builder("snapfeed.gaps").description("Gaps published").register(registry);
    delay =
        Timer.builder("snapfeed.commit.delay")
            .description("From a commit, by the writer's clock, to its publication")
            .serviceLevelObjectives(DELAY_BUCKETS)
            .register(registry);
  }

  @Override
  public void count(String system, String operation) {
    requests
        .computeIfAbsent(
            List.of(system, operation),
            key ->
                Counter.builder("snapfeed.requests")
                    .description("Requests to catalogs and storage")
                    .tags("system", system, "operation", operation)
                    .register(registry))
        .increment();
  }

  public void failed(Throwable failure) {
    String kind =
        failure instanceof RetryLaterException
            ? "retry_later"
            : failure instanceof SnapfeedException ? "action_required" : "unexpected";
    requireNonNull(errors.get(kind)).increment();
  }

  public void published(Batch batch) {
    records.increment(batch.records().size());
    bytes.increment(batch.bytes());
    batch.records().stream()
        .filter(record -> record.part().last())
        .map(Batch.Entry::envelope)
        .forEach(
            event -> {
              requireNonNull(events.get(event.type())).increment();
              if (event.type() == EventType.SNAPSHOT_COMMITTED) {
                delay.record(
                    Math.max(0, clock.millis() - event.changedAtMs()), TimeUnit.MILLISECONDS);
              } else if (event.type() == EventType.HISTORY_GAP) {
                gaps.increment();
                LOG.warn(
                    "{}: published a gap ({}) at {}; a baseline will repair it",
                    batch.cursor().table(),
                    event.reason(),
                    event.metadataLocation());
              } else if (event.type() == EventType.TABLE_DROPPED) {
                logDrop(batch.cursor().table(), event);
              }
            });
  }

  private static void logDrop(String table, Envelope drop) {
    if (drop.reason() == Reason.RECREATED) {
      LOG.info("{}: published a drop, since another table has taken the table's name", table);
    } else {
      LOG.warn(
          "{}: published a drop, since the table is not found. If it was not dropped or renamed,"
              + " check that the feed may still read the table, and see the setting drop.grace",
          table);
    }
  }
}
