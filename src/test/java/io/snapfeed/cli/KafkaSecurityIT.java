package io.snapfeed.cli;

import static io.snapfeed.testing.Snapfeed.PATIENCE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.snapfeed.client.FeedConsumer;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.StatusTopic;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.service.KnownTables;
import io.snapfeed.service.StageReport;
import io.snapfeed.testing.Endpoint;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import io.snapfeed.testing.TestReceiver;
import io.snapfeed.testing.rows.RowLog;
import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Holds the ACLs that docs/operations.md lists, and the settings in k8s, to a broker that enforces
 * them.
 */
class KafkaSecurityIT {
  private static final String ORDERS = "lake.db.orders";
  private static final String SHOP_ORDERS = "lake.shop.orders";
  private static final String TOKEN = "http-t0ken";
  private static final String WEBHOOK_KEY = "YSBrZXkgdGhhdCBzaWducyBvbmx5IHRoZXNlIHRlc3Rz";
  private static final Pattern RIGHTS =
      Pattern.compile(
          "(?m)^\\| ([\\w ]+) \\| (Topic|Group|TransactionalId) \\| (prefix )?`(.+?)` \\| ([\\w,"
              + " ]+) \\|$");

  private static SecureBroker broker;
  @TempDir Path folder;
  private final TestReceiver jobs = new TestReceiver();
  private Lake lake;
  private Table orders;

  @BeforeAll
  static void startBroker(@TempDir Path folder) throws IOException {
    broker = new SecureBroker(folder);
    broker.admit("snapfeed", documented("Feed", "snapfeed", "snapfeed"));
    broker.admit("reader", documented("Consumer", "reader", "snapfeed"));
    broker.admit("operator", documented("Operator", "operator", "snapfeed"));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @BeforeEach
  void createTable() {
    lake = Lake.onDisk(folder);
    orders = lake.create("db.orders", 2);
    Lake.append(orders, "eu");
  }

  @AfterEach
  void closeLakeAndReceiver() {
    jobs.close();
    lake.close();
  }

  @Test
  void theDocumentedRightsSufficeForTheFeedAConsumerAndAnOperator() throws IOException {
    KafkaAccess observer = broker.asAdmin("snapfeed");
    try (Admin admin = observer.admin()) {
      new TopicSetup(admin, Optional.empty()).ensure("hints", 1, Map.of());
    }
    broker.admit(
        "snapfeed",
        List.of(
            new AclBinding(
                new ResourcePattern(ResourceType.TOPIC, "hints", PatternType.LITERAL),
                new AccessControlEntry(
                    "User:snapfeed", "*", AclOperation.READ, AclPermissionType.ALLOW))));
    try (Snapfeed feed =
        run(
            SecureBroker.password("snapfeed"),
            "--set=shards=2",
            "--set=topic.partitions=1",
            "--set=wake.topic=hints")) {
      Endpoint http = Endpoint.ready(feed);
      feed.awaitOutput("Reading wake-ups from the topic");
      await().atMost(PATIENCE).until(() -> StatusTopic.read(observer).containsKey(ORDERS));
      Lake.append(orders, "us");

      Map<String, String> properties = broker.as("reader");
      properties.put("group.id", "my-group");
      List<String> seen = new ArrayList<>();
      try (FeedConsumer consumer =
          FeedConsumer.builder(properties).joining(commit -> seen.add(commit.metadataLocation()))) {
        await()
            .atMost(PATIENCE)
            .pollInSameThread()
            .until(
                () -> {
                  consumer.poll(Duration.ofMillis(100));
                  return seen.contains(Lake.metadataLocation(orders));
                });
      }

      Snapfeed.run(folder, "pause", ORDERS, flags(broker.as("operator"))).result();
      await()
          .atMost(PATIENCE)
          .until(() -> StatusTopic.read(observer).get(ORDERS).state() == TableStatus.State.PAUSED);
      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () -> assertThat(keys(observer, "snapfeed.tables")).as(feed.err()).contains(ORDERS));
      assertThat(http.get("/api/tables").statusCode()).isEqualTo(401);

      feed.signal("TERM");
      feed.status();
      assertThat(feed.err())
          .doesNotContain(
              "\"WARN\"",
              "\"ERROR\"",
              SecureBroker.password("snapfeed"),
              SecureBroker.STORE_PASSWORD,
              TOKEN);
    }
  }

