package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.history.Start;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.rows.stage.RowCommit;
import io.snapfeed.rows.stage.RowTopics;
import io.snapfeed.testing.rows.RowLog;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * A {@link Bed} whose service publishes the row changes of every table, and a consumer of its row
 * commits. Every commit comes with a wake-up.
 */
final class RowBed implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(30);

  /** What a request to remote storage is taken to cost. */
  static final long REMOTE_MS = 30;

  final Bed bed = new Bed();

  private final RowTopics topics = new RowTopics(bed.kafka.topics());
  private final TopicReader commits = new TopicReader(bed.kafka, topics.commits());
  private final Map<String, CompletableFuture<RowCommit>> arrivals = new ConcurrentHashMap<>();
  private final Feed feed;

  /** What a commit took, with the requests of the whole service and the bytes of data files. */
  record Measured(RowCommit commit, Cost cost, long requests, long bytes) {
    void print(String name) {
      cost.print(name);
      Benchmarks.print("    in %,d requests for %,d bytes", requests, bytes);
    }
  }

  /** A table that is added later begins as this value of {@code rows.start} says. */
  RowBed(String rowStart) throws IOException, SQLException {
    feed =
        bed.start(
            Duration.ofSeconds(1),
            Start.Mode.CURRENT,
            Map.of("rows.tables", "*", "rows.start", rowStart));
    Threads.start("row-commits", () -> commits.follow(true, this::note));
    awaitRows();
  }

  /** Adds the table {@code lake.db.NAME} at a version, and waits until the service follows it. */
  void add(String name, int version) {
    add(name, name, version);
  }

  /** The same for a table on disk that has another name. */
  void add(String name, String table, int version) {
    move(name, table, version).join();
    awaitRows();
  }

  /** Makes a version current. The result completes, with the time, when its file event arrives. */
  CompletableFuture<Long> move(String name, String table, int version) {
    CompletableFuture<Long> arrival = bed.point(name, WideTable.location(table, version));
    Bed.wake(feed, name);
    return arrival;
  }

  /** The row commit of a version that is not yet current. */
  CompletableFuture<RowCommit> expect(String name, String table, int version) {
    CompletableFuture<RowCommit> arrival = new CompletableFuture<>();
    arrivals.put("lake.db." + name + " " + WideTable.location(table, version), arrival);
    return arrival.orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Makes a version current, and waits for its row commit. */
  RowCommit commit(String name, String table, int version) {
    CompletableFuture<RowCommit> arrival = expect(name, table, version);
    move(name, table, version).join();
    return arrival.join();
  }

  /** The same with its cost, when each request takes so long. */
  Measured measure(String name, String table, int version, long delayMs) throws Exception {
    long requests = bed.requests.sum();
    long bytes = bytesRead();
    List<RowCommit> commits = new ArrayList<>();
    bed.requestDelayMs = delayMs;
    Cost cost = Cost.of(() -> commits.add(commit(name, table, version)));
    bed.requestDelayMs = 0;
    return new Measured(commits.get(0), cost, bed.requests.sum() - requests, bytesRead() - bytes);
  }

  long cachedBytes() {
    return (long) bed.service().metrics().get("snapfeed.rows.cache").gauge().value();
  }

  static String title(long delayMs) {
    return delayMs == 0 ? "snapfeed" : "snapfeed, at " + delayMs + " ms a request";
  }

  String topicOf(String name) {
    return topics.plans("lake.db." + name, 1).get(0).name();
  }

  /** Of the data and delete files of all tables, so far. */
  long bytesRead() {
    return (long) bed.service().metrics().get("snapfeed.rows.read").counter().count();
  }

  /**
   * Of all that a table has published, which must fit in memory. Fails unless there are so many
   * changes, and each row has the values that were written.
   */
  RowDigest digestOf(String name, long changes) {
    List<RowLog.Change> published = RowLog.read(bed.kafka, "lake.db." + name).numbered();
    assertThat((long) published.size()).as("changes").isEqualTo(changes);
    RowDigest digest = RowDigest.EMPTY;
    for (RowLog.Change change : published) {
      JsonNode value = change.value();
      digest = digest.plus(digestOf(value.get("after"))).minus(digestOf(value.get("before")));
    }
    return digest;
  }

  private static RowDigest digestOf(JsonNode row) {
    if (row.isNull()) {
      return RowDigest.EMPTY;
    }
    long id = row.get("id").asLong();
    int revision = row.get("revision").asInt();
    assertThat(row)
        .isEqualTo(Json.read(RowPeer.json(Orders.row(id, revision)), JsonNode.class, "A row"));
    return RowDigest.of(id, revision);
  }

  @Override
  public void close() throws Exception {
    commits.stop();
    bed.close();
  }

  private void awaitRows() {
    StageRunner rows = bed.service().rows().orElseThrow();
    var soon = await().atMost(PATIENCE);
    soon.until(soon.until(rows::settledTest, Optional::isPresent).orElseThrow()::getAsBoolean);
  }

  private void note(ConsumerRecord<String, byte[]> record) {
    RowCommit commit = Json.read(record.value(), RowCommit.class, "A row commit");
    Optional.ofNullable(arrivals.remove(commit.identifier() + " " + commit.metadataLocation()))
        .ifPresent(arrival -> arrival.complete(commit));
  }
}
