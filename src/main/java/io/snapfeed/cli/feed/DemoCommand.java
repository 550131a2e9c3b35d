package io.snapfeed.cli.feed;

import static java.util.Objects.requireNonNull;

import io.snapfeed.cli.Shutdown;
import io.snapfeed.cli.options.DurationArgument;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.cli.rows.RowPrinter;
import io.snapfeed.demo.DemoLake;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.service.Demo;
import io.snapfeed.service.Service;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.service.settings.RowSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    header =
        "Try snapfeed with a Kafka broker, sample tables that keep changing, the feed and the"
            + " console.",
    description =
        "Everything runs in this process and listens on the loopback address. Ctrl-C stops the demo"
            + " and deletes its data, unless you give --data-dir.")
public final class DemoCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(DemoCommand.class);
  private static final int MAX_ROWS_PER_COMMIT = 10;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description =
          "Keep the sample tables and the log in this folder, and continue with them next time.")
  private @Nullable Path dataDir;

  @Option(
      names = "--pace",
      paramLabel = "DURATION",
      description = "The time between commits. Default: 2s.")
  private String pace = "2s";

  @Option(
      names = "--write-only",
      description =
          "Start no feed. Only keep committing sample data to the first catalog in the settings,"
              + " for a feed that runs elsewhere.")
  private boolean writeOnly;

  @Mixin private KafkaOptions options;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Duration interval = DurationArgument.parse("--pace", pace, Values::positiveDuration);
    Demo demo = new Demo(interval);
    Shutdown.onRequest(demo::stop);
    if (writeOnly) {
      demo.writeToFirstCatalog(options.settings().load());
      return 0;
    }
    Path folder = dataDir != null ? dataDir : Files.createTempDirectory("snapfeed-demo-");
    try {
      runEverything(demo, folder);
    } finally {
      if (dataDir == null) {
        delete(folder);
      }
    }
    return 0;
  }

  private void runEverything(Demo demo, Path folder) throws InterruptedException {
    Map<String, String> catalog = DemoLake.onDisk(folder.resolve("lake"));
    SettingsOptions given = options.settings().with(KafkaSettings.DATA_DIR.key(), folder);
    Demo.DEFAULTS.forEach(given::withDefault);
    catalog.forEach((key, value) -> given.with("catalog." + Demo.CATALOG + "." + key, value));
    Settings settings = given.load();

    Terminal.note("Starting a Kafka broker, a sample lake and the feed...");
    try (Service service = Shutdown.stopping(() -> new Service(settings, Clock.systemUTC()))) {
      demo.run(
          service,
          catalog,
          () -> Terminal.note(welcome(service, requireNonNull(catalog.get("warehouse")))),
          TopicPrinter.ofEvents(table -> true, /* json= */ false).quietly(),
          new RowPrinter(RowSettings.decoder(settings), table -> true, /* json= */ false)
              .quietly()
              .atMostPerCommit(MAX_ROWS_PER_COMMIT));
    }
  }

  private static String welcome(Service service, String warehouse) {
    String kafka =
        service.kafka().bootstrapServers().equals(EmbeddedBroker.address(9092))
            ? ""
            : " --kafka " + service.kafka().bootstrapServers();
    return """

    %s
    Warehouse: %s

    In another terminal:
      ./snapfeed tail --json%s
      ./snapfeed tail --rows%s
      ./snapfeed log demo.shop.orders%s
      ./snapfeed changes %s/shop/orders
    For your own tables, stop the demo and run:
      ./snapfeed scan /path/to/table
      ./snapfeed run /path/to/warehouse --set 'rows.tables=*'

    Each line below is read back from Kafka: an event, or a row of demo.shop.orders that is
    there at the start (=), new (+), updated (~) or deleted (-). Ctrl-C stops everything.
    """
        .formatted(
            String.join("\n", service.addresses()), warehouse, kafka, kafka, kafka, warehouse);
  }

  private static void delete(Path folder) {
    try {
      Utils.delete(folder.toFile());
    } catch (IOException e) {
      LOG.warn("Cannot delete {}: {}", folder, SnapfeedException.rootMessage(e));
    }
  }
}
