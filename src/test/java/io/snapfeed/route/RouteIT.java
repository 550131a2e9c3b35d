package io.snapfeed.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.client.Commit;
import io.snapfeed.client.FeedConsumer;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A team's topics, as its own client and audit commands see them. */
class RouteIT {
  private static final String ORDERS = "lake.shop.orders";
  private static final String SALARIES = "lake.hr.salaries";

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private final KafkaAccess team =
      new KafkaAccess(kafka.properties(), RouteStage.topicsOf(kafka.topics(), "shop"));
  private Lake lake;
  private Table orders;
  private Table salaries;

  @BeforeEach
  void createTables() {
    lake = Lake.onDisk(folder);
    orders = lake.create("shop.orders", 2);
    salaries = lake.create("hr.salaries", 2);
    Lake.append(orders, "eu", "us");
    Lake.append(salaries, "eu");
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void itHasItsTablesWholePastByteForByteAndNothingElse() {
    catchUp("format=avro");
    for (int start = 0; start < 2; start++) {
      Lake.overwrite(orders, 5);
      Lake.append(salaries, "us");
      catchUp("route.shop.tables=lake.shop.*", "topic.config.events.retention.ms=86400000");
    }
    assertCopies(Set.of(ORDERS));
    try (Admin admin = kafka.admin()) {
      assertThat(
              new TopicSetup(admin, Optional.empty())
                  .describe(team.topics().events())
                  .orElseThrow()
                  .config())
          .containsEntry("retention.ms", "86400000");
    }

    for (List<String> question :
        List.of(List.of("replay", ORDERS), List.of("log", ORDERS), List.of("refs", ORDERS))) {
      assertThat(run(team, question, "--json").result())
          .isNotEmpty()
          .isEqualTo(run(kafka, question, "--json").result());
    }
    assertThat(run(team, List.of("verify")).result()).doesNotContain(SALARIES);
    assertThat(run(team, List.of("replay", SALARIES)).status()).isEqualTo(1);

    List<Commit> commits = new ArrayList<>();
    try (FeedConsumer client =
        FeedConsumer.builder(
                Map.of(
                    "bootstrap.servers",
                    kafka.bootstrapServers(),
                    "group.id",
                    team.topics().named("job")))
            .topic(team.topics().events())
            .joining(commits::add)) {
      await()
          .atMost(Snapfeed.PATIENCE)
          .pollInSameThread()
          .untilAsserted(
              () -> {
                client.poll(Duration.ofMillis(100));
                assertThat(commits).hasSize(4).map(Commit::table).containsOnly(ORDERS);
              });
    }
  }

  @Test
  void aTableThatIsAddedLaterOrLeftOutForAWhileHasNoHole() {
    catchUp("route.shop.tables=" + ORDERS);
    Lake.append(orders, "eu");
    catchUp("route.shop.tables=" + SALARIES);
    Lake.append(orders, "eu");
    catchUp("route.shop.tables=*");

    assertCopies(Set.of(ORDERS, SALARIES));
  }

  @Test
  void withoutItsCursorsItRefusesToCopyAgain() {
    catchUp("route.shop.tables=" + ORDERS);
    try (Admin admin = kafka.admin()) {
      KafkaAccess.result(
          admin.deleteTopics(List.of(kafka.topics().named("route-events.shop-cursors"))).all());
    }

    Snapfeed once =
        run(kafka, List.of("run", "--once", "--set", "route.shop.tables=" + ORDERS), lake.flags());
    assertThat(once.status()).isEqualTo(1);
    assertThat(once.err()).contains("Delete " + team.topics().events() + " too");
    assertCopies(Set.of(ORDERS));
  }

  private void catchUp(String... settings) {
    String[] all =
        Stream.concat(Stream.of("triggers.enabled=true", "part.size=1"), Stream.of(settings))
            .toArray(String[]::new);
    try (TestFeed feed = new TestFeed(kafka, lake, all)) {
      feed.catchUpStages(ORDERS, SALARIES);
    }
  }

  private Snapfeed run(KafkaAccess feed, List<String> words, Object... more) {
    return Snapfeed.run(
        folder, Stream.concat(Stream.of(words, TestKafka.flags(feed)), Stream.of(more)).toArray());
  }

  private void assertCopies(Set<String> tables) {
    for (Function<Topics, String> topic :
        List.<Function<Topics, String>>of(Topics::events, Topics::triggers)) {
      Map<String, List<String>> source = TestKafka.bytesByTable(kafka, topic.apply(kafka.topics()));
      source.keySet().retainAll(tables);
      assertThat(TestKafka.bytesByTable(kafka, topic.apply(team.topics())))
          .containsOnlyKeys(tables)
          .isEqualTo(source);
    }
  }
}
