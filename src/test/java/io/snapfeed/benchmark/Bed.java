package io.snapfeed.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.cli.Main;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.Counts;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.history.Start;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.storage.RequestMeter;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.service.Service;
import io.snapfeed.service.TableSources;
import io.snapfeed.settings.Settings;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A broker in a process of its own, a JDBC catalog whose pointers the benchmark moves, the service
 * with its default settings, and a {@code read_committed} consumer that notes when each metadata
 * version has arrived whole.
 */
final class Bed implements AutoCloseable {
  private static final Pattern ENDED_VERSION =
      Pattern.compile("\"metadata_location\":\"([^\"]*)\".*?\"end_of_commit\":true");
  private static final int ENVELOPE_BYTES = 1024;

  /** {@code -Dbenchmark.set.KEY=VALUE} gives the service a setting. */
  private static final String SETTING = "benchmark.set.";

  final KafkaAccess kafka;
  final LongAdder requests = new LongAdder();
  final LongAdder bytes = new LongAdder();
  volatile long requestDelayMs;

  private final Path folder = Scratch.folder("benchmark");
  private final Process broker;
  private final Connection catalog;
  private final Map<String, CompletableFuture<Long>> arrivals = new ConcurrentHashMap<>();
  private final Deque<AutoCloseable> running = new ArrayDeque<>();
  private Service service;
  private volatile byte[] lastEnd;

