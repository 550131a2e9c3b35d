package io.snapfeed.cli.operations;

import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.output.OutputOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.event.TableHealth;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.service.KnownTables;
import io.snapfeed.service.StageReport;
import io.snapfeed.service.Units;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    header =
        "Show each table's state, lag, data health and alerts, and any row changes or webhooks that"
            + " are behind.",
    description =
        "Reads the status topic, so the result covers every instance. A table is `stale` when its"
            + " instance has missed three status reports. If the feed's settings change"
            + " status.interval, give this command the same settings.",
    footer = {
      "snapfeed status",
      "snapfeed status 'lake.db.*' --json | jq 'select(.state != \"ok\")'"
    })
public final class StatusCommand implements Runnable {

  @Parameters(
      paramLabel = "TABLE",
      description = "A table's name or location, or a glob. Default: every table.")
  private List<String> tables = new ArrayList<>();

  @Mixin private OutputOptions output;
  @Mixin private KafkaOptions options;

  @Override
  public void run() {
    output.check();
    Settings settings = options.settings().load();

    KafkaSettings.requireBroker(settings);
    KafkaAccess kafka = KafkaSettings.access(settings);
    Map<String, List<StageReport>> reports = StageReport.readAll(kafka);
    KnownTables known = KnownTables.read(kafka, reports);
    List<TableStatus> selected = tables.isEmpty() ? known.all() : known.select(tables);
    Map<String, TableHealth> health = known.readHealth();

    Duration staleAfter = FeedSettings.staleAfter(settings);
    long nowMs = System.currentTimeMillis();
    List<StatusLine> lines = new ArrayList<>();
    for (TableStatus status : selected) {
      List<StageLine> stages =
          reports.getOrDefault(status.table(), List.of()).stream()
              .map(report -> StageLine.of(report, staleAfter, nowMs))
              .toList();
      lines.add(
          StatusLine.of(status, known.rows().get(status.table()), staleAfter, nowMs)
              .with(health.get(status.table()), stages));
    }
    output.print(lines, output.isForPeople() ? StatusLine.COLUMNS : StatusLine.FIELDS);
    if (output.isForPeople()) {
      List<StageLine> stages = lines.stream().flatMap(line -> line.stages().stream()).toList();
      if (!stages.isEmpty()) {
        Terminal.line("");
        output.print(stages, StageLine.COLUMNS);
      }
      Terminal.line("");
      Terminal.line(summary(lines));
      Terminal.flush();
    }
  }

  private static String sentence(String subject, Stream<String> states) {
    String counts = counted(states);
    return counts.isEmpty() ? "" : " " + subject + ": " + counts + ".";
  }

  private static String counted(Stream<String> states) {
    return states
        .collect(Collectors.groupingBy(state -> state, TreeMap::new, Collectors.counting()))
        .entrySet()
        .stream()
        .map(state -> state.getValue() + " " + state.getKey())
        .collect(Collectors.joining(", "));
  }

  private static String summary(List<StatusLine> lines) {
    String states = counted(lines.stream().map(StatusLine::state));
    return Units.count(lines.size(), "table")
        + ": "
        + states
        + "."
        + sentence(
            "Row changes", lines.stream().map(line -> line.rows().state()).filter(Objects::nonNull))
        + sentence(
            "Triggers, webhooks and routes",
            lines.stream().flatMap(line -> line.stages().stream()).map(StageLine::state))
        + sentence("Alerts", lines.stream().flatMap(line -> line.health().alertStates()))
        + (lines.stream().anyMatch(StatusLine::stale)
            ? " No instance reports on the stale ones; check that `snapfeed run` is running and"
                + " reaches Kafka."
            : "");
  }
}
