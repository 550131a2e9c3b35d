package io.snapfeed.rows.stage;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.rows.RowOp;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counters of row changes, and the gauges of their tables. Safe for use by many threads. */
public final class RowMetrics {
  private final MeterRegistry registry;
  private final Clock clock;
  private final Map<RowOp, Counter> changes = new EnumMap<>(RowOp.class);
  private final Counter bytesRead;
  private final Counter duplicateKeys;
  private final Counter damagingCompactions;
  private final Timer delay;
  private final @Nullable MultiGauge lagByTable;
  private volatile List<StageStatus> statuses = List.of();
  private volatile boolean isBlocked;

  /** With table labels there is a series for every table, which is too many for a large lake. */
  public RowMetrics(MeterRegistry registry, Clock clock, boolean withTableLabels) {
    this.registry = registry;
    this.clock = clock;
    for (RowOp op : RowOp.values()) {
      changes.put(
          op,
          Counter.builder("snapfeed.rows.changes")
              .description("Row changes that were published")
              .tag("op", op.toString())
              .register(registry));
    }
    this.bytesRead =
        Counter.builder("snapfeed.rows.read")
            .description("Bytes of data and delete files that were read")
            .baseUnit("bytes")
            .register(registry);
    this.duplicateKeys =
        Counter.builder("snapfeed.rows.duplicate.keys")
            .description("Row changes whose key an earlier change of their commit has")
            .register(registry);
    this.damagingCompactions =
        Counter.builder("snapfeed.rows.damaging.compactions")
            .description("Compactions that changed rows")
            .register(registry);
    this.delay =
        Timer.builder("snapfeed.rows.commit.delay")
            .description("From the feed's sight of a commit to its row commit")
            .register(registry);
    this.lagByTable =
        !withTableLabels
            ? null
            : MultiGauge.builder("snapfeed.rows.table.lag")
                .description("How long the table's row changes have been behind its events")
                .baseUnit("seconds")
                .register(registry);
    registerGauges();
  }

  public void read(long bytes) {
    bytesRead.increment((double) bytes);
  }

  public void watchCache(Supplier<Number> bytes) {
    Gauge.builder("snapfeed.rows.cache", bytes)
        .description("What the cache of data files takes on disk")
        .baseUnit("bytes")
        .register(registry);
  }

  /** Takes this instance's statuses, and whether something keeps it from all or some shards. */
  public void refresh(List<StageStatus> latest, boolean hasObstacle) {
    statuses = latest;
    isBlocked = hasObstacle;
    if (lagByTable != null) {
      lagByTable.register(
          latest.stream()
              .map(
                  status -> MultiGauge.Row.of(Tags.of("table", status.table()), lagSeconds(status)))
              .toList(),
          /* overwrite= */ true);
    }
  }

  void published(RowOp op, long count) {
    requireNonNull(changes.get(op)).increment((double) count);
  }

  void committed(long observedAtMs, long duplicates) {
    delay.record(Duration.ofMillis(Math.max(0, clock.millis() - observedAtMs)));
    duplicateKeys.increment((double) duplicates);
  }

  void compactionChangedRows() {
    damagingCompactions.increment();
  }

  private void registerGauges() {
    for (StageStatus.State state : EnumSet.range(StageStatus.State.OK, StageStatus.State.STOPPED)) {
      Gauge.builder(
              "snapfeed.rows.tables",
              () -> statuses.stream().filter(status -> status.state() == state).count())
          .description("Tables whose row changes this instance publishes")
          .tag("state", state.toString())
          .register(registry);
    }
    Gauge.builder(
            "snapfeed.rows.lag", () -> running().mapToDouble(this::lagSeconds).max().orElse(0))
        .description("The longest that a table which has not stopped has been behind its events")
        .baseUnit("seconds")
        .register(registry);
    Gauge.builder("snapfeed.rows.files.remaining", this::remainingSeconds)
        .description("The shortest time until expiry may remove files that a table still needs")
        .baseUnit("seconds")
        .register(registry);
    Gauge.builder("snapfeed.rows.blocked", () -> isBlocked ? 1 : 0)
        .description("Whether Kafka keeps this instance from publishing row changes")
        .register(registry);
  }

  private Stream<StageStatus> running() {
    return statuses.stream().filter(status -> status.state() != StageStatus.State.STOPPED);
  }

  private double lagSeconds(StageStatus status) {
    return status.lagMs(clock.millis()) / 1000.0;
  }

  private double remainingSeconds() {
    return statuses.stream()
        .map(StageStatus::expiresAtMs)
        .filter(Objects::nonNull)
        .mapToDouble(atMs -> (atMs - clock.millis()) / 1000.0)
        .min()
        .orElse(Double.POSITIVE_INFINITY);
  }
}
