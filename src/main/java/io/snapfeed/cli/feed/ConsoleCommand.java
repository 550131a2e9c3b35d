package io.snapfeed.cli.feed;

import io.snapfeed.cli.Shutdown;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.service.Service;
import io.snapfeed.service.settings.ConsoleSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "console",
    header = "Run the web console, the HTTP API and their views, without polling tables.",
    description =
        "Needs only Kafka, and no catalog or storage. You can run several consoles, and each shows"
            + " every table. Set views.enabled=false for `run` to leave the views to this command.",
    footer = "snapfeed console --kafka kafka:9092 --set http.port=8081")
public final class ConsoleCommand implements Runnable {
  /** Beside a `run` in the same folder, that one's data directory is taken. */
  private static final String DEFAULT_DATA_DIR = "snapfeed-console-data";

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "The data directory, which holds the console's local stores. Default: "
              + DEFAULT_DATA_DIR
              + ".")
  private @Nullable Path dataDir;

  @Mixin private KafkaOptions options;

  @Override
  public void run() {
    Settings given =
        options
            .settings()
            .withDefault(KafkaSettings.DATA_DIR.key(), DEFAULT_DATA_DIR)
            .with(KafkaSettings.DATA_DIR.key(), dataDir)
            .with(ConsoleSettings.VIEWS.key(), true)
            .load();
    Settings settings = KafkaSettings.namingServers(given);
    try (Service service = Shutdown.stopping(() -> new Service(settings, Clock.systemUTC()))) {
      service.startConsole();
      service.awaitEnd();
    }
  }
}
