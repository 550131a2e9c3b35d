package io.snapfeed.cli;

import static io.snapfeed.testing.Snapfeed.PATIENCE;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.snapfeed.event.EventType;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Programs;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestS3;
import io.snapfeed.testing.rows.RowLog;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the compose file's feed, writer and receiver as plain processes, and holds the other
 * deployed files to that feed.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class DeploymentIT {
  private static final Pattern METRIC =
      Pattern.compile("\\b((?:snapfeed|jvm|process)_[a-z_]+)(\\{[^}]*})?");
  private static final Pattern LABEL = Pattern.compile("\\w+=\"\\w+\"");

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final int receiverPort = Scratch.freePort();
  private JsonNode compose;
  private KafkaAccess kafka;
  private Endpoint http;

  @BeforeAll
  void composeUp(@TempDir Path folder) throws Exception {
    kafka = TestKafka.newFeed();
    compose = yaml("docker-compose.yml");
    Path settings =
        Files.writeString(
            folder.resolve("snapfeed.properties"),
            compose
                .at("/configs/settings/content")
                .asText()
                .replace("kafka:19092", kafka.bootstrapServers())
                .replace("http://catalog:8181", restCatalog(folder))
                .replace("//receiver:8000", "//127.0.0.1:" + receiverPort)
                .replace("http://s3:9000", TestS3.endpoint())
                .replace(
                    compose.at("/services/s3/environment/S3PROXY_IDENTITY").asText(),
                    TestS3.ACCESS_KEY)
                .replace(
                    compose.at("/services/s3/environment/S3PROXY_CREDENTIAL").asText(),
                    TestS3.SECRET_KEY));
    Function<String, List<String>> command =
        service ->
            compose
                .at("/services/" + service + "/command")
                .valueStream()
                .map(
                    word ->
                        word.asText()
                            .replace(
                                compose.at("/x-snapfeed/configs/0/target").asText(),
                                settings.toString()))
                .toList();

    opened.push(Snapfeed.start(folder, command.apply("writer")));
    // Archiving, wake-ups and an alert are on so that their metrics are served.
    Snapfeed feed =
        Snapfeed.start(
            folder,
            command.apply("feed"),
            "--set=topic.prefix=" + kafka.topics().prefix(),
            "--set=archive.location=" + folder.resolve("archive"),
            "--set=wake.topic=" + kafka.topics().control(),
            "--set=alert.late.max-age=1ms",
            "--set=metrics.table-labels=true");
    opened.push(feed);
    http = Endpoint.ready(feed);
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(http.get("/metrics").body())
                    .contains(
                        "snapfeed_table_lag_seconds{table=\"lake.shop.orders\"",
                        "snapfeed_table_alert{",
                        "snapfeed_table_last_change_removed_ratio{",
                        "snapfeed_rows_table_lag_seconds{table=\"lake.shop.orders\""));
  }

  @AfterAll
  void composeDown() throws Exception {
    for (AutoCloseable part : opened) {
      part.close();
    }
  }

  @Test
  void theFeedPublishesWhatTheSampleWriterCommits() {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(TestKafka.records(kafka, "lake.shop.orders"))
                    .anyMatch(
                        record ->
                            record.envelope().type() == EventType.SNAPSHOT_COMMITTED
                                && !record.files().added().isEmpty()));
  }

  @Test
  void itPublishesTheRowsThatTheSampleWriterChangesOnS3() {
    await()
        .atMost(PATIENCE)
        .untilAsserted(
            () ->
                assertThat(RowLog.read(kafka, "lake.shop.orders").numbered())
                    .map(RowLog.Change::op)
                    .contains("c", "u"));
    assertThat(http.get("/metrics").body()).containsPattern("snapfeed_rows_read_bytes_total [1-9]");
  }

  /** It starts after the feed, as it may under compose. It prints a job only for a signed call. */
  @Test
  void theReceiverStartsAJobForTheFirstCommit(@TempDir Path folder) throws IOException {
    JsonNode service = compose.at("/services/receiver");
    JsonNode script = service.at("/configs/0");
    Map<String, String> local =
        Map.of(
            "python3",
            Programs.require("python3", List.of()).toString(),
            script.get("target").asText(),
            compose.at("/configs/" + script.get("source").asText() + "/file").asText(),
            "0.0.0.0",
            "127.0.0.1",
            "8000",
            "" + receiverPort,
            "/var/lib/receiver/calls.db",
            folder.resolve("calls.db").toString());
    Path log = folder.resolve("log");
    ProcessBuilder command =
        new ProcessBuilder(
                service
                    .get("command")
                    .valueStream()
                    .map(word -> requireNonNull(local.get(word.asText()), word.asText()))
                    .toList())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    service
        .get("environment")
        .forEachEntry((name, value) -> command.environment().put(name, value.asText()));
    Process receiver = command.start();
    opened.push(receiver::destroyForcibly);

    await()
        .atMost(PATIENCE)
        .failFast(() -> assertThat(receiver.isAlive()).as(Files.readString(log)).isTrue())
        .untilAsserted(
            () ->
                assertThat(Files.readString(log)).contains("Job for lake.shop.orders #2: append"));
  }

  @Test
  void thePodsProbesAreServed() throws IOException {
    assertThat(yaml("k8s/deployment.yaml").findValues("httpGet"))
        .hasSize(3)
        .allSatisfy(
            probe -> assertThat(http.get(probe.get("path").asText()).statusCode()).isEqualTo(200));
  }

  @ParameterizedTest
  @ValueSource(strings = {"k8s/monitoring/alerts.yaml", "k8s/monitoring/dashboard.json"})
  void everyQueryNamesSeriesThatAreServed(String file) throws IOException {
    List<String> served = http.get("/metrics").body().lines().toList();

    assertThat(
            yaml(file).findValuesAsText("expr").stream()
                .flatMap(query -> METRIC.matcher(query).results()))
        .isNotEmpty()
        .allSatisfy(
            series -> {
              List<String> labels =
                  LABEL.matcher(series.group()).results().map(label -> label.group()).toList();
              assertThat(served)
                  .as(series.group())
                  .anyMatch(
                      line ->
                          line.matches(series.group(1) + "[{ ].*")
                              && labels.stream().allMatch(line::contains));
            });
  }

  @Test
  void theManualListsEveryMetricAndAlert() throws IOException {
    String manual = Files.readString(Path.of("docs/operations.md"));
    List<String> served =
        Pattern.compile("# TYPE (snapfeed_\\w+)")
            .matcher(http.get("/metrics").body())
            .results()
            .map(type -> type.group(1))
            .filter(name -> !name.endsWith("_max"))
            .toList();

    assertThat(
            METRIC
                .matcher(manual)
                .results()
                .map(metric -> metric.group(1))
                .filter(name -> name.startsWith("snapfeed_")))
        .hasSameElementsAs(served);
    assertThat(manual).contains(yaml("k8s/monitoring/alerts.yaml").findValuesAsText("alert"));
  }

  private String restCatalog(Path folder) throws Exception {
    Lake lake = Lake.onS3(folder);
    opened.push(lake);
    ServletContextHandler handler = new ServletContextHandler();
    handler.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(lake.catalog()))), "/*");
    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    server.setHandler(handler);
    server.start();
    opened.push(server::stop);
    return "http://127.0.0.1:" + ((ServerConnector) server.getConnectors()[0]).getLocalPort();
  }

  private static JsonNode yaml(String file) throws IOException {
    return new YAMLMapper().readTree(new File(file));
  }
}
