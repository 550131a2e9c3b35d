package io.snapfeed.web;

import static io.snapfeed.web.Http.error;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.ControlRequest.Action;
import io.snapfeed.event.Glob;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class WebServerIT {
  private static final String TOKEN = "open-sesame";
  private static final String READER = "read-only";
  private static final String ORDERS = "{\"table\": \"lake.db.orders\"}";

  private final List<ControlRequest> sent = new CopyOnWriteArrayList<>();
  private final List<String> reasonsNotReady = new CopyOnWriteArrayList<>();
  private final PrometheusMeterRegistry metrics =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final CompletableFuture<Void> kafka = new CompletableFuture<>();
  private WebServer server;

  @AfterEach
  void stop() throws Exception {
    kafka.complete(null);
    server.close();
  }

  @Test
  void probesReportReadinessAndMetrics() throws IOException {
    Http http = serve("127.0.0.1", null, false);
    metrics.counter("snapfeed.example").increment();
    reasonsNotReady.add("Kafka is down.");

    assertThat(http.get("/healthz").body()).isEqualTo("ok\n");
    assertThat(http.get("/readyz").statusCode()).isEqualTo(503);
    assertThat(http.get("/readyz").body()).isEqualTo("Kafka is down.\n");
    assertThat(http.get("/metrics").body()).contains("snapfeed_example_total 1.0");
    reasonsNotReady.clear();
    assertThat(http.get("/readyz").statusCode()).isEqualTo(200);
  }

  @Test
  void controlRequestsAreSentOnceTheyAreWellFormed() throws IOException {
    Http http = serve("127.0.0.1", null, false);
    kafka.complete(null);

    assertThat(http.post("/control/pause", ORDERS).statusCode()).isEqualTo(202);
    assertThat(http.post("/control/wake", "{\"location\": \"s3://b/t/m.json\"}").statusCode())
        .isEqualTo(202);
    assertThat(error(http.post("/control/pause", "{\"table\": \"typo\"}")))
        .startsWith("404 The feed watches no table typo");
    assertThat(error(http.post("/control/pause", "{\"location\": \"/t\"}")))
        .startsWith("400 The body names no table");
    assertThat(error(http.post("/control/resume", ""))).startsWith("400 The body names no table");
    assertThat(error(http.post("/control/resume", "table=x")))
        .startsWith("400 The body is not JSON");
    assertThat(error(http.post("/control/baseline", " ".repeat(20_000)))).startsWith("413");
    assertThat(error(http.get("/control/pause"))).isEqualTo("405 /control/pause takes only POST.");
    assertThat(sent)
        .containsExactly(
            new ControlRequest(Action.PAUSE, "lake.db.orders"),
            new ControlRequest(Action.WAKE, "s3://b/t/m.json"));
  }

  @Test
  void requestsThatWaitForKafkaDoNotHoldUpTheProbes() throws IOException {
    Http http = serve("127.0.0.1", null, false);
    ExecutorService clients = Executors.newCachedThreadPool();
    List<CompletableFuture<String>> answers =
        Stream.generate(
                () ->
                    CompletableFuture.supplyAsync(
                        () -> error(http.post("/control/wake", ORDERS)), clients))
            .limit(40)
            .toList();
    await()
        .atMost(Snapfeed.PATIENCE)
        .until(() -> sent.size() == 16 && answers.stream().anyMatch(CompletableFuture::isDone));

    assertThat(http.get("/healthz").statusCode()).isEqualTo(200);
    kafka.completeExceptionally(new RetryLaterException("Cannot log in with hunter2."));
    assertThat(answers.stream().map(CompletableFuture::join))
        .contains("503 Cannot log in with ***.")
        .anyMatch(answer -> answer.startsWith("429"));
    clients.shutdown();
  }

  @Test
  void onLoopbackForeignHostsAndOriginsAreRefused() throws IOException {
    Http http = serve("127.0.0.1", null, false);
    kafka.complete(null);

    assertThat(http.raw("GET /echo/x", "localhost:1234")).startsWith("HTTP/1.1 200");
    assertThat(http.raw("GET /echo/x", "[::1]:1234")).startsWith("HTTP/1.1 200");
    assertThat(http.raw("GET /echo/x", "rebound.example")).startsWith("HTTP/1.1 403");
    assertThat(http.raw("GET /metrics", "127.0.0.1.example")).startsWith("HTTP/1.1 403");
    assertThat(error(http.post("/control/pause", ORDERS, "Origin", "https://other.example")))
        .startsWith("403");
    assertThat(error(http.post("/control/pause", ORDERS, "Origin", "null"))).startsWith("403");
    assertThat(
            http.get("/echo/x", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "image")
                .statusCode())
        .isEqualTo(403);
    assertThat(
            http.get("/echo/x", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
                .statusCode())
        .isEqualTo(200);
    assertThat(sent).isEmpty();
    assertThat(http.post("/control/pause", ORDERS, "Origin", http.url()).statusCode())
        .isEqualTo(202);
  }

  @Test
  void aTokenGuardsAllButProbesAndMetrics() throws IOException {
    Http http = serve("0.0.0.0", TOKEN, false);
    String basic = Base64.getEncoder().encodeToString(("anyone:" + TOKEN).getBytes(UTF_8));

    assertThat(Stream.of("/healthz", "/readyz", "/metrics"))
        .allMatch(path -> http.get(path).statusCode() == 200);
    assertThat(Stream.of("/echo/x", "/nothing", "/healthz/../echo/x"))
        .allMatch(path -> http.get(path).statusCode() == 401);
    assertThat(http.post("/control/wake", ORDERS).statusCode()).isEqualTo(401);
    assertThat(http.get("/echo/x", "Authorization", "Bearer " + TOKEN + "x").statusCode())
        .isEqualTo(401);
    assertThat(http.get("/echo/x", "Authorization", "Basic !").statusCode()).isEqualTo(401);
    assertThat(http.get("/echo/x", "Authorization", "Bearer " + TOKEN).statusCode()).isEqualTo(200);
    assertThat(http.get("/echo/x", "Authorization", "Basic " + basic).statusCode()).isEqualTo(200);
  }

  @Test
  void aReaderGetsOnlyTheRoutesThatAreMarkedForReaders() {
    Http http = serveWithReader();
    Http reader = http.withToken(READER);

    assertThat(error(http.get("/damaged"))).startsWith("401").contains("or a reader's");
    assertThat(error(reader.get("/echo/x"))).startsWith("403").contains("http.token");
    assertThat(http.withToken(TOKEN).get("/echo/x").body()).isEqualTo("x");
    assertThat(error(reader.get("/damaged")))
        .startsWith("500 The log is damaged")
        .doesNotContain("wages");
    assertThat(error(http.withToken(TOKEN).get("/damaged"))).contains("wages");
  }

  @Test
  void whereThereAreReadersProbesAndMetricsNameTablesOnlyToTheOperator() {
    Http http = serveWithReader();
    reasonsNotReady.add("Cannot read wages.");
    metrics.counter("snapfeed.first", "table", "wages").increment();
    metrics.counter("snapfeed.second", "alert", "a\nb", "table", "wages").increment();
    metrics.counter("snapfeed.all").increment();

    for (Http other : List.of(http, http.withToken(READER), http.withToken("a-wrong-token"))) {
      assertThat(other.get("/metrics").body())
          .contains("snapfeed_all_total 1.0\n")
          .doesNotContain("wages");
      assertThat(other.get("/readyz").statusCode()).isEqualTo(503);
      assertThat(other.get("/readyz").body()).doesNotContain("wages");
    }
    assertThat(http.withToken(TOKEN).get("/metrics").body()).isEqualTo(metrics.scrape());
    assertThat(http.withToken(TOKEN).get("/readyz").body()).contains("wages");
  }

  @Test
  void withoutReadersProbesAndMetricsAreWholeForAnyone() throws IOException {
    Http http = serve("127.0.0.1", TOKEN, false);
    reasonsNotReady.add("Cannot read wages.");
    metrics.counter("snapfeed.first", "table", "wages").increment();

    assertThat(http.get("/metrics").body()).contains("wages");
    assertThat(http.get("/readyz").body()).contains("wages");
  }

  @Test
  void offLoopbackAndWithoutATokenOnlyProbesAreServed() throws IOException {
    Http http = serve("0.0.0.0", null, false);

    assertThat(http.raw("GET /healthz", "10.1.2.3:8080")).startsWith("HTTP/1.1 200");
    assertThat(error(http.get("/echo/x")))
        .startsWith("403")
        .contains("http.token", "http.allow-anonymous");
  }

  @Test
  void theTokenCanBeTurnedOffByName() throws IOException {
    assertThat(serve("0.0.0.0", null, true).raw("GET /echo/x", "feed.example"))
        .startsWith("HTTP/1.1 200");
  }

  @Test
  void aPathParameterMayBeALocation() throws IOException {
    Http http = serve("127.0.0.1", null, false);

    assertThat(http.get("/echo/s3%3A%2F%2Fb%2F..%2Fa+b%25%5C%3B%C3%A9").body())
        .isEqualTo("s3://b/../a+b%\\;é");
    assertThat(http.raw("GET /echo/lake.`a.b`.c", "localhost")).endsWith("lake.`a.b`.c");
  }

  @Test
  void malformedRequestsGetAMessage() throws IOException {
    Http http = serve("127.0.0.1", null, false);

    assertThat(error(http.get("/echo/x?limt=1")))
        .isEqualTo("400 Unknown parameter limt. This route takes limit.");
    assertThat(error(http.get("/echo/x?limit=1&limit=2")))
        .startsWith("400 The parameter limit is given twice");
    assertThat(http.raw("GET /echo/%zz", "localhost"))
        .startsWith("HTTP/1.1 400")
        .contains("{\"error\":");
    assertThat(http.raw("GET /echo/x?limit=%ff%", "localhost"))
        .startsWith("HTTP/1.1 400")
        .contains("{\"error\":");
  }

  @Test
  void aPortInUseIsExplained() throws IOException {
    int port = URI.create(serve("127.0.0.1", null, false).url()).getPort();
    Guard guard = new Guard(InetAddress.getLoopbackAddress(), Optional.empty(), false);

    assertThatThrownBy(() -> WebServer.start(guard, port, List.of(), UnaryOperator.identity()))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll("127.0.0.1:" + port, "in use", "--set http.port=N");
  }

  private Http serve(String host, String token, boolean allowAnonymous) throws IOException {
    return serve(
        new Guard(InetAddress.getAllByName(host)[0], Optional.ofNullable(token), allowAnonymous));
  }

  private Http serveWithReader() {
    return serve(
        new Guard(
            InetAddress.getLoopbackAddress(), TOKEN, Map.of(READER, List.of(new Glob("shop.*")))));
  }

  private Http serve(Guard guard) {
    List<Route> routes = new ArrayList<>(Probes.routes(() -> reasonsNotReady, metrics));
    routes.addAll(new ControlRoutes(this::send, "typo"::equals).routes());
    routes.add(
        Route.get(
            "/echo/{name}",
            exchange -> exchange.text(200, exchange.parameters().required("name")),
            "limit"));
    routes.add(
        Route.get(
                "/damaged",
                exchange -> {
                  throw new CorruptLogException("A record of wages is out of place.");
                })
            .forReaders());
    server = WebServer.start(guard, 0, routes, text -> text.replace("hunter2", "***"));
    return new Http(server.url());
  }

  private CompletableFuture<Void> send(ControlRequest request) {
    sent.add(request);
    return kafka;
  }
}
