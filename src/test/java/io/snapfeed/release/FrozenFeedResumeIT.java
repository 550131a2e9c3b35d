package io.snapfeed.release;

import static io.snapfeed.release.FrozenFeed.DROPPED;
import static io.snapfeed.release.FrozenFeed.LATE;
import static io.snapfeed.release.FrozenFeed.LONG;
import static io.snapfeed.release.FrozenFeed.ORDERS;
import static io.snapfeed.release.FrozenFeed.PAUSED;
import static io.snapfeed.release.FrozenFeed.TORN;
import static io.snapfeed.release.FrozenFeed.UNWATCHED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Today's {@code run} takes over the frozen feed's data directory, tables and archive, and goes on
 * exactly where the release stopped.
 */
class FrozenFeedResumeIT {
  @TempDir private static Path folder;
  private static Map<String, String> cursors;
  private static List<String> stores;
  private static List<String> settings;
  private static Broker broker;
  private static Endpoint http;
  private static List<ConsumerRecord<String, byte[]>> events;

  @BeforeAll
  static void resume() throws IOException {
    FrozenFeed.unpack(folder);
    cursors = FrozenFeed.lines("cursors.tsv");
    stores = stores();
    settings = new ArrayList<>(FrozenFeed.SETTINGS);
    settings.addAll(List.of("--set=tables.exclude=" + UNWATCHED, "--set=archive.location=archive"));
    try (Lake lake = FrozenFeed.restoreLake(folder)) {
      settings.addAll(lake.flags());
      for (String table : List.of("orders", "long")) {
        Lake.append(lake.catalog().loadTable(TableIdentifier.of("db", table)), "us");
      }
    }
    broker = Broker.inside(Snapfeed.start(folder, "run", "--data-dir=data", settings));
    http = Endpoint.ready(broker.process());
    Stream.of(ORDERS, LATE, TORN, LONG).forEach(table -> awaitState(table, "ok"));
    awaitState(PAUSED, "paused");
    broker.awaitViews();
    events = broker.read("events");
  }

  @AfterAll
  static void stop() {
    broker.process().close();
  }

  @Test
  void everyTableGoesOnWithItsNextSequenceAndHashOnItsPartition() {
    for (String table : List.of(ORDERS, LATE, TORN, LONG)) {
      JsonNode next = newRecords(table).get(0);
      assertThat(next.get("sequence").asLong()).isEqualTo(head(table).get("sequence").asLong() + 1);
      assertThat(next.get("previous_hash")).isEqualTo(head(table).get("last_hash"));
      assertThat(events)
          .filteredOn(record -> record.key().equals(table))
          .map(ConsumerRecord::partition)
          .containsOnly(head(table).get("partition").asInt());
    }
    assertThat(broker.process().err()).doesNotContain("rebuilding");
  }

  @Test
  void anOpenCommitIsFinishedAndOnlyTheNewOneFollows() {
    assertThat(newEvents(ORDERS))
        .containsExactly("snapshot.committed part 4 +2 end", "snapshot.committed part 0 +1 end");

    JsonNode last = newRecords(ORDERS).get(0);
    for (String field : List.of("snapshot_id", "base_snapshot_id", "observed_at_ms")) {
      assertThat(last.get(field)).isEqualTo(head(ORDERS).at("/open/envelope/" + field));
    }
  }

  @Test
  void anOpenBaselineIsFinishedAndTheGapThatItOwesFollows() {
    assertThat(newEvents(LATE))
        .containsExactly(
            "table.baseline start part 4 +2",
            "history.gap versions_gone part 0 +0",
            "snapshot.committed part 0 +1",
            "snapshot.committed part 0 +1",
            "table.baseline gap part 0 +8 end",
            "snapshot.committed part 0 +1 end");
  }

  @Test
  void theRepairOfAnAbortedEventIsFinished() {
    assertThat(newEvents(TORN))
        .containsExactly(
            "snapshot.committed part 5 +4",
            "table.baseline gap part 0 +9 end",
            "snapshots.expired part 0 +0 end");
  }

  @Test
  void aWaitingRequestIsMetAndKnownSnapshotsAreNotAnnouncedAgain() {
    assertThat(newEvents(LONG))
        .containsExactly(
            "snapshot.committed part 0 +1 end", "table.baseline requested part 0 +2 end");
  }

  @Test
  void aPausedTableStaysSilentUntilItIsResumedAndEndedTablesForGood() {
    for (String table : List.of(PAUSED, DROPPED, UNWATCHED)) {
      assertThat(newEvents(table)).as(table).isEmpty();
    }

    assertThat(http.post("/control/resume", "{\"table\":\"" + PAUSED + "\"}").statusCode())
        .isEqualTo(202);

    awaitState(PAUSED, "ok");
    assertThat(broker.values("events", PAUSED))
        .map(record -> record.get("type").asText())
        .containsExactly("table.discovered", "table.baseline", "snapshot.committed");
  }

