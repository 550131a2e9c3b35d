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
    header = "Publish row changes in a process of their own, without polling tables.",
    description =
        "Reads the events topic of a feed that runs elsewhere, so that data files can be read on"
            + " other machines and with other rights. Give this command the same catalogs or"
            + " locations as the feed. You can run it on several machines. Set rows.enabled=false"
            + " for `run` to leave the row changes to this command.",
    footer = "snapfeed rows --config snapfeed.properties --set 'rows.tables=lake.shop.*'")
public final class RowsCommand implements Runnable {
  /** Beside a `run` in the same folder, that one's data directory is taken. */
  private static final String DEFAULT_DATA_DIR = "snapfeed-rows-data";

  @Mixin private LocationArguments locations;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "The data directory, where large commits spill to disk. Default: "
              + DEFAULT_DATA_DIR
              + ".")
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
