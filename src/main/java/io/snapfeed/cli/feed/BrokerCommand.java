package io.snapfeed.cli.feed;

import io.snapfeed.cli.Shutdown;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.service.DataDirectory;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "broker",
    header = "Run only the embedded Kafka broker, on the loopback address.",
    description =
        "Give it the data directory of a stopped `run`, and other commands can read the log that"
            + " the run wrote.")
public final class BrokerCommand implements Callable<Integer> {
  @Option(names = "--port", paramLabel = "N", description = "The port for clients. Default: 9092.")
  private @Nullable Integer port;

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "The data directory, which holds the broker's log. Default: snapfeed-data.")
  private @Nullable Path dataDir;

  @Mixin private SettingsOptions options;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Settings settings =
        options
            .with(KafkaSettings.BROKER_PORT.key(), port)
            .with(KafkaSettings.DATA_DIR.key(), dataDir)
            .load();
    CountDownLatch stopped = new CountDownLatch(1);
    Shutdown.onRequest(stopped::countDown);
    try (DataDirectory data = DataDirectory.open(settings.get(KafkaSettings.DATA_DIR));
        EmbeddedBroker broker =
            EmbeddedBroker.start(data.brokerLog(), settings.get(KafkaSettings.BROKER_PORT))) {
      Terminal.note("Kafka listens on " + broker.address() + ". Ctrl-C stops it.");
      stopped.await();
    }
    return 0;
  }
}
