package io.snapfeed.cli.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.LocationArguments;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.Json;
import io.snapfeed.service.Units;
import io.snapfeed.service.check.Findings;
import io.snapfeed.settings.Settings;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    header = "Test the settings, catalogs, storage and Kafka before a deployment.",
    description =
        "Takes the same settings and locations as `run`, and says what to fix. The command writes"
            + " no record and does not disturb a running feed. The exit status is 0 if the feed can"
            + " run, 1 if a check failed, and 2 for wrong settings.",
    footer = {
      "snapfeed check --config snapfeed.properties",
      "snapfeed check s3://lake/warehouse --kafka kafka:9092"
    })
public final class CheckCommand implements Callable<Integer> {

  @Mixin private LocationArguments locations;

  @Option(names = "--json", description = "Print each finding as a line of JSON.")
  private boolean json;

  @Mixin private KafkaOptions options;

  @Override
  public Integer call() {
    // What the log would warn of is among the findings.
    Settings settings =
        locations.addTo(options.settings()).withDefault("log.level", "error").load();
    Findings findings = Findings.of(settings, this::print);
    Terminal.note(
        findings.failures() == 0
            ? "No check failed."
            : Units.count(findings.failures(), "check") + " failed.");
    return findings.failures() == 0 ? 0 : 1;
  }

  private void print(Findings.Finding finding) {
    String result = finding.result().name().toLowerCase(Locale.ROOT);
    String subject = Terminal.scrub(finding.subject());
    String message = Terminal.scrub(finding.message());
    if (json) {
      Terminal.line(
          Json.MAPPER
              .createObjectNode()
              .put("subject", subject)
              .put("result", result)
              .put("message", message)
              .toString()
              .getBytes(UTF_8));
    } else {
      Terminal.line("%-8s %s: %s".formatted(result, subject, message));
    }
    Terminal.flush();
  }
}
