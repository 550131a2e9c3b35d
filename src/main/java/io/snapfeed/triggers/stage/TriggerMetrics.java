package io.snapfeed.triggers.stage;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.snapfeed.event.TableAlert;
import io.snapfeed.event.TableHealth;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.triggers.AlertRule;
import java.time.Clock;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counters of triggers and alerts, and the gauges of tables' health. Safe for many threads. */
public final class TriggerMetrics {
  private final MeterRegistry registry;
  private final Clock clock;
  private final Counter triggers;
  private final Map<MultiGauge, Function<TableHealth, @Nullable Number>> figures =
      new LinkedHashMap<>();
  private final @Nullable MultiGauge alertsByTable;
  private volatile List<TableHealth> tables = List.of();

  /** With table labels there are series for every table, which is too many for a large lake. */
  public TriggerMetrics(
      MeterRegistry registry, Clock clock, List<AlertRule> rules, boolean withTableLabels) {
    this.registry = registry;
    this.clock = clock;
    this.triggers =
        Counter.builder("snapfeed.triggers")
            .description("Triggers that were published")
            .register(registry);
    rules.stream().map(AlertRule::alert).distinct().forEach(this::registerAlert);
    this.alertsByTable =
        withTableLabels ? gauge("alert", "1 while a condition of an alert is not in order") : null;
    if (withTableLabels) {
      registerFigures();
    }
  }

  /** Takes the health of the tables that the runner of a {@link TriggerStage} follows here. */
  public void refresh(StageRunner runner) {
    tables =
        runner.followers(TableTriggers.class).stream()
            .flatMap(table -> table.health().stream())
            .toList();
    figures.forEach((gauge, figure) -> fill(gauge, table -> row(table, figure.apply(table))));
    if (alertsByTable != null) {
      fill(alertsByTable, TriggerMetrics::alertRows);
    }
  }

  void triggered() {
    triggers.increment();
  }

  void alerted(TableAlert alert) {
    if (alert.state() == TableAlert.State.FIRING) {
      fired(alert.alert()).increment();
    }
  }

  private void registerAlert(String alert) {
    fired(alert);
    for (TableAlert.State state : List.of(TableAlert.State.FIRING, TableAlert.State.FEED_BEHIND)) {
      Predicate<TableHealth.ActiveAlert> counts =
          active -> active.alert().equals(alert) && active.state() == state;
      Gauge.builder(
              "snapfeed.alert.tables",
              () ->
                  tables.stream().filter(table -> table.alerts().stream().anyMatch(counts)).count())
          .description("Tables for which the alert fires, or cannot be judged")
          .tags("alert", alert, "state", state.toString())
          .register(registry);
    }
  }

  private Counter fired(String alert) {
    return Counter.builder("snapfeed.alerts.fired")
        .description("How often the alert has fired")
        .tag("alert", alert)
        .register(registry);
  }

  private void registerFigures() {
    figures.put(
        gauge("data.age.seconds", "Time since the table's rows last changed"),
        table ->
            table.dataChangedAtMs() == null
                ? null
                : (clock.millis() - table.dataChangedAtMs()) / 1000.0);
    figures.put(gauge("small.files", "Data files under 32 MiB"), TableHealth::smallFiles);
    figures.put(
        gauge("delete.files.ratio", "Delete files for each data file"),
        TableHealth::deleteFilesPerDataFile);
    lastChange(
        "added.records",
        "Rows in the data files that it added",
        change -> change.counts().added().records());
    lastChange(
        "removed.records",
        "Rows in the data files that it removed",
        change -> change.counts().removed().records());
    lastChange(
        "removed.ratio",
        "The share of the table that it removed",
        TableHealth.DataChange::removedShare);
  }

  private void lastChange(
      String name, String description, Function<TableHealth.DataChange, @Nullable Number> figure) {
    figures.put(
        gauge("last.change." + name, "Of the last change of data: " + description),
        table -> table.lastDataChange() == null ? null : figure.apply(table.lastDataChange()));
  }

  private MultiGauge gauge(String name, String description) {
    return MultiGauge.builder("snapfeed.table." + name).description(description).register(registry);
  }

  private void fill(MultiGauge gauge, Function<TableHealth, Stream<MultiGauge.Row<?>>> rows) {
    gauge.register(tables.stream().flatMap(rows).toList(), /* overwrite= */ true);
  }

  private static Stream<MultiGauge.Row<?>> row(TableHealth table, @Nullable Number value) {
    return value == null
        ? Stream.empty()
        : Stream.of(MultiGauge.Row.of(Tags.of("table", table.table()), value));
  }

  private static Stream<MultiGauge.Row<?>> alertRows(TableHealth table) {
    return table.alerts().stream()
        .map(
            active ->
                MultiGauge.Row.of(
                    Tags.of(
                        "table",
                        table.table(),
                        "alert",
                        active.alert(),
                        "condition",
                        active.condition().toString(),
                        "state",
                        active.state().toString()),
                    1));
  }
}
