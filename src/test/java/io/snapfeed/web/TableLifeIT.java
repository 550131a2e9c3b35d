package io.snapfeed.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.JsonCodec;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.SyntheticLake;
import io.snapfeed.views.ViewOptions;
import io.snapfeed.views.ViewPolicy;
import io.snapfeed.views.Views;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openqa.selenium.Keys;

/** Renames, absences, drops, retention and unknown rows, as a real browser shows them. */
class TableLifeIT {
  private static final String ROWS = "main .card tbody tr";

  @TempDir static Path folder;
  private static KafkaAccess kafka;
  private static EventsTopic log;
  private static SyntheticLake lake;
  private static SyntheticConsole console;
  private static Browser browser;

  @BeforeAll
  static void start() {
    browser = new Browser(folder.resolve("browser"));
    kafka = TestKafka.newFeed();
    log = new EventsTopic(kafka, 3);
    lake =
        new SyntheticLake(
            entry -> log.append(Topics.partitionOf(entry.record().table(), 3), entry));
    cutOldHistory();
    console = new SyntheticConsole(kafka, folder.resolve("console"));
  }

  /** The console that follows has no retention of its own, and learns of the cut from Kafka. */
  private static void cutOldHistory() {
    lake.at(1_000_000);
    SyntheticLake.Table cut = lake.create("cut").commit(1, 2);
    SyntheticLake.Table moved = lake.create("forgotten").commit(3).drop();
    lake.at(System.currentTimeMillis() + Duration.ofHours(1).toMillis());
    cut.commit(4);
    moved.appearAs("heir");
    ViewOptions options =
        new ViewOptions(
            kafka,
            new JsonCodec(),
            folder.resolve("cutter"),
            "cutter",
            Optional.empty(),
            UnaryOperator.identity());
    try (Views views =
        new Views(
            options,
            new ViewPolicy(Duration.ZERO, Duration.ofSeconds(10)),
            new SimpleMeterRegistry())) {
      browser.eventually(
          () -> {
            assertThat(views.store().summaries()).containsOnlyKeys("cut", "heir");
            assertThat(views.store().history().caveats("cut").cut())
                .extracting(it -> it.sequence())
                .isEqualTo(3L);
            assertThat(views.store().history().entry("heir", 1)).isPresent();
          });
    }
  }

  @AfterAll
  static void stop() throws Exception {
    for (AutoCloseable part : new AutoCloseable[] {browser, console, log}) {
      if (part != null) {
        part.close();
      }
    }
  }

  @AfterEach
  void nothingFailed() {
    assertThat(browser.errors()).isEmpty();
  }

  @Test
  void theHistoryChartsAndLineageGoOnThroughAChainOfNames() throws IOException {
    SyntheticLake.Table table = lake.create("one").commit(101, 102, 103).tag("v1", 102);
    table.rename("two").commit(104);
    await("one", "two");
    table.rename("<b>three").rollBackTo(102).commit(105).expire(101L);

    open("<b>three", "history");
    browser.awaitText(".rename", "Renamed from two, and before that from one.");
    browser.awaitText(
        ROWS,
        "101 expired as one",
        "103 rolled back as one",
        "104 rolled back as two",
        "Renamed to <b>three");
    browser.awaitText(".note", "6 snapshots of main");
    browser.screenshot("renamed");
    browser.click(ROWS + " td.snapshot .mark", "expired");
    browser.awaitText("dialog[open]", "Event 2 of one", "file-101");
    assertThat(browser.url()).contains("three/history", "event=2", "of=one");
    browser.open(browser.url());
    browser.awaitText("dialog[open]", "Event 2 of one");
    browser.press(Keys.ESCAPE);
    browser.eventually(() -> assertThat(browser.url()).endsWith("/history"));

    open("<b>three", "lineage");
    browser.awaitText(".graph tr", "105 main", "from 104 to 102", "102 v1", "101 expired");
    assertThat(browser.texts(".graph tr")).hasSize(6);
    assertThat(browser.texts(".graph tr.gap, main b")).isEmpty();
    assertThat(console.get("<b>three", "").at("/state/refs/1/totals/records").asInt())
        .isEqualTo(20);

    browser.click(".rename a", "one");
    browser.awaitText(".rename", "This table was renamed to two.");
    browser.awaitText(ROWS, "101 expired");
    assertThat(browser.text("main")).doesNotContain("was dropped");
  }

  @Test
  void aLongHistoryIsPagedAcrossItsNames() {
    lake.create("long.before")
        .commit(LongStream.rangeClosed(1, 60).toArray())
        .rename("long.after")
        .commit(61);
    await("long.before");

    open("long.after", "history");
    browser.awaitText(".note", "61 snapshots of main");
    browser.eventually(() -> assertThat(browser.texts(ROWS)).hasSize(50));
    browser.click(".pager a", "Older");
    browser.eventually(() -> assertThat(browser.texts(ROWS)).hasSize(15));
    assertThat(browser.texts(ROWS)).allMatch(row -> row.contains("as long.before"));
  }

  @Test
  void afterASwapEachPageFollowsItsTableUnlessAskedForTheName() {
    SyntheticLake.Table blue = lake.create("blue").commit(201).drop();
    SyntheticLake.Table green = lake.create("green").commit(301).drop();
    blue.appearAs("green").commit(202);
    green.appearAs("blue").commit(302);
    await("blue");

    open("green", "history");
    browser.awaitText(
        ".rename", "Renamed from blue.", "An earlier table of this name was renamed to blue.");
    browser.awaitText(ROWS, "202", "201 as blue");
    assertThat(browser.texts(ROWS + " .copy")).containsOnly("201", "202");
    browser.click(".rename a", "Show what had this name");
    browser.awaitText(ROWS, "301 earlier table");
  }

