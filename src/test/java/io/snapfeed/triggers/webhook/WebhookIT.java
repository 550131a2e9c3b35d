package io.snapfeed.triggers.webhook;

import static io.snapfeed.testing.TestReceiver.reply;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.standardwebhooks.exceptions.WebhookVerificationException;
import io.snapfeed.event.Change;
import io.snapfeed.event.Trigger;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.follow.StageStatus;
import io.snapfeed.service.StageReport;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestReceiver;
import io.snapfeed.testing.TestReceiver.Call;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real commits, through the service and a broker, to a real HTTP server. */
class WebhookIT {
  private static final String ORDERS = "lake.db.orders";
  private static final String OTHER = "lake.db.other";
  private static final String SECRET = "whsec_" + Base64.getEncoder().encodeToString(new byte[32]);

  @TempDir Path folder;
  private final KafkaAccess kafka = TestKafka.newFeed();
  private final TestReceiver receiver = new TestReceiver();
  private Lake lake;
  private Table orders;

  @BeforeEach
  void createTable() {
    lake = Lake.onDisk(folder);
    orders = lake.create("db.orders", 2);
  }

  @AfterEach
  void stop() {
    receiver.close();
    lake.close();
  }

  @Test
  void fiveCommitsGiveTwoSignedCallsToAReceiverThatFailsAtFirst() throws Exception {
    Queue<Integer> failures = new ConcurrentLinkedQueue<>(List.of(503, 408, 429, 500));
    receiver.answers((call, exchange) -> requireNonNullElse(failures.poll(), 200));
    try (TestFeed feed = feed("secret=" + SECRET)) {
      orders.newAppend().appendFile(Lake.dataFile(orders, "eu", 200)).commit();
      orders.manageSnapshots().createTag("v1", orders.currentSnapshot().snapshotId()).commit();
      DataFile five = Lake.overwrite(orders, 5);
      orders.newAppend().appendFile(Lake.dataFile(orders, "us")).stageOnly().commit();
      Lake.compact(orders, five);
      receiver.awaitAccepted(2);
      feed.catchUpStages(ORDERS);
    }

    assertThat(receiver.accepted())
        .extracting(
            call -> call.json().at("/counts/added/records").asInt(),
            call -> call.json().at("/counts/removed/records").asInt())
        .containsExactly(tuple(200, 0), tuple(5, 200));
    assertThat(receiver.accepted()).map(Call::trigger).isEqualTo(TestKafka.triggers(kafka, ORDERS));
    List<Call> calls = receiver.calls();
    assertThat(calls).hasSize(6);
    assertThat(calls.subList(0, 5))
        .extracting(Call::id, call -> call.body)
        .containsOnly(tuple(calls.get(0).id(), calls.get(0).body));
    assertThat(calls.get(5).id()).isNotEqualTo(calls.get(0).id());
    var verifier = new com.standardwebhooks.Webhook(SECRET);
    for (Call call : calls) {
      verifier.verify(call.body, call.headers);
      assertThatThrownBy(() -> verifier.verify(call.body + " ", call.headers))
          .isInstanceOf(WebhookVerificationException.class);
    }
  }

  @Test
  void aRefusalHoldsOnlyItsTableUntilItIsSkipped() {
    Table other = lake.create("db.other", 2);
    receiver.answers(
        (call, exchange) ->
            call.trigger().table().equals(ORDERS)
                    && call.trigger().counts().added().dataFiles() == 1
                ? reply(exchange, 422, "no such asset at " + call.target)
                : 200);
    try (TestFeed feed = feed("url=" + receiver.url("/services/T000/hiddenhiddenhidden"))) {
      Lake.append(orders, "eu");
      Lake.append(orders, "eu", "us");
      Lake.append(orders, "eu");
      Lake.append(orders, "eu");
      Lake.append(other, "eu");
      feed.catchUpStages(ORDERS, OTHER);
      assertThat(receiver.accepted()).map(call -> call.trigger().table()).containsExactly(OTHER);
      awaitHeld(2);
      await().atMost(Snapfeed.PATIENCE).until(() -> stopped(feed) == 1);

      assertThat(command("status").result())
          .containsPattern(
              "webhook.jobs +lake.db.orders +held .*422 \\(no such asset at .*webhook skip jobs"
                  + " lake.db.orders")
          .contains("webhooks and routes: 1 held.")
          .doesNotContain("hiddenhidden");
      assertThat(command("webhook", "skip", "jobs", OTHER).err()).contains("nothing to skip");
      assertThat(command("webhook", "skip", "jobs", ORDERS).result())
          .contains("one call of " + ORDERS);
      assertThat(receiver.awaitAccepted(2).get(1).trigger().sequence()).isEqualTo(3);
      awaitHeld(4);

      command("webhook", "skip", "jobs", "lake.*", "--all").result();
      Lake.append(orders, "eu", "us");
      assertThat(receiver.awaitAccepted(3).get(2).trigger().sequence()).isEqualTo(6);
      assertThat(
              feed.metrics()
                  .get("snapfeed.webhook.calls")
                  .tag("outcome", "skipped")
                  .counter()
                  .count())
          .isEqualTo(3);
      await()
          .atMost(Snapfeed.PATIENCE)
          .until(() -> StageReport.readAll(kafka).isEmpty() && stopped(feed) == 0);
    }
  }