  @Test
  void theKubernetesSettingsPublishRowsAndCallTheWebhook() throws Exception {
    String prefix = "snapfeed.pod";
    RowTable table = RowTable.create(lake, "shop.orders", 2);
    table.append(table.row(1L, "eu"));
    KafkaAccess observer = broker.asAdmin(prefix);

    try (Snapfeed feed =
        run(
            SecureBroker.password("snapfeed"),
            "--set=topic.prefix=" + prefix,
            "--set=shards=2",
            "--set=topic.partitions=1")) {
      Endpoint.ready(feed);
      await().atMost(PATIENCE).until(() -> !RowLog.read(observer, SHOP_ORDERS).lines().isEmpty());
      table.rewrite(row -> table.row(1L, "us"));

      await()
          .atMost(PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(RowLog.read(observer, SHOP_ORDERS).lines())
                      .containsExactly("r [1,\"eu\",null]", "u [1,\"eu\",null] [1,\"us\",null]"));
      TestReceiver.Call call = jobs.awaitAccepted(1).get(0);
      assertThat(call.target).isEqualTo("/iceberg");
      assertThat(call.trigger().metadataLocation()).isEqualTo(Lake.metadataLocation(table.table()));
      assertThat(call.header("webhook-signature")).isEqualTo(signature(call));
      assertThat(feed.err()).doesNotContain("\"ERROR\"", WEBHOOK_KEY);
    }
  }

  @Test
  void theDocumentedRightsSufficeForRowChanges() throws IOException {
    String prefix = "with-rows";
    broker.admit(prefix, documented("Feed", prefix, prefix));
    broker.admit("copier", documented("Consumer of rows", "copier", prefix));
    broker.admit("keeper", documented("Operator", "keeper", prefix));
    KafkaAccess publisher = broker.asUser(prefix, prefix);
    KafkaAccess copier = broker.asUser("copier", prefix);
    KafkaAccess keeper = broker.asUser("keeper", prefix);
    lake.catalog().dropTable(TableIdentifier.parse("db.orders"), false);
    for (String name : List.of("db.orders", "db.users")) {
      RowTable table = RowTable.create(lake, name, 2);
      table.append(table.row(1L, "eu"));
    }

    try (TestFeed feed = new TestFeed(publisher, lake, "rows.tables=*")) {
      feed.catchUpRows(ORDERS, "lake.db.users");

      assertThat(RowLog.read(copier, ORDERS).lines()).containsExactly("r [1,\"eu\",null]");
      assertThatThrownBy(() -> RowLog.read(copier, "lake.db.users"))
          .hasMessageContaining("Not authorized");

      await().atMost(PATIENCE).until(() -> !KnownTables.read(publisher).rows().isEmpty());
      assertThat(KnownTables.read(keeper).rows()).isEmpty();
      broker.admit("keeper", documented("Operator of rows", "keeper", prefix));
      await().atMost(PATIENCE).until(() -> KnownTables.read(keeper).rows().containsKey(ORDERS));
    }
  }

