package io.snapfeed.cli.operations;

import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.Json;
import io.snapfeed.kafka.follow.SkipRequest;
import io.snapfeed.service.WebhookSkips;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.WebhookSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.triggers.webhook.Receiver;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that concern one webhook. */
@Command(
    name = "webhook",
    header = "Test a webhook, or skip a call that its receiver refuses.",
    subcommands = {WebhookCommand.Test.class, WebhookCommand.Skip.class})
public final class WebhookCommand {

  @Command(
      name = "test",
      header = "Send a sample call to a webhook, and print the answer.",
      description =
          "Does not need Kafka. The sample names the table snapfeed.test.sample, and is marked by"
              + " the field `test` and the header snapfeed-test. The exit status is 0 if the"
              + " receiver accepts the sample, and 1 otherwise.",
      footer = "snapfeed webhook test jobs --config snapfeed.properties")
  static final class Test implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "The webhook's name in the settings.")
    private String name = "";

    @Option(names = "--json", description = "Print each answer as a line of JSON.")
    private boolean json;

    @Mixin private KafkaOptions options;

    @Override
    public Integer call() {
      Settings settings = options.settings().load();
      List<Receiver.TestResult> results =
          new Receiver(
                  WebhookSettings.named(settings, name),
                  Clock.systemUTC(),
                  settings.secrets()::scrub)
              .test();
      results.forEach(this::print);
      Terminal.flush();
      return results.stream().allMatch(Receiver.TestResult::accepted) ? 0 : 1;
    }

    private void print(Receiver.TestResult result) {
      if (json) {
        Terminal.line(Json.write(result));
      } else {
        Terminal.line(
            "The receiver %s a sample %s, with status %d."
                .formatted(
                    result.accepted() ? "accepted" : "did not accept",
                    result.kind(),
                    result.status()));
        result.body().lines().forEach(Terminal::line);
      }
    }
  }

  @Command(
      name = "skip",
      header = "Skip a webhook call that is held or keeps failing.",
      description =
          "The feed then continues with the table's later calls. The trigger stays in its topic,"
              + " and the feed logs which call was skipped.",
      footer = {
        "snapfeed webhook skip jobs lake.db.orders",
        "snapfeed webhook skip jobs 'lake.*' --all"
      })
  static final class Skip implements Runnable {
    @Parameters(
        index = "0",
        paramLabel = "NAME",
        description = "The webhook's name in the settings.")
    private String name = "";

    @Parameters(
        index = "1..*",
        arity = "1..*",
        paramLabel = "TABLE",
        description = "A table's name or location, or a glob.")
    private List<String> tables = new ArrayList<>();

    @Option(
        names = "--all",
        description = "Also skip the table's later calls that are waiting now.")
    private boolean all;

    @Mixin private KafkaOptions options;

    @Override
    public void run() {
      Settings settings = options.settings().load();
      KafkaSettings.requireBroker(settings);
      for (SkipRequest skip :
          WebhookSkips.send(KafkaSettings.access(settings), name, tables, all, Clock.systemUTC())) {
        Terminal.line(
            "Asked %s to skip %s of %s"
                .formatted(skip.stage(), all ? "the waiting calls" : "one call", skip.table()));
      }
      Terminal.flush();
    }
  }
}
