package io.snapfeed.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.service.Service;
import io.snapfeed.service.TableSources;
import io.snapfeed.service.settings.AllSettings;
import io.snapfeed.settings.Settings;
import io.snapfeed.testing.rows.RowLog;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The service in the test's own process, on a real broker. It is much cheaper than {@link
 * Snapfeed}.
 */
public final class TestFeed implements AutoCloseable {
  /** It looks often and reads all history. The views and triggers have tests of their own. */
  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("start", "earliest"),
          Map.entry("poll.interval", "30ms"),
          Map.entry("discovery.interval", "30ms"),
          Map.entry("status.interval", "1s"),
          Map.entry("retry.max-backoff", "200ms"),
          Map.entry("workers", "8"),
          Map.entry("shards", "2"),
          Map.entry("topic.partitions", "2"),
          Map.entry("gap.grace", "1h"),
          Map.entry("views.enabled", "false"),
          Map.entry("triggers.enabled", "false"));

  private final Path folder = Scratch.folder("feed");
  private final Clock clock;
  private final Service service;
  private final Feed feed;
  private volatile RuntimeException failure;

  /** Watches every table of the lake. The settings are written as {@code key=value}. */
  public TestFeed(KafkaAccess kafka, Lake lake, String... settings) {
    this(kafka, lake.properties(), Clock.systemUTC(), source -> source, settings);
  }

  /**
   * Watches the catalog {@code lake} with these properties, through whatever the wrapper makes of
   * it.
   */
  public TestFeed(
      KafkaAccess kafka,
      Map<String, String> catalog,
      Clock clock,
      UnaryOperator<TableSource> wrapper,
      String... settings) {
    Map<String, String> given = new HashMap<>(DEFAULTS);
    catalog.forEach((key, value) -> given.put("catalog.lake." + key, value));
    Stream.of(settings)
        .map(line -> line.split("=", 2))
        .forEach(pair -> given.put(pair[0], pair[1]));
    Settings loaded = settings(kafka, folder, given);
    this.clock = clock;
    service = new Service(loaded, clock);
    feed =
        service.start(context -> TableSources.of(loaded, context).stream().map(wrapper).toList());
    Threads.start(
        "end",
        () -> {
          try {
            service.awaitEnd();
          } catch (RuntimeException e) {
            failure = e;
          }
        });
  }

  /** The settings of a service on this Kafka, with this data directory and any free HTTP port. */
  public static Settings settings(KafkaAccess kafka, Path folder, Map<String, String> more) {
    Map<String, String> given =
        new HashMap<>(
            Map.of(
                "topic.prefix",
                kafka.topics().prefix(),
                "data.dir",
                folder.toString(),
                "http.port",
                "0"));
    kafka.properties().forEach((key, value) -> given.put("kafka." + key, value));
    given.putAll(more);
    return AllSettings.load(Map.of(), null, Map.of(), given);
  }

  /**
   * Waits until every change made before this call is published, for these tables and all others
   * that the feed watches.
   */
  public TestFeed catchUp(String... tables) {
    long now = clock.millis();
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .failFast(() -> assertThat(failure).isNull())
        .untilAsserted(
            () -> {
              assertThat(service.reasonsNotReady()).isEmpty();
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

  /**
   * Catches up, and then waits until each table's row changes are published or have stopped. The
   * settings must have {@code rows.tables}.
   */
  public TestFeed catchUpRows(String... tables) {
    catchUp(tables);
    awaitSettled(service.rows().orElseThrow());
    return this;
  }

  /** Catches up, and then waits until the triggers, webhooks and routes have done all they can. */
  public TestFeed catchUpStages(String... tables) {
    catchUp(tables);
    service.stages().forEach(TestFeed::awaitSettled);
    return this;
  }

  private static void awaitSettled(StageRunner stage) {
    var soon =
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInterval(Duration.ofMillis(10))
            .pollDelay(Duration.ZERO);
    soon.until(soon.until(stage::settledTest, Optional::isPresent).orElseThrow()::getAsBoolean);
  }

  /** Waits until {@code /readyz} would answer 200, and no longer. */
  public TestFeed awaitReady() {
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(1))
        .until(() -> service.reasonsNotReady().isEmpty());
    return this;
  }

  public List<StageRunner> stages() {
    return service.stages();
  }

  /** Waits for a status of the table's row changes that meets the condition. */
  public StageStatus awaitRows(String table, Predicate<StageStatus> condition) {
    return await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofMillis(10))
        .until(
            () ->
                service.rows().orElseThrow().statuses().stream()
                    .filter(status -> status.table().equals(table))
                    .findFirst(),
            status -> status.filter(condition).isPresent())
        .orElseThrow();
  }

  public RowLog rows(String table) {
    return RowLog.read(service.kafka(), table);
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

  /** Waits for the service to give up, and returns why. */
  public RuntimeException awaitFailure() {
    return await().atMost(Snapfeed.PATIENCE).until(() -> failure, Objects::nonNull);
  }

  public List<FeedRecord> records(String table) {
    return TestKafka.records(service.kafka(), table);
  }

  public MeterRegistry metrics() {
    return service.metrics();
  }

  @Override
  public void close() {
    service.stop();
    service.close();
    Scratch.delete(folder);
  }
}
