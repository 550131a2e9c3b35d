package io.snapfeed.service;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.demo.DemoLake;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.iceberg.catalog.CatalogConfig;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.service.settings.TableSettings;
import io.snapfeed.settings.Settings;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A sample lake that keeps committing until it is stopped, with or without a service. */
public final class Demo {
  public static final String CATALOG = "demo";

  /** The settings that suit a small lake on one machine. */
  public static final Map<String, String> DEFAULTS =
      Map.of(
          "start",
          "earliest",
          "poll.interval",
          "200ms",
          "status.interval",
          "2s",
          "shards",
          "2",
          "topic.partitions",
          "2",
          "log.level",
          "warn");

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
      keepCommitting(lake);
    }
  }

  /**
   * Writes a first round of commits, starts the service, and hands its records to the follower
   * until it ends.
   */
  public void run(
      Service service, Map<String, String> catalog, Runnable onStart, TopicReader.Follower follower)
      throws InterruptedException {
    service.data().folder("lake");
    DemoLake lake = service.own(open(CATALOG, catalog));
    for (int step = 0; step < lake.roundLength() && stopped.getCount() > 0; step++) {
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
            reader.follow(/* fromBeginning= */ true, follower);
          }
        });
    Thread writer = background(service, "demo-writer", () -> keepCommitting(lake));
    try {
      service.awaitEnd();
    } finally {
      stop();
      writer.join();
    }
  }

  private void keepCommitting(DemoLake lake) {
    try {
      while (!stopped.await(pace.toMillis(), TimeUnit.MILLISECONDS)) {
        step(lake);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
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
