package io.snapfeed.cli.operations;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.LocationArguments;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.service.Features;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.Units;
import io.snapfeed.service.check.Findings;
import io.snapfeed.service.check.KafkaCheck;
import io.snapfeed.service.check.SourceCheck;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "check",
    header = "Test the settings, catalogs, storage and Kafka before a deployment.",
    description = {
      "",
      "Takes what run takes, and says what to fix. It writes no record and disturbs no running"
          + " instance. Exit status: 0 if the feed can run, 1 if a check failed, 2 for wrong"
          + " settings.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  snapfeed check --config snapfeed.properties",
      "  snapfeed check s3://lake/warehouse --kafka kafka:9092"
    })
public final class CheckCommand implements Callable<Integer> {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Mixin private LocationArguments locations;

  @Option(names = "--json", description = "Print each finding as a line of JSON.")
  private boolean json;

  @Mixin private KafkaOptions options;

  @Override
  public Integer call() {
    // What the log would warn of is among the findings.
    Settings settings =
        locations.addTo(options.settings()).withDefault("log.level", "error").load();
    Features.check(settings);
    List<TableSource> sources = TableSources.of(settings, RequestMeter.NONE);
    Findings findings = new Findings(this::print);
    try {
      KafkaAccess kafka = KafkaSettings.access(settings);
      findings.ok("settings", "Valid.");
      sources.forEach(source -> new SourceCheck(source, findings).run());
      if (KafkaSettings.namesServers(settings)) {
        new KafkaCheck(kafka, FeedSettings.publisher(settings, "check", /* once= */ true), findings)
            .run();
      } else {
        findings.warn(
            "kafka",
            "None is named, so run will start the embedded broker. Name yours with --kafka.");
      }
    } finally {
      sources.forEach(TableSource::close);
    }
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
          JSON.createObjectNode()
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
