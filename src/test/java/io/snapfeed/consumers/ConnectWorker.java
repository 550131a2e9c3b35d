package io.snapfeed.consumers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.codec.Json;
import io.snapfeed.testing.Programs;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A standalone Kafka Connect worker with Debezium's plugin. It lives as long as the test JVM. */
final class ConnectWorker {
  private final HttpClient http = HttpClient.newHttpClient();
  private final String url;

  /** Its addresses and its plugin path replace those in the settings. */
  ConnectWorker(Map<String, String> settings) throws IOException {
    Path folder = Scratch.folder("connect");
    int port = Scratch.freePort();
    url = "http://127.0.0.1:" + port;
    Map<String, String> own = new TreeMap<>(settings);
    own.put("bootstrap.servers", TestKafka.address());
    own.put("listeners", url);
    own.put("plugin.path", Installed.folder("plugins").toString());
    Path file =
        Files.write(
            folder.resolve("worker.properties"),
            own.entrySet().stream().map(Object::toString).toList());
    Programs.serve(
        Installed.java(
            "connect",
            folder,
            List.of("org.apache.kafka.connect.cli.ConnectStandalone", file.toString())),
        folder,
        port);
    await()
        .atMost(Snapfeed.PATIENCE)
        .ignoreExceptions()
        .until(() -> send("GET", "/health", "").statusCode() == 200);
  }

  void start(Map<String, String> connector) throws IOException, InterruptedException {
    HttpResponse<String> answer =
        send(
            "PUT",
            "/connectors/" + connector.get("name") + "/config",
            Json.MAPPER.writeValueAsString(connector));
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(201);
  }

  /** The stack trace that ended the connector's task; empty while there is none. */
  String failure(String name) throws IOException, InterruptedException {
    return Json.MAPPER
        .readTree(send("GET", "/connectors/" + name + "/status", "").body())
        .at("/tasks/0/trace")
        .asText();
  }

  void stop(String name) throws IOException, InterruptedException {
    send("DELETE", "/connectors/" + name, "");
  }

  private HttpResponse<String> send(String method, String path, String body)
      throws IOException, InterruptedException {
    return http.send(
        HttpRequest.newBuilder(URI.create(url + path))
            .timeout(Snapfeed.PATIENCE)
            .header("Content-Type", "application/json")
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