  @Test
  void aTeamReadsItsRouteAndNothingElse() throws IOException {
    String prefix = "with-route";
    broker.admit(prefix, documented("Feed", prefix, prefix));
    broker.admit("shop", documented("Team", "shop", prefix));
    broker.admit("watcher", documented("Operator", "watcher", prefix));
    broker.admit("job", documented("Consumer of triggers", "job", prefix));
    Lake.append(lake.create("hr.salaries", 2), "eu");

    try (TestReceiver receiver = new TestReceiver().answers((call, exchange) -> 400);
        TestFeed feed =
            new TestFeed(
                broker.asUser(prefix, prefix),
                lake,
                "triggers.enabled=true",
                "route.shop.tables=lake.db.*",
                "webhook.jobs.url=" + receiver.url("/"))) {
      feed.catchUpStages(ORDERS, "lake.hr.salaries");

      List<Object> team = List.of("--set=topic.prefix=" + prefix + ".route.shop", "--json");
      assertThat(
              Snapfeed.run(folder, "replay", ORDERS, team, flags(broker.as("shop")))
                  .result()
                  .lines())
          .hasSize(1);
      assertThat(keys(broker.asUser("shop", prefix), prefix + ".route.shop.triggers"))
          .containsExactly(ORDERS);
      assertThatThrownBy(() -> TestKafka.stored(broker.asUser("shop", prefix)))
          .hasMessageContaining("uthoriz");
      assertThat(TestKafka.triggers(broker.asUser("job", prefix), ORDERS)).hasSize(1);

      KafkaAccess watcher = broker.asUser("watcher", prefix);
      assertThat(StageReport.readAll(watcher)).isEmpty();
      assertThat(KnownTables.read(watcher).readHealth()).isEmpty();
      broker.admit("watcher", documented("Operator of triggers", "watcher", prefix));
      await()
          .atMost(PATIENCE)
          .until(
              () ->
                  StageReport.readAll(watcher).containsKey(ORDERS)
                      && KnownTables.read(watcher).readHealth().containsKey(ORDERS));
    }
  }

  @Test
  void rightsForTheEventsAloneStillDoUnlessTriggersAreAskedFor() throws IOException {
    String prefix = "narrow";
    List<AclBinding> rights = new ArrayList<>(documented("Feed", prefix, prefix));
    rights.add(
        new AclBinding(
            new ResourcePattern(ResourceType.TOPIC, prefix + ".trigger", PatternType.PREFIXED),
            new AccessControlEntry(
                "User:" + prefix, "*", AclOperation.ALL, AclPermissionType.DENY)));
    broker.admit(prefix, rights);
    List<String> all =
        Stream.of(
                flags(broker.as(prefix)),
                lake.flags(),
                List.of("--set=topic.prefix=" + prefix, "--set=shards=1"))
            .flatMap(List::stream)
            .toList();

    Snapfeed tolerant = Snapfeed.run(folder, "run", "--once", all);
    assertThat(tolerant.status()).as(tolerant.err()).isZero();
    assertThat(tolerant.err()).contains("No triggers were published", "Grant the ACLs");
    assertThat(Snapfeed.run(folder, "check", all, "--set=route.shop.tables=lake.db.typo").result())
        .containsPattern("warning +topic narrow.triggers")
        .contains("route.shop.tables: lake.db.typo matches none");
    try (Snapfeed feed = Snapfeed.start(folder, "run", all)) {
      Endpoint.ready(feed);
    }

    Snapfeed strict =
        Snapfeed.run(
            folder,
            "run",
            "--once",
            all,
            "--set=alert.late.max-age=1h",
            "--set=route.shop.tables=*");
    assertThat(strict.status()).as(strict.err()).isOne();
  }

  static List<AclBinding> rightsOfTheFeed() throws IOException {
    return documented("Feed", "snapfeed", "snapfeed");
  }

  @ParameterizedTest
  @MethodSource("rightsOfTheFeed")
  void withoutAnyOneRightTheFeedEndsAndSaysWhatToGrant(AclBinding missing) throws IOException {
    String name = "without-" + missing.pattern().resourceType() + "-" + missing.entry().operation();
    List<AclBinding> rights = new ArrayList<>(documented("Feed", name, name));
    rights.remove(rightsOfTheFeed().indexOf(missing));
    broker.admit(name, rights);

    try (TestFeed feed = new TestFeed(broker.asUser(name, name), lake)) {
      assertThat(feed.awaitFailure())
          .isInstanceOf(ActionRequiredException.class)
          .hasMessageContaining("Grant the ACLs in docs/operations.md");
    }
  }

