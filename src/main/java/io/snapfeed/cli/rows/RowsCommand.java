package io.snapfeed.cli.rows;

import io.snapfeed.cli.Shutdown;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.LocationArguments;
import io.snapfeed.service.Service;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.time.Clock;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "rows",
    header = "Publish row changes, without the poller.",
    description =
        "Follows the events topic of a feed that runs elsewhere, so that reading data can have"
            + " machines and rights of its own. It takes the feed's catalogs or locations. Several"
            + " may run. Set rows.enabled=false on the pollers to leave the rows to this command.",
    footer = "snapfeed rows --config snapfeed.properties --set 'rows.tables=lake.shop.*'")
public final class RowsCommand implements Runnable {
  /** Beside a `run` in the same folder, that one's data directory is taken. */
  private static final String DEFAULT_DATA_DIR = "snapfeed-rows-data";

  @Mixin private LocationArguments locations;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Where large commits spill. Default: " + DEFAULT_DATA_DIR + ".")
  private @Nullable Path dataDir;

  @Mixin private KafkaOptions options;

  @Override
  public void run() {
    Settings settings =
        KafkaSettings.namingServers(
            locations
                .addTo(options.settings())
                .withDefault(KafkaSettings.DATA_DIR.key(), DEFAULT_DATA_DIR)
                .with(KafkaSettings.DATA_DIR.key(), dataDir)
                .load());
    Service.check(settings);
    try (Service service = Shutdown.stopping(() -> new Service(settings, Clock.systemUTC()))) {
      service.startRows();
      service.awaitEnd();
    }
  }
}
