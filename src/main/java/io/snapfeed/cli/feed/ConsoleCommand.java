package io.snapfeed.cli.feed;

import static java.util.Objects.requireNonNull;

import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.service.ConsoleFeature;
import io.snapfeed.service.Service;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.views.ViewStore;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "console",
    header = "Run the views, the API and the console, without the poller.",
    description = {
      "",
      "Needs only Kafka: no catalog and no storage. Several may run, and each answers for every"
          + " table. Set views.enabled=false on the pollers to leave the views to this command.",
      ""
    },
    footer = {"", "Example:", "  snapfeed console --kafka kafka:9092 --set http.port=8081"})
public final class ConsoleCommand implements Runnable {
  /** Beside a `run` in the same folder, that one's data directory is taken. */
  private static final String DEFAULT_DATA_DIR = "snapfeed-console-data";

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where this instance keeps its stores. Default: " + DEFAULT_DATA_DIR + ".")
  private @Nullable Path dataDir;

  @Mixin private KafkaOptions options;

  @Override
  public void run() {
    SettingsOptions flags =
        options
            .settings()
            .with(KafkaSettings.DATA_DIR.key(), dataDir)
            .with(ConsoleFeature.VIEWS.key(), true);
    Settings given = flags.load();
    // With the servers named, the service starts no broker of its own.
    Settings settings =
        flags
            .with(
                "kafka." + KafkaSettings.BOOTSTRAP_SERVERS,
                KafkaSettings.access(given).bootstrapServers())
            .with(
                KafkaSettings.DATA_DIR.key(),
                given.isGiven(KafkaSettings.DATA_DIR) ? null : DEFAULT_DATA_DIR)
            .load();
    try (Service service = new Service(settings, /* once= */ false)) {
      AtomicReference<ViewStore> views =
          new AtomicReference<>(new ViewStore("The views are starting."));
      service.readyWhen(() -> requireNonNull(views.get()).whyUnavailable());
      views.set(ConsoleFeature.serve(service));
      service.awaitEnd();
    }
  }
}