  @Test
  void aWrongPasswordEndsTheFeedAndIsNotPrintedEvenAtDebug() throws IOException {
    try (Snapfeed feed =
        run("wr0ng-password", "--set=log.level=debug", "--set=log.library-level=debug")) {
      assertThat(feed.status()).isOne();
      assertThat(feed.err().lines().filter(line -> line.startsWith("snapfeed: ")))
          .singleElement()
          .asString()
          .contains("Authentication failed", "Check the kafka.sasl.* and kafka.ssl.* settings.");
      assertThat(feed.err() + feed.out())
          .contains("sasl.jaas.config")
          .doesNotContain("wr0ng-password", SecureBroker.STORE_PASSWORD, TOKEN);
    }
  }

  @Test
  void aBrokerThatIsNotTrustedIsRefused() {
    Map<String, String> properties = broker.as("operator");
    properties.keySet().removeAll(broker.trust().keySet());

    assertThatThrownBy(() -> KnownTables.read(new KafkaAccess(properties, new Topics("snapfeed"))))
        .hasMessageContainingAll("certification path", "kafka.ssl.*");
  }

  /** Runs with the settings of the Kubernetes base, on this broker, lake and receiver. */
  private Snapfeed run(String password, String... more) throws IOException {
    Files.writeString(folder.resolve("kafka-password"), password + "\n");
    Files.writeString(folder.resolve("catalog-credential"), "client:unused-secret");
    Files.writeString(folder.resolve("http-token"), TOKEN);
    Files.writeString(folder.resolve("webhook-secret"), "whsec_" + WEBHOOK_KEY + "\n");
    Path settings =
        Files.writeString(
            folder.resolve("snapfeed.properties"),
            Files.readString(Path.of("k8s/snapfeed.properties"))
                .replace("https://jobs:8443", jobs.url(""))
                .replace("/etc/snapfeed/secrets", folder.toString()));
    return Snapfeed.start(
        folder,
        "run",
        "--config",
        settings,
        "--kafka",
        broker.address(),
        "--set=topic.replicas=1",
        flags(broker.trust()),
        lake.flags(),
        List.of(more));
  }

  private static String signature(TestReceiver.Call call) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(Base64.getDecoder().decode(WEBHOOK_KEY), "HmacSHA256"));
    String content = String.join(".", call.id(), call.header("webhook-timestamp"), call.body);
    return "v1," + Base64.getEncoder().encodeToString(mac.doFinal(content.getBytes(UTF_8)));
  }

  private static List<String> flags(Map<String, String> kafka) {
    return kafka.entrySet().stream().map(property -> "--set=kafka." + property).toList();
  }

  private static String snakeCase(String name) {
    return name.replaceAll("\\B([A-Z])", "_$1");
  }

  private static List<String> keys(KafkaAccess kafka, String topic) {
    List<String> keys = new ArrayList<>();
    try (TopicReader reader = new TopicReader(kafka, topic)) {
      reader.readAll(record -> keys.add(record.key()));
    }
    return keys;
  }

  private static List<AclBinding> documented(String role, String user, String prefix)
      throws IOException {
    List<AclBinding> rights =
        RIGHTS
            .matcher(Files.readString(Path.of("docs/operations.md")))
            .results()
            .filter(row -> row.group(1).equals(role))
            .flatMap(
                row ->
                    Stream.of(row.group(5).split(", ", -1))
                        .map(
                            operation ->
                                new AclBinding(
                                    new ResourcePattern(
                                        ResourceType.fromString(snakeCase(row.group(2))),
                                        row.group(4).replace("snapfeed", prefix),
                                        row.group(3) == null
                                            ? PatternType.LITERAL
                                            : PatternType.PREFIXED),
                                    new AccessControlEntry(
                                        "User:" + user,
                                        "*",
                                        AclOperation.fromString(snakeCase(operation)),
                                        AclPermissionType.ALLOW))))
            .toList();
    assertThat(rights).as("the rights of %s", role).isNotEmpty();
    return rights;
  }
}