  @Test
  void aHeldCallGoesOutWithMendedSettingsAndItsOldId() {
    receiver.answers((call, exchange) -> call.json().has("text") ? 200 : 400);
    try (TestFeed feed = feed()) {
      Lake.append(orders, "eu");
      Lake.append(orders, "us", "eu");
      feed.catchUpStages(ORDERS);
    }
    try (TestFeed feed = feed("body={\"text\": \"{{summary}}\"}")) {
      assertThat(receiver.awaitAccepted(2))
          .map(call -> call.json().get("text").asText())
          .containsExactly(
              "lake.db.orders: append, rows +10 -0.", "lake.db.orders: append, rows +20 -0.");
      assertThat(receiver.accepted().get(0).id()).isEqualTo(receiver.calls().get(0).id());
    }
  }

  @Test
  void retryAfterIsKeptWhateverComesMeanwhileAndThroughARestart() {
    AtomicBoolean isFirst = new AtomicBoolean(true);
    receiver.answers(
        (call, exchange) -> {
          exchange.getResponseHeaders().add("Retry-After", "4");
          return isFirst.getAndSet(false) ? 429 : 200;
        });
    try (TestFeed feed = feed()) {
      Lake.append(orders, "eu");
      receiver.awaitCalls(1);
      Lake.append(orders, "eu");
      feed.catchUpStages(ORDERS);
    }
    try (TestFeed feed = feed()) {
      receiver.awaitAccepted(2);
    }

    List<Call> calls = receiver.calls();
    assertThat(calls).map(call -> call.trigger().sequence()).containsExactly(2L, 2L, 3L);
    assertThat(Duration.ofNanos(calls.get(1).atNanos - calls.get(0).atNanos))
        .isGreaterThan(Duration.ofMillis(3990));
  }

  @Test
  void aMinimumIntervalMergesCommitsButNeverIntoASealedCall() {
    AtomicBoolean isDown = new AtomicBoolean(true);
    receiver.answers((call, exchange) -> isDown.get() ? 503 : 200);
    try (TestFeed feed = feed("min-interval=1h")) {
      DataFile first = Lake.append(orders, "eu").get(0);
      receiver.awaitCalls(1);
      Lake.append(orders, "eu", "us");
      Lake.compact(orders, first);
      orders.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
      Lake.append(orders, "us");
      feed.catchUpStages(ORDERS);
      isDown.set(false);
      receiver.awaitAccepted(1);
      feed.catchUpStages(ORDERS);
      assertThat(receiver.calls()).map(Call::id).containsOnly(receiver.calls().get(0).id());
    }

    // The interval counts as the settings have it now.
    try (TestFeed feed = feed("min-interval=1s")) {
      Trigger first = receiver.accepted().get(0).trigger();
      Trigger merged = receiver.awaitAccepted(2).get(1).trigger();
      assertThat(merged)
          .returns(3L, Trigger::firstSequence)
          .returns(6L, Trigger::sequence)
          .returns(first.sequence(), Trigger::previousSequence)
          .returns(first.snapshotId(), Trigger::baseSnapshotId)
          .returns(orders.currentSnapshot().snapshotId(), Trigger::snapshotId)
          .returns(List.of(Change.APPEND, Change.APPEND), Trigger::changes)
          .returns(true, Trigger::appendOnly)
          .returns(true, Trigger::schemaChanged);
      assertThat(merged.partitions().entries())
          .extracting(entry -> entry.partition().get("region"), entry -> entry.added().records())
          .containsExactlyInAnyOrder(tuple("eu", 10L), tuple("us", 20L));

      Lake.append(orders, "eu");
      List<Call> calls = receiver.awaitAccepted(3);
      assertThat(Duration.ofNanos(calls.get(2).atNanos - calls.get(1).atNanos))
          .isGreaterThan(Duration.ofMillis(990));
    }
  }

