package io.snapfeed.web;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.service.Service;
import io.snapfeed.testing.TestFeed;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;

/** What {@code snapfeed console} starts, in the test's process, over a log that the test writes. */
final class SyntheticConsole implements AutoCloseable {
  final Http http;
  private final Service service;
  private final ApiDocument document;

  SyntheticConsole(KafkaAccess kafka, Path folder) {
    this(kafka, folder, Map.of());
  }

  SyntheticConsole(KafkaAccess kafka, Path folder, Map<String, String> settings) {
    service = new Service(TestFeed.settings(kafka, folder, settings), Clock.systemUTC());
    service.startConsole();
    http = new Http(service.addresses().get(0).replace("Console: ", ""));
    document = new ApiDocument(http.json("/api/openapi.json"));
  }

  /** Waits until the views have a table up to this record. */
  void await(String table, long sequence) {
    http.await(Http.path(table), answer -> answer.at("/state/sequence").asLong() == sequence);
    http.await(Http.path(table) + "/events/" + sequence, event -> true);
  }

  /** An answer about a table, held to the OpenAPI document. */
  JsonNode get(String table, String rest) {
    JsonNode answer = http.json(Http.path(table) + rest);
    document.check(Http.path(table) + rest, answer);
    return answer;
  }

  @Override
  public void close() {
    service.stop();
    service.close();
  }
}
