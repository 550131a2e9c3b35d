package io.snapfeed.soak;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.event.EventType;
import io.snapfeed.event.TableStatus;
import io.snapfeed.iceberg.catalog.rest.RestServer;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.service.KnownTables;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Ledger;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestReceiver;
import io.snapfeed.testing.TestS3;
import io.snapfeed.testing.rows.RandomRows;
import io.snapfeed.testing.rows.RowCopy;
import io.snapfeed.testing.rows.RowLog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Two instances follow live writers through a REST catalog, an S3 server and three brokers, while
 * one thing after another fails. Then every event, row change, trigger and webhook call is held
 * against what the writers did. Its name keeps it out of {@code mvn verify}.
 *
 * <p>{@code -Dsoak.minutes} sets its length and {@code -Dsoak.seed} its choices. {@code
 * -Dsoak.disk} names a small, empty file system that it may fill.
 */
class Soak {
  private static final Duration LENGTH = Duration.ofMinutes(Integer.getInteger("soak.minutes", 20));
  private static final long SEED = Long.getLong("soak.seed", 1);
  private static final Optional<Path> DISK =
      Optional.ofNullable(System.getProperty("soak.disk")).map(Path::of);

  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path folder;

  @Test
  void nothingIsLostOrRepeated() throws Exception {
    System.out.println("The logs are in " + folder);
    try (Cluster cluster = new Cluster(folder.resolve("kafka"));
        Lake lake = Lake.onS3(folder);
        RestServer rest = new RestServer(lake.catalog());
        FaultyProxy catalog = new FaultyProxy(rest.uri());
        FaultyProxy store = new FaultyProxy(TestS3.endpoint());
        TestReceiver receiver = new TestReceiver()) {
      KafkaAccess kafka =
          new KafkaAccess(Map.of("bootstrap.servers", cluster.addresses()), new Topics("snapfeed"));
      List<String> flags = flags(kafka, catalog, store, receiver);
      Writers writers = new Writers(lake, SEED);
      try (Instances instances = new Instances(folder, DISK.orElse(folder), flags)) {
        Faults faults =
            new Faults(new Random(SEED), instances, cluster, kafka, catalog, store, receiver);
        DISK.ifPresent(faults::allowFullDisk);
        Endpoint.ready(instances.get(0));
        Endpoint.ready(instances.get(1));
        inflict(faults, instances);
        writers.stop();
        awaitCaughtUp(kafka, writers);
        writers.withRows.forEach(table -> checkRows(kafka, table));
        new TriggerCheck(kafka, receiver).run(writers);
        instances.assertRunning();
        assertThat(instances.logs().lines())
            .noneMatch(
                line ->
                    line.contains("Unexpected failure")
                        || line.matches("\\s+at .*")
                        || line.contains(TestS3.SECRET_KEY));
      }
      check(kafka, writers);
      System.out.println(Snapfeed.run(folder, "verify", "--compare", flags).result());
    }
  }

  private static List<String> flags(
      KafkaAccess kafka, FaultyProxy catalog, FaultyProxy store, TestReceiver receiver) {
    Map<String, String> properties = new TreeMap<>(TestS3.properties());
    properties.putAll(Map.of("uri", catalog.uri(), "s3.endpoint", store.uri()));
    Stream<String> settings =
        Stream.concat(
            properties.entrySet().stream().map(property -> "catalog.lake." + property),
            Stream.of(
                "tables=lake.db.*",
                "start=earliest",
                "rows.tables=lake.db.t*",
                "rows.start=earliest",
                "rows.on-loss=restate",
                "rows.partitions=2",
                "triggers.enabled=true",
                "webhook.jobs.url=" + receiver.url("/"),
                "shards=4",
                "topic.partitions=3",
                "poll.interval=500ms",
                "discovery.interval=3s",
                "retry.max-backoff=3s",
                "part.size=16KiB",
                "transaction.size=64KiB"));
    return Stream.concat(
            TestKafka.flags(kafka).stream(),
            settings.flatMap(setting -> Stream.of("--set", setting)))
        .toList();
  }

