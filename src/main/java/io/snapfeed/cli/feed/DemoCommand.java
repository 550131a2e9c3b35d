package io.snapfeed.cli.feed;

import static java.util.Objects.requireNonNull;

import io.snapfeed.cli.Shutdown;
import io.snapfeed.cli.options.DurationArgument;
import io.snapfeed.cli.options.KafkaOptions;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.demo.DemoLake;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.service.Service;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.KafkaSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.settings.Values;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    header = "Try it: a broker, a sample lake that keeps committing, the feed and the console.",
    description = {
      "",
      "Everything runs in this process, on loopback, and is deleted at Ctrl-C unless --data-dir"
          + " keeps it.",
      ""
    })
public final class DemoCommand implements Callable<Integer> {
  private static final Logger LOG = LoggerFactory.getLogger(DemoCommand.class);
  private static final String CATALOG = "demo";

  @Option(
      names = "--data-dir",
      paramLabel = "DIR",
      description = "Keep the lake and the log here, and carry on from them next time.")
  private @Nullable Path dataDir;

  @Option(
      names = "--pace",
      paramLabel = "DURATION",
      description = "The time between commits. Default: 2s.")
  private String pace = "2s";

  @Option(
      names = "--write-only",
      description =
          "Only keep committing, to the first catalog in the settings, for a feed that runs"
              + " elsewhere.")
  private boolean writeOnly;

  @Mixin private KafkaOptions options;

  @Override
  public Integer call() throws IOException, InterruptedException {
    Duration interval = DurationArgument.parse("--pace", pace, Values::positiveDuration);
    CountDownLatch stopped = new CountDownLatch(1);
    Shutdown.onRequest(stopped::countDown);
    if (writeOnly) {
      CatalogConfig catalog =
          TableSources.catalogs(options.settings().load()).stream()
              .findFirst()
              .orElseThrow(
                  () ->
                      new UsageException(
                          "--write-only needs a catalog to write to, as in --set"
                              + " catalog.lake.type=rest --set catalog.lake.uri=URL."));
      try (DemoLake lake =
          writing(() -> new DemoLake(catalog.storedName(), catalog.libraryProperties()))) {
        keepCommitting(lake, interval, stopped);
      }
      return 0;
    }
    Path folder = dataDir != null ? dataDir : Files.createTempDirectory("snapfeed-demo-");
    try {
      runEverything(folder, interval, stopped);
    } finally {
      if (dataDir == null) {
        delete(folder);
      }
    }
    return 0;
  }

  private void runEverything(Path folder, Duration interval, CountDownLatch stopped)
      throws IOException, InterruptedException {
    Map<String, String> catalog = DemoLake.onDisk(folder.resolve("lake"));
    SettingsOptions given =
        options
            .settings()
            .with(KafkaSettings.DATA_DIR.key(), folder)
            .withDefault(FeedSettings.START.key(), "earliest")
            .withDefault(FeedSettings.POLL.key(), "200ms")
            .withDefault(FeedSettings.STATUS.key(), "2s")
            .withDefault(FeedSettings.SHARDS.key(), "2")
            .withDefault(KafkaSettings.PARTITIONS.key(), "2")
            .withDefault("log.level", "warn");
    catalog.forEach((key, value) -> given.with("catalog." + CATALOG + "." + key, value));
    Settings settings = given.load();
    Terminal.note("Starting a Kafka broker, a sample lake and the feed...");
    try (Service service = new Service(settings, /* once= */ false)) {
      service.data().folder("lake");
      DemoLake lake = service.own(writing(() -> new DemoLake(CATALOG, catalog)));
      for (int step = 0; step < lake.roundLength() && stopped.getCount() > 0; step++) {
        step(lake);
      }
      service.startFeatures();
      Terminal.note(welcome(service, requireNonNull(catalog.get("warehouse"))));
      TopicReader reader = new TopicReader(service.kafka(), service.kafka().topics().events());
      service.own(reader::stop);
      background(
          service,
          "demo-tail",
          () -> {
            try (reader) {
              reader.follow(
                  /* fromBeginning= */ true,
                  new TopicPrinter(new AnyFormatDecoder(), table -> true, /* json= */ false)
                      .quietly());
            }
          });
      Thread writer =
          background(service, "demo-writer", () -> keepCommitting(lake, interval, stopped));
      try {
        service.awaitEnd();
      } finally {
        stopped.countDown();
        writer.join();
      }
    }
  }

  private static void keepCommitting(DemoLake lake, Duration interval, CountDownLatch stopped) {
    try {
      while (!stopped.await(interval.toMillis(), TimeUnit.MILLISECONDS)) {
        step(lake);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static void step(DemoLake lake) {
    writing(
        () -> {
          lake.step();
          return lake;
        });
  }

  private static <T> T writing(Supplier<T> work) {
    try {
      return work.get();
    } catch (RuntimeException e) {
      throw new ActionRequiredException(
          "Cannot write the sample tables: " + SnapfeedException.rootMessage(e), e);
    }
  }

  private static Thread background(Service service, String name, Runnable work) {
    return Threads.start(
        name,
        () -> {
          try {
            work.run();
          } catch (RuntimeException e) {
            service.fail(e);
          }
        });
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
      ./snapfeed log demo.shop.orders%s
    For your own tables, stop the demo and run:
      ./snapfeed scan /path/to/table
      ./snapfeed run /path/to/warehouse

    Each line below is an event read back from Kafka. Ctrl-C stops everything.
    """
        .formatted(String.join("\n", service.addresses()), warehouse, kafka, kafka);
  }

  private static void delete(Path folder) {
    try (Stream<Path> paths = Files.walk(folder)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(path);
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.warn("Cannot delete {}: {}", folder, SnapfeedException.rootMessage(e));
    }
  }
}
