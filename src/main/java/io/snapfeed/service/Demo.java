package io.snapfeed.service;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.demo.DemoLake;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.rows.stage.RowTail;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A sample lake that keeps committing until it is stopped, with or without a service. */
public final class Demo {
  public static final String CATALOG = "demo";

  /**
   * The settings that suit a small lake on one machine. The key is named because a lake from
   * release 0.1.0 has no identifier fields. Nobody operates a demo, so a loss is mended unasked.
   */
  public static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("start", "earliest"),
          Map.entry("poll.interval", "200ms"),
          Map.entry("status.interval", "2s"),
          Map.entry("shards", "2"),
          Map.entry("topic.partitions", "2"),
          Map.entry("rows.tables", CATALOG + ".shop.orders"),
          Map.entry("rows.key", CATALOG + ".shop.orders:id"),
          Map.entry("rows.on-loss", "restate"),
          Map.entry("log.level", "warn"));

  private static final int MAX_START_SECONDS = 30;

  private final Duration pace;
  private final CountDownLatch stopped = new CountDownLatch(1);

  /** Takes the time between commits. */
  public Demo(Duration pace) {
    this.pace = pace;
  }

  public void stop() {
    stopped.countDown();
  }

  public void writeToFirstCatalog(Settings settings) throws IOException {
    CatalogConfig catalog =
        TableSettings.catalogs(settings).stream()
            .findFirst()
            .orElseThrow(
                () ->
                    new UsageException(
                        "--write-only needs a catalog to write to, as in --set"
                            + " catalog.lake.type=rest --set catalog.lake.uri=URL."));
    try (DemoLake lake = open(catalog.storedName(), catalog.libraryProperties())) {
      keepCommitting(lake, () -> true);
    }
  }

  /**
   * Gives a new lake a first round of commits, starts the service, and until it ends hands over all
   * its events and its new row changes. A kept lake gets no such round, whose expiry could take
   * files that the service has yet to read.
   */
  public void run(
      Service service,
      Map<String, String> catalog,
      Runnable onStart,
      TopicReader.Follower events,
      RowTail.Listener rows)
      throws InterruptedException {
    service.data().folder("lake");
    DemoLake lake = service.own(open(CATALOG, catalog));
    for (int step = 0;
        lake.isNew() && step < lake.roundLength() && stopped.getCount() > 0;
        step++) {
      step(lake);
    }
    service.start();
    onStart.run();
    TopicReader reader = new TopicReader(service.kafka(), service.kafka().topics().events());
    service.own(reader::stop);
    background(
        service,
        "demo-tail",
        () -> {
          try (reader) {
            reader.follow(/* fromBeginning= */ true, events);
          }
        });
    RowTail tail = new RowTail(service.kafka());
    service.own(tail::stop);
    background(
        service,
        "demo-row-tail",
        () -> {
          try (tail) {
            tail.follow(/* fromBeginning= */ false, rows);
          }
        });
    Thread writer =
        background(service, "demo-writer", () -> keepCommitting(lake, () -> hasRows(service)));
    try {
      service.awaitEnd();
    } finally {
      stop();
      writer.join();
    }
  }

  /** Gives the service a while to start, so that each commit's rows are printed below its event. */
  private void keepCommitting(DemoLake lake, BooleanSupplier isFollowed) {
    try {
      int seconds = 0;
      while (!isFollowed.getAsBoolean()
          && seconds < MAX_START_SECONDS
          && !stopped.await(1, TimeUnit.SECONDS)) {
        seconds++;
      }
      while (!stopped.await(pace.toMillis(), TimeUnit.MILLISECONDS)) {
        step(lake);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Whether some rows are published, or none are wanted. */
  private static boolean hasRows(Service service) {
    return service
        .rows()
        .map(
            rows ->
                rows.statuses().stream()
                    .anyMatch(status -> status.position() != null && status.position() > 0))
        .orElse(true);
  }

  private static DemoLake open(String name, Map<String, String> catalog) {
    try {
      return new DemoLake(name, catalog);
    } catch (RuntimeException e) {
      throw cannotWrite(e);
    }
  }

  private static void step(DemoLake lake) {
    try {
      lake.step();
    } catch (RuntimeException e) {
      throw cannotWrite(e);
    }
  }

  private static ActionRequiredException cannotWrite(RuntimeException e) {
    return new ActionRequiredException(
        "Cannot write the sample tables: " + SnapfeedException.rootMessage(e), e);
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
}
