package io.snapfeed.kafka.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.event.TableStatus;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.kafka.EmbeddedBroker;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Ledger;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OutageIT {
  @TempDir Path folder;

  @Test
  void whatIsCommittedWhileKafkaIsDownIsPublishedOnceWhenItIsBack() {
    int port = Scratch.freePort();
    KafkaAccess kafka =
        new KafkaAccess(
            Map.of(
                "bootstrap.servers",
                EmbeddedBroker.address(port),
                "max.block.ms",
                "1000",
                "request.timeout.ms",
                "1000",
                "default.api.timeout.ms",
                "2000"),
            new Topics("snapfeed"));
    try (Lake lake = Lake.onDisk(folder)) {
      RandomHistory history = new RandomHistory(lake, "db.t", 1);
      try (TestFeed feed = new TestFeed(kafka, lake)) {
        for (int outage = 0; outage < 2; outage++) {
          double failures = failures(feed);
          history.steps(8);
          await().atMost(Snapfeed.PATIENCE).until(() -> failures(feed) > failures);
          try (EmbeddedBroker broker = EmbeddedBroker.start(folder.resolve("kafka"), port)) {
            feed.catchUp(history.name());
            Ledger ledger = new Ledger(history);
            TestKafka.stored(kafka).forEach(record -> ledger.add(record.value()));
            assertThat(ledger.reported())
                .containsExactlyInAnyOrderElementsOf(history.refsByVersion().keySet());
          }
        }
      }
    }
  }

  @Test
  void tablesThatHangOrFailForEverDelayNoOther() {
    CountDownLatch released = new CountDownLatch(1);
    try (Lake lake = Lake.onDisk(folder)) {
      Table healthy = lake.create("db.healthy", 2);
      try (TestFeed feed = troubledFeed(lake, released, /* hasBulkTokens= */ false)) {
        feed.catchUp();
        lake.create("db.fails", 2);
        assertThat(
                feed.awaitStatus(
                        "lake.db.fails", status -> status.state() == TableStatus.State.FAILING)
                    .error())
            .isEqualTo("No answer");
        // More of them than the feed has threads.
        IntStream.range(0, 20).forEach(i -> lake.create("db.hangs" + i, 2));
        feed.awaitStatus("lake.db.hangs19", status -> true);

        Lake.append(healthy, "eu");

        feed.awaitStatus(
            "lake.db.healthy",
            status -> Lake.metadataLocation(healthy).equals(status.metadataLocation()));
        released.countDown();
      }
    }
  }

  @Test
  void tablesAreStillPolledByNameWhenSweepsAreRefused() {
    try (Lake lake = Lake.onDisk(folder)) {
      Table table = lake.create("db.t", 2);
      try (TestFeed feed = troubledFeed(lake, new CountDownLatch(0), /* hasBulkTokens= */ true)) {
        feed.catchUp("lake.db.t");
        Lake.append(table, "eu");

        assertThat(feed.catchUp().records("lake.db.t"))
            .last()
            .matches(record -> record.files().added().size() == 1);
      }
    }
  }

  private static TestFeed troubledFeed(Lake lake, CountDownLatch released, boolean hasBulkTokens) {
    return new TestFeed(
        TestKafka.newFeed(),
        lake.properties(),
        Clock.systemUTC(),
        source -> new Troubled(source, released, hasBulkTokens));
  }

  private static double failures(TestFeed feed) {
    return feed.metrics().get("snapfeed.errors").counters().stream()
        .mapToDouble(counter -> counter.count())
        .sum();
  }

  private record Troubled(TableSource source, CountDownLatch released, boolean hasBulkTokens)
      implements TableSource {
    @Override
    public Map<String, String> tokens() {
      throw new ActionRequiredException("Denied");
    }

    @Override
    public String name() {
      return source.name();
    }

    @Override
    public boolean selects(String table) {
      return source.selects(table);
    }

    @Override
    public Lookup.Found lookupFormer(String metadataLocation) {
      return source.lookupFormer(metadataLocation);
    }

    @Override
    public Set<String> list() {
      return source.list();
    }

    @Override
    public Lookup lookup(String table, String token) {
      try {
        if (table.contains("fails")
            || (table.contains("hangs") && !released.await(1, TimeUnit.HOURS))) {
          throw new RetryLaterException("No answer");
        }
      } catch (InterruptedException e) {
        throw new RetryLaterException("Interrupted", e);
      }
      return source.lookup(table, token);
    }

    @Override
    public void close() {
      source.close();
    }
  }
}