  @Test
  void aNewWebhookOrANewlyChosenTableStartsFromNow() {
    Table other = lake.create("db.other", 2);
    try (TestFeed feed = new TestFeed(kafka, lake, "triggers.enabled=true")) {
      Lake.append(orders, "eu");
      feed.catchUpStages(ORDERS, OTHER);
    }
    try (TestFeed feed = feed("tables=" + ORDERS)) {
      Lake.append(orders, "eu");
      Lake.append(other, "eu");
      feed.catchUpStages(ORDERS, OTHER);
    }
    try (TestFeed feed = feed()) {
      Lake.append(other, "eu");
      feed.catchUpStages(ORDERS, OTHER);
    }

    assertThat(receiver.calls())
        .map(Call::trigger)
        .extracting(Trigger::table, Trigger::sequence)
        .containsExactly(tuple(ORDERS, 3L), tuple(OTHER, 3L));
  }

  @Test
  void itIsCalledOnlyForWhatItAsks() {
    try (TestFeed feed = feed("on=schema, drop")) {
      Lake.append(orders, "eu");
      orders.updateSchema().addColumn("extra", Types.IntegerType.get()).commit();
      Lake.append(orders, "eu");
      feed.catchUpStages(ORDERS);
      lake.catalog().dropTable(TableIdentifier.parse("db.orders"), false);
      feed.catchUpStages();
    }

    assertThat(receiver.calls())
        .map(Call::trigger)
        .extracting(Trigger::schemaChanged, Trigger::dropped, Trigger::dataChanged, Trigger::gap)
        .containsExactly(tuple(true, false, false, false), tuple(false, true, false, false));
  }

  @Test
  void aReceiverThatHangsDelaysNoOtherAndLosesNothing() {
    CountDownLatch release = new CountDownLatch(1);
    receiver.answers(
        (call, exchange) -> {
          release.await();
          return 200;
        });
    try (TestReceiver quick = new TestReceiver();
        TestFeed feed =
            new TestFeed(
                    kafka,
                    lake,
                    "triggers.enabled=true",
                    "webhook.slow.url=" + receiver.url("/"),
                    "webhook.slow.timeout=1h",
                    "webhook.quick.url=" + quick.url("/"))
                .awaitReady()) {
      for (int i = 0; i < 40; i++) {
        Lake.append(orders, "eu");
      }
      quick.awaitAccepted(40);
      assertThat(receiver.awaitCalls(1)).hasSize(1);

      release.countDown();
      assertThat(receiver.awaitAccepted(40))
          .map(Call::trigger)
          .isEqualTo(TestKafka.triggers(kafka, ORDERS));
    }
  }

  @Test
  void triggersThatRetentionTookUnreadGiveACallWithGapAndReset() {
    try (TestFeed feed = feed()) {
      Lake.append(orders, "eu");
      feed.catchUpStages(ORDERS);
    }
    try (TestFeed feed = new TestFeed(kafka, lake, "triggers.enabled=true")) {
      Lake.append(orders, "eu");
      feed.catchUpStages(ORDERS);
    }
    TestKafka.deleteRecords(kafka, kafka.topics().triggers());
    try (TestFeed feed = feed()) {
      Lake.append(orders, "eu");
      assertThat(receiver.awaitAccepted(2).get(1).trigger())
          .returns(4L, Trigger::sequence)
          .returns(true, Trigger::gap)
          .returns(true, Trigger::reset)
          .returns(false, Trigger::appendOnly);
    }
  }

