package io.snapfeed.service;

import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.Batch;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.Outlet;
import io.snapfeed.feed.poll.Engine;
import io.snapfeed.feed.poll.FeedOptions;
import io.snapfeed.history.BaselinePolicy;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.service.settings.FeedSettings;
import io.snapfeed.settings.Settings;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One pass over one table's retained history, without Kafka. */
public record Scan(Consumer<List<byte[]>> output) implements Outlet {

  /** Hands the table's records to the output as JSON, a few at a time. */
  public static void run(
      Settings settings, String table, Clock clock, Consumer<List<byte[]>> output) {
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

    try (OneTable one = OneTable.open(settings, table, context);
        Engine engine =
            new Engine(
                once,
                context.metadata(),
                new JsonCodec(),
                new FeedMetrics(new CompositeMeterRegistry(), clock),
                Path.of(System.getProperty("java.io.tmpdir")),
                clock)) {
      engine.scan(one.source(), one.name(), new Scan(output));
    }
  }

  @Override
  public CompletableFuture<Void> publish(Batch batch) {
    output.accept(batch.records().stream().map(record -> record.value().array()).toList());
    return CompletableFuture.completedFuture(null);
  }

  @Override
  public void report(TableStatus status) {}
}
