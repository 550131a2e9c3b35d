package io.snapfeed.kafka.follow;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.EnumSet;
import java.util.List;

/** The gauges that a stage has under its name, for this instance's share of it. */
public final class StageGauges {
  private final StageRunner runner;
  private volatile List<StageStatus> statuses = List.of();

  public StageGauges(StageRunner runner, MeterRegistry registry) {
    this.runner = runner;
    Tags stage = Tags.of("stage", runner.options().topics().stage());
    for (StageStatus.State state :
        EnumSet.range(StageStatus.State.CATCHING_UP, StageStatus.State.STOPPED)) {
      Gauge.builder(
              "snapfeed.stage.tables",
              () -> statuses.stream().filter(status -> status.state() == state).count())
          .description("Tables that the stage is behind on")
          .tags(stage.and("state", state.toString()))
          .register(registry);
    }
    Gauge.builder("snapfeed.stage.lag", this::lagSeconds)
        .description("The longest that a table which has not stopped has been waiting")
        .baseUnit("seconds")
        .tags(stage)
        .register(registry);
    Gauge.builder("snapfeed.stage.blocked", () -> runner.obstacle().isPresent() ? 1 : 0)
        .description("Whether Kafka keeps the stage from working")
        .tags(stage)
        .register(registry);
  }

  public void refresh() {
    statuses = runner.statuses();
  }

  private double lagSeconds() {
    return statuses.stream()
        .filter(status -> status.state() != StageStatus.State.STOPPED)
        .mapToDouble(status -> status.lagMs(status.reportedAtMs()) / 1000.0)
        .max()
        .orElse(0);
  }
}