  @Test
  void runOnceDeliversBeforeItEndsOrFails() {
    AtomicInteger attempts = new AtomicInteger();
    receiver.answers(
        (call, exchange) ->
            call.trigger().sequence() == 3 ? 410 : attempts.incrementAndGet() < 3 ? 503 : 200);
    Supplier<Snapfeed> once =
        () ->
            Snapfeed.run(
                folder,
                "run",
                "--once",
                "--set=start=earliest",
                "--set=shards=1",
                "--set=topic.partitions=1",
                "--set=webhook.jobs.url=" + receiver.url("/"),
                lake.flags(),
                TestKafka.flags(kafka));
    Lake.append(orders, "eu");
    once.get().result();
    assertThat(receiver.accepted()).hasSize(1);

    Lake.append(orders, "eu");
    Snapfeed refused = once.get();
    assertThat(refused.status()).isEqualTo(1);
    assertThat(refused.err())
        .contains("answered 410", "Cannot finish the calls to webhook jobs for " + ORDERS);
    assertThat(receiver.accepted()).hasSize(1);
  }

  @Test
  void moreTablesThanCallersSettleBehindAReceiverThatNeverAnswers() {
    receiver.answers((call, exchange) -> new CompletableFuture<Integer>().get());
    try (TestFeed feed = feed("timeout=300ms")) {
      String[] names = IntStream.range(0, 40).mapToObj(i -> "lake.db.t" + i).toArray(String[]::new);
      Stream.of(names)
          .forEach(name -> Lake.append(lake.create(name.substring("lake.".length()), 2), "eu"));
      feed.catchUpStages(names);

      assertThat(feed.stages().get(1).statuses())
          .hasSize(40)
          .allMatch(status -> status.state() == StageStatus.State.FAILING);
    }
  }

  @Test
  void aDropWaitsBehindAMergedCallWithoutKeepingTheStageFromSettling() {
    try (TestFeed feed = feed("min-interval=1h", "on=data,drop")) {
      Lake.append(orders, "eu");
      receiver.awaitAccepted(1);
      Lake.append(orders, "eu");
      feed.catchUp(ORDERS);
      lake.catalog().dropTable(TableIdentifier.parse("db.orders"), false);
      feed.catchUpStages();
      assertThat(receiver.calls()).hasSize(1);
    }
    try (TestFeed feed = feed("min-interval=100ms", "on=data,drop")) {
      assertThat(receiver.awaitAccepted(3))
          .map(call -> call.trigger().dropped())
          .containsExactly(false, false, true);
    }
  }

  @Test
  void aTableThatIsLeftOutWhileItsCallsWaitGetsThemWhenItIsBack() {
    receiver.answers((call, exchange) -> 503);
    try (TestFeed feed = feed()) {
      IntStream.range(0, 3).forEach(i -> Lake.append(orders, "eu"));
      feed.catchUpStages(ORDERS);
    }
    try (TestFeed feed = feed("tables=" + OTHER)) {
      feed.catchUpStages(ORDERS);
    }
    receiver.answers((call, exchange) -> 200);
    try (TestFeed feed = feed()) {
      assertThat(receiver.awaitAccepted(3))
          .map(Call::trigger)
          .isEqualTo(TestKafka.triggers(kafka, ORDERS));
    }
  }

  /** The settings are those of the webhook {@code jobs}. */
  private TestFeed feed(String... settings) {
    Stream<String> own =
        Stream.concat(Stream.of("url=" + receiver.url("/hook")), Stream.of(settings))
            .map(line -> "webhook.jobs." + line);
    return new TestFeed(
            kafka,
            lake,
            Stream.concat(Stream.of("triggers.enabled=true"), own).toArray(String[]::new))
        .awaitReady();
  }

  private Snapfeed command(String... words) {
    return Snapfeed.run(folder, List.of(words), TestKafka.flags(kafka));
  }

  private void awaitHeld(long sequence) {
    await()
        .atMost(Snapfeed.PATIENCE)
        .until(
            () ->
                StageReport.readAll(kafka).getOrDefault(ORDERS, List.of()).stream()
                    .anyMatch(report -> report.isHeld() && report.status().sequence() == sequence));
  }

  private static double stopped(TestFeed feed) {
    return feed.metrics()
        .get("snapfeed.stage.tables")
        .tags("stage", "webhook.jobs", "state", "stopped")
        .gauge()
        .value();
  }
}
