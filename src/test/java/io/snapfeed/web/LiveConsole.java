package io.snapfeed.web;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.service.Service;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.TestFeed;
import java.nio.file.Path;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** What {@code snapfeed run} starts, in the test's process, over every table of a lake. */
final class LiveConsole implements AutoCloseable {
  final Http http;
  private final Service service;

  /** The settings are written as {@code key=value}. */
  LiveConsole(KafkaAccess kafka, Lake lake, Path folder, String... settings) {
    this(kafka, lake.properties(), folder, settings);
  }

  /** Watches the catalog {@code lake} with these properties. */
  LiveConsole(KafkaAccess kafka, Map<String, String> catalog, Path folder, String... settings) {
    Map<String, String> given =
        new HashMap<>(
            Map.of(
                "start", "earliest",
                "poll.interval", "100ms",
                "discovery.interval", "200ms",
                "status.interval", "1s",
                "shards", "2",
                "topic.partitions", "2"));
    catalog.forEach((key, value) -> given.put("catalog.lake." + key, value));
    Stream.of(settings)
        .map(line -> line.split("=", 2))
        .forEach(pair -> given.put(pair[0], pair[1]));
    service = new Service(TestFeed.settings(kafka, folder, given), Clock.systemUTC());
    service.start();
    http = new Http(service.addresses().get(0).replace("Console: ", ""));
  }

  @Override
  public void close() {
    service.stop();
    service.close();
  }
}
