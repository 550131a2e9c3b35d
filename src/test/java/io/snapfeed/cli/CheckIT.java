package io.snapfeed.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicSetup;
import io.snapfeed.service.check.Findings;
import io.snapfeed.service.check.Findings.Finding;
import io.snapfeed.service.check.Findings.Result;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckIT {
  private final List<Finding> found = new ArrayList<>();

  @TempDir Path folder;
  private Lake lake;
  private Table orders;

  @BeforeEach
  void createTables() {
    lake = Lake.onDisk(folder);
    lake.create("db.empty", 2);
    orders = lake.create("db.orders", 2);
    Lake.append(orders, "eu");
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @Test
  void passesOnANewFeedAndCreatesNoTopic() {
    KafkaAccess kafka = TestKafka.newFeed();

    String report = Snapfeed.run(folder, "check", lake.flags(), TestKafka.flags(kafka)).result();

    assertThat(report.lines()).hasSize(22).allMatch(line -> line.startsWith("ok "));
    assertThat(report)
        .contains(
            "lake: 2 tables",
            "lake.db.orders: Read its metadata, its manifest list and a manifest");
    try (Admin admin = kafka.admin()) {
      assertThat(KafkaAccess.result(admin.listTopics().names()))
          .noneMatch(name -> name.startsWith(kafka.topics().prefix()));
    }
  }

  @Test
  void goesOnAfterAFailureAndEndsWithStatusOne() {
    String manifest = orders.currentSnapshot().allManifests(orders.io()).get(0).path();
    orders.io().deleteFile(manifest);

    Snapfeed check =
        Snapfeed.run(
            folder,
            "check",
            "--json",
            lake.flags(),
            "--set=catalog.down.uri=http://127.0.0.1:" + Scratch.freePort());

    assertThat(check.status()).isOne();
    assertThat(check.out().lines().filter(line -> line.contains("\"result\":\"failed\"")))
        .satisfiesExactly(
            line -> assertThat(line).contains("catalog down", "Check its uri"),
            line -> assertThat(line).contains(manifest));
  }

  @Test
  void aMistypedKeyEndsWithStatusTwo() {
    Snapfeed check = Snapfeed.run(folder, "check", "--set=catalog.lake.urri=http://127.0.0.1:1");

    assertThat(check.status()).isEqualTo(2);
    assertThat(check.err()).contains("Did you mean catalog.lake.uri?");
  }

  @Test
  void addsNoRecordToARunningFeed() {
    KafkaAccess kafka = TestKafka.newFeed();
    try (TestFeed feed = new TestFeed(kafka, lake)) {
      feed.catchUp("lake.db.orders", "lake.db.empty");
      int records = TestKafka.stored(kafka).size();

      check(kafka);

      assertThat(found).extracting(Finding::result).hasSize(18).containsOnly(Result.OK);
      assertThat(found)
          .extracting(Finding::message)
          .contains("The feed may join it; it has 1 member.");
      assertThat(TestKafka.stored(kafka)).hasSize(records);
    }
  }

  @Test
  void letsAShardsOpenTransactionCommit() throws Exception {
    KafkaAccess kafka = TestKafka.newFeed();
    try (Admin admin = kafka.admin();
        var shard = kafka.producer(Map.of("transactional.id", kafka.topics().named("shard-0")))) {
      new TopicSetup(admin, Optional.empty()).ensure(kafka.topics().events(), 1, Map.of());
      shard.initTransactions();
      shard.beginTransaction();
      shard.send(new ProducerRecord<>(kafka.topics().events(), "table", new byte[1])).get();

      check(kafka);

      shard.commitTransaction();
    }
    assertThat(failures()).isEmpty();
  }

  @Test
  void refusesTopicsThatWouldLoseRecords() {
    KafkaAccess kafka = TestKafka.newFeed();
    try (Admin admin = kafka.admin()) {
      TopicSetup setup = new TopicSetup(admin, Optional.empty());
      setup.ensure(kafka.topics().events(), 1, Map.of("cleanup.policy", "compact"));
      setup.ensure(kafka.topics().cursors(), 1, Map.of());
    }

    check(kafka);

    assertThat(failures())
        .satisfiesExactly(
            message -> assertThat(message).contains(".events", "cleanup.policy to delete"),
            message -> assertThat(message).contains(".cursors", "cleanup.policy to compact"));
  }

  @Test
  void namesEachMissingRight() throws IOException {
    try (SecureBroker broker = new SecureBroker(Files.createDirectory(folder.resolve("broker")));
        Admin admin = broker.asAdmin("feed").admin()) {
      new TopicSetup(admin, Optional.empty()).ensure("feed.events", 1, Map.of());
      broker.admit(
          "feed",
          List.of(
              new AclBinding(
                  new ResourcePattern(ResourceType.TOPIC, "feed.", PatternType.PREFIXED),
                  new AccessControlEntry(
                      "User:feed", "*", AclOperation.READ, AclPermissionType.ALLOW))));

      check(broker.asUser("feed", "feed"));
    }

    assertThat(failures()).hasSize(11).allMatch(message -> message.contains("Grant the ACLs"));
    assertThat(failures().get(0)).contains("feed.events", "lacks WRITE and DESCRIBE_CONFIGS");
  }

  /** Keeps the findings about Kafka. */
  private void check(KafkaAccess kafka) {
    Findings.of(
        TestFeed.settings(kafka, folder, Map.of("locations", lake.warehouse().toString())),
        found::add);
    found.removeIf(finding -> !finding.subject().matches("kafka|topic .*|group .*|transactions"));
  }

  private List<String> failures() {
    return found.stream()
        .filter(finding -> finding.result() == Result.FAILED)
        .map(finding -> finding.subject() + ": " + finding.message())
        .toList();
  }
}
