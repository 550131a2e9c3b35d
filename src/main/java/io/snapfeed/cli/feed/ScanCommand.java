package io.snapfeed.cli.feed;

import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.snapfeed.cli.options.SettingsOptions;
import io.snapfeed.cli.output.EventLines;
import io.snapfeed.cli.output.Terminal;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.Batch;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.Outlet;
import io.snapfeed.feed.poll.Engine;
import io.snapfeed.feed.poll.FeedOptions;
import io.snapfeed.history.BaselinePolicy;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.Sources;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.Units;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.service.settings.TableArgument;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "scan",
    header = "Print one table's retained history, without Kafka.",
    description = {
      "",
      "Prints the records that a feed with start=earliest would publish now. It only reads the"
          + " table.",
      ""
    },
    footer = {
      "",
      "Examples:",
      "  snapfeed scan /data/warehouse/db/orders",
      "  snapfeed scan lake.db.orders --config snapfeed.properties",
      "  snapfeed scan s3://lake/db/orders --set storage.client.region=eu-west-1 --json"
    })
public final class ScanCommand implements Runnable {
  private static final int MAX_NAMES = 3;

  @Parameters(
      paramLabel = "TABLE",
      description =
          "A table's folder, one of its metadata files, or its name in a catalog of the settings.")
  private String table = "";

  @Option(names = "--json", description = "Print every record whole, as JSON Lines.")
  private boolean json;

  @Mixin private SettingsOptions options;

  @Override
  public void run() {
    Settings settings = options.load();
    FeedOptions usual = FeedSettings.options(settings);
    // There is no later poll in which a missing file could come back, and no retention to outlast.
    FeedOptions once =
        new FeedOptions(
            settings.isGiven(FeedSettings.START) ? usual.start() : Start.Mode.EARLIEST,
            usual.followedBranches(),
            new BaselinePolicy(0, Integer.MAX_VALUE),
            Duration.ZERO,
            usual.maxVersions(),
            usual.partBytes(),
            usual.transactionBytes(),
            usual.withStatistics());
    SourceContext context = TableSources.context(settings, RequestMeter.NONE);
    Optional<CatalogConfig> catalog = TableSources.catalogOf(TableArgument.name(table), settings);
    try (TableSource source =
            catalog.isPresent()
                ? Sources.of(catalog.get(), context)
                : Sources.at(table, settings.family(TableSettings.STORAGE), context);
        Engine engine =
            new Engine(
                once,
                context.metadata(),
                new JsonCodec(),
                new FeedMetrics(new CompositeMeterRegistry()),
                Path.of(System.getProperty("java.io.tmpdir")),
                Clock.systemUTC())) {
      engine.scan(
          source,
          catalog.isPresent() ? TableArgument.name(table) : onlyTable(source),
          new Printer(json));
    }
  }

  private static String onlyTable(TableSource source) {
    Set<String> tables = source.list();
    if (tables.isEmpty()) {
      throw new ActionRequiredException(
          "There is no Iceberg table at "
              + source.name()
              + ": no metadata folder there holds a *.metadata.json file.");
    } else if (!tables.contains(source.name())) {
      throw new UsageException(
          source.name()
              + " is not a table, but holds "
              + Units.count(tables.size(), "table")
              + ". Name one, such as "
              + tables.stream().sorted().limit(MAX_NAMES).collect(Collectors.joining(" or ")));
    }
    return source.name();
  }

  private static final class Printer implements Outlet {
    private final boolean json;
    private final EventLines lines = new EventLines(/* namesTable= */ false);

    Printer(boolean json) {
      this.json = json;
    }

    @Override
    public CompletableFuture<Void> publish(Batch batch) {
      for (Batch.Entry record : batch.records()) {
        if (json) {
          Terminal.line(record.value().array());
        } else {
          lines.add(new JsonCodec().decode(record.value().array())).ifPresent(Terminal::line);
        }
      }
      Terminal.flush();
      return CompletableFuture.completedFuture(null);
    }

    @Override
    public void report(TableStatus status) {}
  }
}
