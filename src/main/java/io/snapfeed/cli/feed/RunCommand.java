package io.snapfeed.cli.feed;

import io.snapfeed.cli.Shutdown;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.LocationArguments;
import io.snapfeed.cli.output.Terminal;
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
    name = "run",
    header = "Publish the changes of tables to Kafka.",
    description =
        "Watches the tables that the settings select, and the tables at each LOCATION. If you name"
            + " no Kafka, the command starts an embedded broker, which keeps its log in the data"
            + " directory. After a restart, the feed resumes where it stopped.",
    footer = {
      "snapfeed run /data/warehouse",
      "snapfeed run s3://lake/db/orders --kafka kafka:9092",
      "snapfeed run --config snapfeed.properties"
    })
public final class RunCommand implements Runnable {
  @Mixin private LocationArguments locations;

  @Option(
      names = "--once",
      description =
          "Publish what is new in every table, and then exit. The exit status is 1 if a table"
              + " failed.")
  private boolean once;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "The data directory, where this instance keeps its files. Default: snapfeed-data.")
  private @Nullable Path dataDir;

  @Mixin private KafkaOptions options;

  @Override
  public void run() {
    Settings settings =
        locations.addTo(options.settings()).with(KafkaSettings.DATA_DIR.key(), dataDir).load();
    Service.check(settings);
    try (Service service = Shutdown.stopping(() -> new Service(settings, Clock.systemUTC()))) {
      if (once) {
        service.runOnce(Terminal::note);
      } else {
        service.start();
        service.awaitEnd();
      }
    }
  }
}
