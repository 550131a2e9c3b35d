package io.snapfeed.web;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.awaitility.Awaitility;

/** A client of one server under test, with a token unless that is empty. */
record Http(String url, String token) {
  private static final HttpClient CLIENT =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  Http(String url) {
    this(url, "");
  }

  Http withToken(String value) {
    return new Http(url, value);
  }

  /** The server that a command announces. */
  static Http of(Snapfeed command) {
    return new Http(command.awaitOutput("Console: +(http://\\S+)\\s").group(1));
  }

  static String path(String table) {
    return "/api/tables/" + URLEncoder.encode(table, UTF_8).replace("+", "%20");
  }

  /** The address of a table's page in the console. The tab may have a query. */
  String page(String table, String tab) {
    return url + path(table).replace("/api/tables/", "/#/table/") + "/" + tab;
  }

  /** Asks until the answer is successful and as wanted. */
  JsonNode await(String path, Predicate<JsonNode> wanted) {
    return await(path, Duration.ofMillis(50), wanted);
  }

  JsonNode await(String path, Duration pause, Predicate<JsonNode> wanted) {
    return parse(
        Awaitility.await()
            .atMost(Snapfeed.PATIENCE)
            .pollInterval(pause)
            .until(
                () -> get(path).body(),
                body -> !parse(body).has("error") && wanted.test(parse(body))));
  }

  /** Waits until the views have the table's current metadata version, and its events. */
  void awaitVersion(String name, Table table) {
    JsonNode answer =
        await(
            path(name),
            it -> it.at("/state/metadata_location").asText().equals(Lake.metadataLocation(table)));
    await(path(name) + "/events/" + answer.at("/state/sequence"), event -> true);
  }

  HttpResponse<String> get(String path, String... headers) {
    return send(request(path, headers), HttpResponse.BodyHandlers.ofString());
  }

  HttpResponse<String> post(String path, String body, String... headers) {
    return send(
        request(path, headers).POST(HttpRequest.BodyPublishers.ofString(body)),
        HttpResponse.BodyHandlers.ofString());
  }

  HttpResponse<InputStream> open(String path, String... headers) {
    return send(request(path, headers), HttpResponse.BodyHandlers.ofInputStream());
  }

  /** The body of a successful answer. */
  JsonNode json(String path) {
    HttpResponse<String> response = get(path);
    assertThat(response.statusCode()).as("%s: %s", path, response.body()).isEqualTo(200);
    return parse(response.body());
  }

  /** Sends a request as written, which may be one that the JDK's client refuses to make. */
  String raw(String requestLine, String host) throws IOException {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), URI.create(url).getPort())) {
      socket
          .getOutputStream()
          .write(
              (requestLine + " HTTP/1.1\r\nHost: " + host + "\r\nConnection: close\r\n\r\n")
                  .getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  static JsonNode parse(String json) {
    return Json.read(json.getBytes(UTF_8), JsonNode.class, "The answer");
  }

  /** The status and the message of a failure. */
  static String error(HttpResponse<String> response) {
    return response.statusCode() + " " + parse(response.body()).path("error").asText();
  }

  private HttpRequest.Builder request(String path, String... headers) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(url + path)).timeout(Snapfeed.PATIENCE);
    if (!token.isEmpty()) {
      request.header("Authorization", "Bearer " + token);
    }
    return headers.length == 0 ? request : request.headers(headers);
  }

  private static <T> HttpResponse<T> send(
      HttpRequest.Builder request, HttpResponse.BodyHandler<T> handler) {
    return CLIENT.sendAsync(request.build(), handler).join();
  }
}