  @Test
  void aSnapshotIsStillLiveAfterASwapAndASwapBack() {
    SyntheticLake.Table east = lake.create("east").commit(211).drop();
    SyntheticLake.Table west = lake.create("west").commit(311).drop();
    east.appearAs("west").drop();
    west.appearAs("east").drop();
    await("east", "west");
    east.appearAs("east");
    west.appearAs("west");
    await("east", "west");

    assertThat(console.get("east", "/events/2").get("fate").toString())
        .contains("\"standing\":\"committed\"", "\"expired\":false");
  }

  @Test
  void aTableRenamedOverAnotherDoesNotInheritItsPast() {
    lake.create("model").commit(401).drop();
    lake.create("model_tmp").commit(501).drop();
    lake.create("model_tmp").commit(601).rename("model");
    lake.create("model_tmp").commit(701);
    await("model_tmp");

    open("model", "history");
    browser.awaitText(ROWS, "601 as model_tmp");
    assertThat(browser.texts(ROWS + " .copy")).containsOnly("601");
    browser.awaitText(".note", "1 snapshot of main");
  }

  @Test
  void aTableThatComesBackIsTheSameTableAndNoSnapshotIsNewTwice() {
    SyntheticLake.Table table =
        lake.create("home").commit(801, 802).rename("away").commit(803).expire(801L);
    table.rename("home").commit(804).drop().appearAs("home").commit(805);
    await("away");

    open("home", "history");
    browser.awaitText(ROWS, "805", "803 as away", "801 expired");
    assertThat(browser.text("main")).doesNotContain("earlier table");
    assertThat(console.get("home", "").at("/state/discovered_sequence").asInt()).isEqualTo(1);
    open("home", "lineage");
    browser.eventually(
        () ->
            assertThat(browser.texts(".graph .copy"))
                .containsExactly("805", "804", "803", "802", "801"));
  }

  @Test
  void aDroppedTableWhoseStatusIsRemovedIsShownAsDropped() {
    lake.create("dropped").commit(1).drop();
    await("dropped");
    TableStatus status =
        new TableStatus(
            "dropped",
            TableStatus.State.ABSENT,
            3,
            null,
            null,
            null,
            "owner",
            0,
            null,
            null,
            null,
            1);
    try (Admin admin = kafka.admin();
        var producer = kafka.producer(Map.of())) {
      String topic = kafka.topics().status();
      new TopicSetup(admin, Optional.empty()).ensure(topic, 1, TopicSetup.compacted());
      KafkaAccess.result(producer.send(new ProducerRecord<>(topic, "dropped", Json.write(status))));
      console.http.await(Http.path("dropped"), answer -> answer.hasNonNull("status"));
      KafkaAccess.result(producer.send(new ProducerRecord<>(topic, "dropped", null)));
      console.http.await(Http.path("dropped"), answer -> !answer.hasNonNull("status"));
    }

    assertThat(console.get("dropped", "").get("health").asText()).isEqualTo("absent");
    browser.open(console.http.url() + "/#/?search=dropped");
    browser.awaitText(ROWS + " .badge", "dropped");
    open("dropped", "history");
    browser.awaitText(".status", "dropped");
  }

  @Test
  void thePageSaysWhereItsHistoryWasCut() {
    open("cut", "history");
    browser.awaitText(
        ".notice", "has removed the events of cut up to sequence 3, which the feed saw on 19");
    browser.awaitText(".note", "1 snapshot of main");
    assertThat(console.get("cut", "/events?after=1").at("/cut/sequence").asInt()).isEqualTo(3);
    assertThat(Http.error(console.http.get(Http.path("cut") + "/events/2")))
        .startsWith("404")
        .contains("views.retention");

    open("heir", "history");
    browser.awaitText(
        ".notice", "Renamed from forgotten", "the events of forgotten up to sequence 3.");
    browser.awaitText(ROWS, "baseline");
  }

  @Test
  void unknownRowsAreNoNumberAndTheirSumsArePartial() {
    lake.create("imported").commit(1).commitRows(2, -1);

    open("imported", "history");
    browser.awaitText(ROWS, "10 (partial) +unknown");
    browser.awaitText(".chart strong", "10 (partial)");
    browser.click(ROWS + " .badge", "append");
    browser.awaitText("dialog .files tbody tr", "file-2 parquet unpartitioned unknown");
    open("imported", "files");
    browser.awaitText(".summary", "Records 10 (partial)");
    browser.open(console.http.url() + "/#/?search=imported");
    browser.awaitText(ROWS, "10 (partial)");
    for (String answer :
        List.of(
            "", "/events", "/events/3/partitions", "/trend", "/files", "/diff?from_snapshot=1")) {
      assertThat(console.get("imported", answer).findValuesAsText("uncounted_files"))
          .containsOnly("1");
    }
  }

  private static void await(String... names) {
    for (String name : names) {
      console.await(name, lake.sequence(name));
    }
  }

  private static void open(String table, String tab) {
    await(table);
    browser.open(console.http.page(table, tab));
  }
}
