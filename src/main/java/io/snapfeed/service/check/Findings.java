package io.snapfeed.service.check;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.rows.diff.RowDiffer;
import io.snapfeed.rows.stage.RowOptions;
import io.snapfeed.service.MemoryBudget;
import io.snapfeed.service.Service;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.Units;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.service.settings.ConsoleSettings;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.settings.Settings;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** What a check of a deployment has found, handed on as it comes. */
public final class Findings {
  public enum Result {
    OK,
    WARNING,
    FAILED
  }

  public record Finding(String subject, Result result, String message) {}

  private final Consumer<Finding> printer;
  private int failures;

  private Findings(Consumer<Finding> printer) {
    this.printer = printer;
  }

  /** Checks the catalogs, storage and Kafka that the settings name. Wrong settings are thrown. */
  public static Findings of(Settings settings, Consumer<Finding> printer) {
    Service.check(settings);
    KafkaAccess kafka = KafkaSettings.access(settings);
    Findings findings = new Findings(printer);
    findings.ok("settings", "Valid.");
    TableSources.warnings(settings).forEach(warning -> findings.warn("settings", warning));
    findings.checkSources(settings);
    if (KafkaSettings.namesServers(settings)) {
      new KafkaCheck(
              kafka,
              FeedSettings.publisher(settings, "check", /* once= */ true),
              settings.get(ConsoleSettings.VIEWS),
              findings)
          .run(StageNeeds.of(settings));
    } else {
      findings.warn(
          "kafka",
          "No Kafka is named, so `run` will start the embedded broker. Name yours with --kafka.");
    }
    return findings;
  }

  private void checkSources(Settings settings) {
    RowOptions rows = RowSettings.options(settings);
    int withRows = 0;
    Set<String> found = new HashSet<>();
    try (RowDiffer differ = MemoryBudget.rowDiffer(settings)) {
      for (TableSource source : TableSources.of(settings)) {
        try (source) {
          Set<String> tables = new SourceCheck(source, this).run();
          found.addAll(tables);
          withRows +=
              RowSettings.areOn(settings)
                  ? new RowCheck(source, rows, differ, this).run(tables)
                  : 0;
        }
      }
    }
    AllSettings.globs(settings).stream()
        .filter(
            named ->
                !named.getKey().startsWith("rows.")
                    && found.stream().noneMatch(named.getValue()::matches))
        .forEach(
            named ->
                warn(
                    named.getKey(),
                    named.getValue() + " matches none of the tables that were found."));
    if (RowSettings.areOn(settings) && withRows == 0) {
      warn("rows", "rows.tables selects none of the tables that were found.");
    } else if (withRows > 0) {
      ok("rows", "Row changes are on for " + Units.count(withRows, "table") + ".");
    }
    if (rows.columns().hideColumns()) {
      warn(
          "rows",
          "Excluding or masking a column does not cover the events topic, which shows partition"
              + " values and file paths"
              + (FeedSettings.options(settings).withStatistics()
                  ? ", and with files.statistics=true the bounds of every column."
                  : "."));
    }
  }

  /** The same findings, to which a failure counts as a warning. */
  Findings lenient() {
    return new Findings(
        finding ->
            printer.accept(
                finding.result() == Result.FAILED
                    ? new Finding(finding.subject(), Result.WARNING, finding.message())
                    : finding));
  }

  void ok(String subject, String message) {
    printer.accept(new Finding(subject, Result.OK, message));
  }

  void warn(String subject, String message) {
    printer.accept(new Finding(subject, Result.WARNING, message));
  }

  void fail(String subject, String message) {
    failures++;
    printer.accept(new Finding(subject, Result.FAILED, message));
  }

  /** Runs a step, and notes its failure. Returns whether it passed. */
  boolean attempt(String subject, Runnable step) {
    try {
      step.run();
      return true;
    } catch (SnapfeedException e) {
      fail(subject, String.valueOf(e.getMessage()));
      return false;
    }
  }

  public int failures() {
    return failures;
  }
}