  @Test
  void theViewsJoinAnEventThatTheReleaseBeganAndRepeatNone() {
    long first =
        head(ORDERS).get("sequence").asLong() - head(ORDERS).at("/open/next_part").asLong() + 1;
    List<JsonNode> commits = broker.values("commits", ORDERS);

    assertThat(commits).map(commit -> commit.get("sequence")).doesNotHaveDuplicates();
    assertThat(commits).map(commit -> commit.get("first_sequence").asLong()).contains(first);
    await()
        .atMost(Snapfeed.PATIENCE)
        .untilAsserted(
            () -> {
              JsonNode event =
                  Trees.parse(http.get("/api/tables/" + ORDERS + "/events/" + first).body());
              // Only the first part has the summary.
              assertThat(event.at("/snapshot/summary/added-data-files").asText()).isEqualTo("6");
              assertThat(event.get("missing_records").asInt()).isZero();
            });
  }

  @Test
  void theInstanceKeepsItsNameAndItsStores() throws IOException {
    JsonNode released = Trees.parse(FrozenFeed.lines("status.tsv").get(ORDERS));

    assertThat(status(ORDERS).get("owner")).isEqualTo(released.get("owner"));
    assertThat(stores()).isNotEmpty().isEqualTo(stores);
    assertThat(broker.process().err()).doesNotContain("The views have stopped");
  }

  @Test
  void newRecordsHaveTheHeadersOfTheReleased() {
    List<List<String>> headers =
        events.stream()
            .filter(record -> record.key().equals(ORDERS))
            .map(record -> Stream.of(record.headers().toArray()).map(Header::key).toList())
            .toList();

    // These two are parts of one event, from either side of the upgrade.
    int released = head(ORDERS).get("sequence").asInt();
    assertThat(headers.get(released)).isNotEmpty().containsAll(headers.get(released - 1));
  }

  @Test
  void theArchiveAndItsCheckpointsGoOnAndVerify() {
    Snapfeed.run(folder, "keygen", "next").result();
    assertThat(
            Snapfeed.run(folder, "archive", "archive", "--key=next.key", broker.flags()).result())
        .contains("Checkpoint 3 ");

    Snapfeed verify =
        Snapfeed.run(
            folder,
            List.of("verify", "--json", "--public-key=audit.pub", "--public-key=next.pub"),
            // The paused table is behind for as long as the feed has been frozen.
            "--max-lag=36500d",
            settings,
            broker.flags());

    assertThat(Trees.parseLines(verify.result()))
        .hasSize(7)
        .allSatisfy(
            table -> assertThat(table.get("signed_through")).isEqualTo(table.get("last_sequence")))
        .filteredOn(table -> !table.get("table").asText().equals(DROPPED))
        .allSatisfy(table -> assertThat(table.get("listing").asText()).isEqualTo("same"));
  }

  private static JsonNode head(String table) {
    return Trees.parse(cursors.get("head 0 " + table));
  }

  private static List<JsonNode> newRecords(String table) {
    return events.stream()
        .filter(record -> record.key().equals(table))
        .skip(head(table).get("sequence").asLong())
        .map(record -> Trees.parse(record.value()))
        .toList();
  }

  /** Each new record's type, reason, part and added files, and whether it ends a commit. */
  private static List<String> newEvents(String table) {
    return newRecords(table).stream()
        .map(
            record ->
                record.get("type").asText()
                    + (record.hasNonNull("reason") ? " " + record.get("reason").asText() : "")
                    + " part "
                    + record.get("part")
                    + " +"
                    + record.get("added").size()
                    + (record.get("end_of_commit").asBoolean() ? " end" : ""))
        .toList();
  }

  private static JsonNode status(String table) {
    List<JsonNode> statuses = broker.values("status", table);
    return statuses.get(statuses.size() - 1);
  }

  /** Waits for a status that is newer than the frozen one. */
  private static void awaitState(String table, String state) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .untilAsserted(
            () -> {
              JsonNode status = status(table);
              assertThat(status)
                  .isNotEqualTo(Trees.parse(FrozenFeed.lines("status.tsv").get(table)));
              assertThat(status.get("state").asText()).as("%s", status).isEqualTo(state);
            });
  }

  /** RocksDB's ids of the stores, which change if they are made anew. */
  private static List<String> stores() throws IOException {
    List<String> ids = new ArrayList<>();
    try (Stream<Path> files =
        Files.find(
            folder.resolve("data/views"), 9, (file, attributes) -> file.endsWith("IDENTITY"))) {
      for (Path file : files.sorted().toList()) {
        ids.add(Files.readString(file));
      }
    }
    return ids;
  }
}