  private static void inflict(Faults faults, Instances instances) throws Exception {
    long deadline = System.nanoTime() + LENGTH.toNanos();
    Deque<Map.Entry<String, Faults.Action>> round = new ArrayDeque<>();
    while (System.nanoTime() < deadline) {
      if (round.isEmpty()) {
        round.addAll(faults.shuffled());
      }
      Map.Entry<String, Faults.Action> fault = round.removeFirst();
      System.out.printf("%tT %s  ", System.currentTimeMillis(), fault.getKey());
      System.out.println(fault.getValue().run());
      Faults.sleep(Duration.ofSeconds(5));
      instances.assertRunning();
    }
  }

  private static void awaitCaughtUp(KafkaAccess kafka, Writers writers) {
    Map<String, String> locations =
        new HashMap<>(Map.of(Writers.LARGE, Lake.metadataLocation(writers.large)));
    writers
        .all()
        .forEach(table -> locations.put(table.name(), Lake.metadataLocation(table.table())));
    writers.withRows.forEach(table -> locations.put(table.name(), table.metadataLocation()));
    long stoppedAtMs = System.currentTimeMillis();
    await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(StatusTopic.read(kafka).values())
                    .filteredOn(status -> status.state() != TableStatus.State.ABSENT)
                    .hasSize(locations.size())
                    .allSatisfy(
                        status -> {
                          assertThat(status.metadataLocation())
                              .isEqualTo(locations.get(status.table()));
                          assertThat(status.checkedThroughMs()).isGreaterThan(stoppedAtMs);
                        }));
  }

  /** The copy must be what Iceberg's scan gave at every row commit, and the table in the end. */
  private static void checkRows(KafkaAccess kafka, RandomRows table) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .ignoreExceptions()
        .untilAsserted(
            () ->
                assertThat(RowLog.read(kafka, table.name()).lastCommit().metadataLocation())
                    .as(() -> "the rows of " + KnownTables.read(kafka).rows().get(table.name()))
                    .isEqualTo(table.metadataLocation()));
    for (String name : table.names()) {
      RowLog log = RowLog.read(kafka, name);
      new RowCopy(/* goesByName= */ false)
          .apply(
              log,
              (commit, rows) ->
                  assertThat(new HashMap<Object, Long>(rows))
                      .as("%s at %s after %s", name, commit.sequence(), table.story())
                      .isEqualTo(
                          commit.metadataLocation() == null
                              ? Map.of()
                              : table.rowsAt(commit.metadataLocation())));
      if (name.equals(table.name())) {
        assertThat(log.lastCommit().position()).isEqualTo(log.numbered().size());
      }
      System.out.printf(
          "%s: %d row commits, %d row changes%n",
          name, log.commits().size(), log.numbered().size());
    }
  }

  private static void check(KafkaAccess kafka, Writers writers) {
    Map<String, Ledger> ledgers =
        writers.all().stream().collect(Collectors.toMap(RandomHistory::name, Ledger::new));
    try (TopicReader reader = new TopicReader(kafka, kafka.topics().events())) {
      reader.readAll(
          record ->
              Optional.ofNullable(ledgers.get(record.key()))
                  .ifPresent(ledger -> ledger.add(record.value())));
    }
    for (RandomHistory table : writers.all()) {
      Ledger ledger = ledgers.get(table.name());
      assertThat(ledger.location()).isEqualTo(Lake.metadataLocation(table.table()));
      ledger.checkNothingIsLostSilently(/* mayHaveGaps= */ writers.expiring.contains(table));
      System.out.printf(
          "%s: %d versions, %d records, %d gaps%n",
          table.name(),
          table.refsByVersion().size(),
          ledger.sequence(),
          ledger.events().stream()
              .filter(event -> event.envelope().type() == EventType.HISTORY_GAP)
              .count());
    }
  }
}
