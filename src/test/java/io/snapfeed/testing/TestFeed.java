package io.snapfeed.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.codec.RecordEncoder;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.poll.Engine;
import io.snapfeed.feed.poll.FeedOptions;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.feed.watch.Instance;
import io.snapfeed.feed.watch.Schedule;
import io.snapfeed.history.BaselinePolicy;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.Sources;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.metadata.Redaction;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.publish.Publisher;
import io.snapfeed.kafka.publish.PublisherOptions;
import io.snapfeed.service.MemoryBudget;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * The real feed and publisher in the test's own process, on a real broker. It is much cheaper than
 * {@link Snapfeed}.
 */
public final class TestFeed implements AutoCloseable {
  public static final FeedOptions OPTIONS = options(Start.Mode.EARLIEST, 256 << 10, 4 << 20);

  private final KafkaAccess kafka;
  private final MeterRegistry registry = new SimpleMeterRegistry();
  private final Engine engine;
  private final Feed feed;
  private final Publisher publisher;
  private volatile RuntimeException failure;

  /** Watches every table of the lake from its earliest history, as JSON. */
  public TestFeed(KafkaAccess kafka, Lake lake) {
    this(
        kafka,
        OPTIONS,
        new JsonCodec(),
        context -> List.of(Sources.of(new CatalogConfig("lake", lake.properties()), context)));
  }

  public TestFeed(
      KafkaAccess kafka,
      FeedOptions options,
      RecordEncoder encoder,
      Function<SourceContext, List<TableSource>> sources) {
    this.kafka = kafka;
    FeedMetrics metrics = new FeedMetrics(registry);
    MetadataReader metadata = new MetadataReader(Redaction.DEFAULT, MemoryBudget.pool());
    String name = "test-" + UUID.randomUUID();
    Duration often = Duration.ofMillis(30);
    engine =
        new Engine(
            options,
            metadata,
            encoder,
            metrics,
            Path.of(System.getProperty("java.io.tmpdir")),
            Clock.systemUTC());
    feed =
        new Feed(
            engine,
            sources.apply(new SourceContext(Selection.ALL, metadata, metrics)),
            new Schedule(often, often, Duration.ofSeconds(1), Duration.ofMillis(200), 8),
            new Instance(name, text -> text));
    publisher =
        new Publisher(
            kafka,
            new PublisherOptions(
                2,
                2,
                Optional.empty(),
                options.partBytes(),
                options.transactionBytes(),
                name,
                "",
                Duration.ZERO),
            feed,
            new AnyFormatDecoder(),
            metrics);
    publisher.onFailure(reason -> failure = reason);
  }

  public static FeedOptions options(Start start, int partBytes, int transactionBytes) {
    return new FeedOptions(
        start,
        List.of(),
        new BaselinePolicy(0, 10_000),
        Duration.ofHours(1),
        0,
        partBytes,
        transactionBytes,
        false);
  }

  /**
   * Waits until every change made before this call is published, for these tables and all others
   * that the feed watches.
   */
  public TestFeed catchUp(String... tables) {
    long now = System.currentTimeMillis();
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .failFast(() -> assertThat(failure).isNull())
        .untilAsserted(
            () -> {
              assertThat(publisher.whyNotReady()).isEmpty();
              assertThat(feed.isSettled()).isTrue();
              assertThat(feed.statuses().stream().map(TableStatus::table))
                  .containsAll(List.of(tables));
              assertThat(feed.statuses())
                  .allSatisfy(
                      status ->
                          assertThat(status.checkedThroughMs())
                              .as("%s", status)
                              .isNotNull()
                              .isGreaterThan(now));
            });
    return this;
  }

  /** Waits for a status of the table that meets the condition. */
  public TableStatus awaitStatus(String table, Predicate<TableStatus> condition) {
    return await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .failFast(() -> assertThat(failure).isNull())
        .until(
            () ->
                feed.statuses().stream().filter(status -> status.table().equals(table)).findFirst(),
            status -> status.filter(condition).isPresent())
        .orElseThrow();
  }

  /** Waits for the publisher to give up, and returns why. */
  public RuntimeException awaitFailure() {
    return await().atMost(Snapfeed.PATIENCE).until(() -> failure, Objects::nonNull);
  }

  public List<FeedRecord> records(String table) {
    return TestKafka.records(kafka, table);
  }

  public MeterRegistry metrics() {
    return registry;
  }

  public Feed feed() {
    return feed;
  }

  @Override
  public void close() {
    publisher.close();
    feed.close();
    engine.close();
  }
}
