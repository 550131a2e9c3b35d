package io.snapfeed.triggers.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.route.RouteStage;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestReceiver;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes that are killed, with a receiver that fails now and then. */
class WebhookFailOverIT {
  private static final int TABLES = 6;

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();

  @Test
  void throughKillsNoCallIsMissingOrOutOfOrderAndTriggersAndCopiesComeOnce() throws Exception {
    Random random = new Random(1);
    try (Lake lake = Lake.onDisk(folder);
        TestReceiver receiver = new TestReceiver()) {
      receiver.answers(
          (call, exchange) -> {
            Thread.sleep(random.nextInt(100));
            return random.nextInt(5) == 0 ? 503 : 200;
          });
      List<Table> tables =
          IntStream.range(0, TABLES).mapToObj(i -> lake.create("db.t" + i, 2)).toList();
      List<String> flags =
          Stream.of(
                  "shards=4",
                  "topic.partitions=2",
                  "poll.interval=50ms",
                  "retry.max-backoff=200ms",
                  "views.enabled=false",
                  "route.all.tables=*",
                  "webhook.each.url=" + receiver.url("/each"),
                  "webhook.merged.url=" + receiver.url("/merged"),
                  "webhook.merged.min-interval=500ms")
              .map(setting -> "--set=" + setting)
              .toList();
      Function<String, Snapfeed> run =
          name ->
              Snapfeed.start(
                  folder, "run", "--data-dir", name, flags, lake.flags(), TestKafka.flags(kafka));
      List<Snapfeed> instances = new ArrayList<>(List.of(run.apply("a"), run.apply("b")));
      int commits = 0;
      try {
        instances.forEach(Endpoint::ready);
        for (int round = 0; round < 3; round++) {
          int before = receiver.calls().size();
          for (; receiver.calls().size() < before + 30; commits++) {
            tables.forEach(table -> Lake.append(table, "eu"));
            Thread.sleep(100);
          }
          // The first comes back under its name, and the others' shards must be taken over.
          instances.remove(0).close();
          if (round < 2) {
            instances.add(run.apply(round == 0 ? "a" : "c"));
          }
        }
        int expected = commits;
        await()
            .atMost(Snapfeed.PATIENCE)
            .pollInterval(Duration.ofSeconds(1))
            .untilAsserted(() -> assertAllArrived(receiver, expected));
      } finally {
        instances.forEach(Snapfeed::close);
      }

      for (String path : List.of("/each", "/merged")) {
        for (int i = 0; i < TABLES; i++) {
          List<TestReceiver.Call> attempts = callsOf(receiver.calls(), path, "lake.db.t" + i);
          assertThat(attempts.stream().map(call -> call.trigger().sequence()).toList()).isSorted();
          assertThat(attempts.stream().map(call -> call.id() + call.body).distinct())
              .hasSameSizeAs(
                  attempts.stream()
                      .map(call -> call.trigger().firstSequence())
                      .distinct()
                      .toList());
        }
      }
    }
  }

  private void assertAllArrived(TestReceiver receiver, int commits) {
    for (int i = 0; i < TABLES; i++) {
      String table = "lake.db.t" + i;
      List<Trigger> each = distinct(receiver, "/each", table);
      assertThat(each).hasSize(commits).isEqualTo(TestKafka.triggers(kafka, table));
      List<Trigger> merged = distinct(receiver, "/merged", table);
      assertThat(merged.stream().mapToLong(trigger -> trigger.counts().added().dataFiles()).sum())
          .isEqualTo(commits);
    }
    Topics route = RouteStage.topicsOf(kafka.topics(), "all");
    assertThat(TestKafka.bytesByTable(kafka, route.events()))
        .isEqualTo(TestKafka.bytesByTable(kafka, kafka.topics().events()));
    assertThat(TestKafka.bytesByTable(kafka, route.triggers()))
        .isEqualTo(TestKafka.bytesByTable(kafka, kafka.topics().triggers()));
  }

  private static List<Trigger> distinct(TestReceiver receiver, String path, String table) {
    return callsOf(receiver.accepted(), path, table).stream()
        .map(TestReceiver.Call::trigger)
        .distinct()
        .toList();
  }

  private static List<TestReceiver.Call> callsOf(
      List<TestReceiver.Call> calls, String path, String table) {
    return calls.stream()
        .filter(call -> call.target.equals(path) && call.trigger().table().equals(table))
        .toList();
  }
}