  Bed() throws IOException, SQLException {
    int port = Scratch.freePort();
    broker =
        Benchmarks.fork(
                "1g", Main.class, "broker", "--port", "" + port, "--data-dir", folder.toString())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("broker.log").toFile())
            .start();
    Scratch.atExit(() -> broker.destroyForcibly().onExit().join(), folder);
    await().atMost(Snapfeed.PATIENCE).until(() -> Scratch.isListening(port));
    kafka =
        new KafkaAccess(
            Map.of("bootstrap.servers", EmbeddedBroker.address(port)), new Topics("snapfeed"));
    catalog = DriverManager.getConnection(uri());
    try (Statement statement = catalog.createStatement()) {
      statement.execute("PRAGMA journal_mode=WAL");
      statement.execute("PRAGMA synchronous=OFF");
      statement.execute(
          "CREATE TABLE iceberg_tables (catalog_name, table_namespace, table_name,"
              + " metadata_location, previous_metadata_location, PRIMARY KEY (catalog_name,"
              + " table_namespace, table_name))");
    }
  }

  /** The views and the triggers are off, since the peers do no such work. */
  Feed start(Duration pollInterval, Start.Mode start) {
    return start(pollInterval, start, Map.of());
  }

  /** The same, with more settings. */
  Feed start(Duration pollInterval, Start.Mode start, Map<String, String> more) {
    Map<String, String> given = new HashMap<>(more);
    System.getProperties().stringPropertyNames().stream()
        .filter(key -> key.startsWith(SETTING))
        .forEach(key -> given.put(key.substring(SETTING.length()), System.getProperty(key)));
    given.putIfAbsent("catalog.lake.uri", uri());
    given.put("poll.interval", pollInterval.toString());
    given.put("start", start.name());
    given.putIfAbsent("views.enabled", "false");
    given.putIfAbsent("triggers.enabled", "false");
    Settings settings = TestFeed.settings(kafka, folder.resolve("feed"), given);
    service = new Service(settings, Clock.systemUTC());
    running.push(service);
    Feed feed =
        service.start(
            context -> {
              RequestMeter delaying =
                  (system, operation) -> {
                    context.meter().count(system, operation);
                    request();
                  };
              return TableSources.of(
                  settings, new SourceContext(context.selection(), context.metadata(), delaying));
            });
    consume();
    await()
        .atMost(Duration.ofMinutes(10))
        .until(() -> service.reasonsNotReady().isEmpty() && feed.isSettled());
    return feed;
  }

  /** The service that was last started. */
  Service service() {
    return service;
  }

  /** Starts an instance in a process of its own. */
  Snapfeed run(String name) {
    return Snapfeed.start(
        folder,
        "run",
        "--data-dir",
        name,
        "--set",
        "catalog.lake.uri=" + uri(),
        TestKafka.flags(kafka));
  }

  void consume() {
    TopicReader reader = new TopicReader(kafka, kafka.topics().events());
    Threads.start("consumer", () -> reader.follow(true, this::note));
    running.push(reader::stop);
  }

  /** Sends the broker a signal by its name, such as {@code STOP}. */
  void signalBroker(String name) {
    Snapfeed.signal(broker, name);
  }

  ProcessHandle broker() {
    return broker.toHandle();
  }

  /** Stands in for the latency of a remote request. */
  void request() {
    requests.increment();
    LockSupport.parkNanos(requestDelayMs * 1_000_000);
  }

  /**
   * Makes a version current for the table {@code lake.db.NAME}. The result completes, with the
   * time, when it has arrived.
   */
  CompletableFuture<Long> point(String name, String location) {
    CompletableFuture<Long> arrival = expect("lake.db." + name, location);
    create(name, location);
    return arrival;
  }

  synchronized void create(String name, String location) {
    try (PreparedStatement statement =
        catalog.prepareStatement(
            "INSERT OR REPLACE INTO iceberg_tables VALUES ('lake', 'db', ?, ?, NULL)")) {
      statement.setString(1, name);
      statement.setString(2, location);
      statement.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  CompletableFuture<Long> expect(String key, String location) {
    return arrivals
        .computeIfAbsent(key + " " + location, both -> new CompletableFuture<>())
        .orTimeout(10, TimeUnit.MINUTES);
  }

  /** Of the last event that ended a version. */
  Counts lastCounts() {
    return new JsonCodec().decode(lastEnd).tally().counts();
  }

  /** Serves the catalog over REST from a process of its own, and returns its address. */
  String serveRest() throws IOException {
    Process server =
        Benchmarks.fork("1g", RestFront.class, uri())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    running.push(() -> server.destroyForcibly().waitFor());
    return requireNonNull(server.inputReader(UTF_8).readLine(), "The REST server has ended");
  }

  /** What the events topic takes on the broker's disk. */
  long storedBytes() throws IOException {
    try (Stream<Path> files = Files.walk(folder)) {
      return files
          .filter(file -> file.toString().matches(".*\\.events-\\d+/\\d+\\.log"))
          .mapToLong(file -> file.toFile().length())
          .sum();
    }
  }

  static void wake(Feed feed, String name) {
    feed.handle(new ControlRequest(ControlRequest.Action.WAKE, "lake.db." + name), 0);
  }

  @Override
  public void close() throws Exception {
    while (!running.isEmpty()) {
      running.pop().close();
    }
    catalog.close();
    broker.destroyForcibly().waitFor();
  }

  private void note(ConsumerRecord<String, byte[]> record) {
    bytes.add(record.value().length);

    Matcher ended =
        ENDED_VERSION.matcher(
            new String(record.value(), 0, Math.min(ENVELOPE_BYTES, record.value().length), UTF_8));
    if (ended.find()) {
      lastEnd = record.value();
      Optional.ofNullable(arrivals.remove(record.key() + " " + ended.group(1)))
          .ifPresent(arrival -> arrival.complete(System.nanoTime()));
    }
  }

  private String uri() {
    return "jdbc:sqlite:" + folder.resolve("catalog.db");
  }

  /** The files in a table's records. */
  String digestOf(String key) {
    Digest digest = new Digest();
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().events())) {
      reader.readAll(
          record -> {
            if (record.key().equals(key)) {
              JsonNode part = Json.read(record.value(), JsonNode.class, key);
              if (!part.path("type").asText().equals("table.baseline")) {
                part.path("added").forEach(file -> digest.add(file.path("path").asText(), true));
              }
            }
          });
    }
    return digest.result();
  }
}
