package io.snapfeed.kafka.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.event.FeedRecord;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Shards that fail while Kafka can be reached. */
class ShardFailureIT {
  private final KafkaAccess kafka = TestKafka.newFeed();
  @TempDir Path folder;
  private Lake lake;

  @BeforeEach
  void commit() {
    lake = Lake.onDisk(folder);
    Lake.append(lake.create("db.t", 2), "eu");
  }

  @AfterEach
  void close() {
    lake.close();
  }

  @Test
  void aShardStartsAgainAfterAnError() {
    try (TestFeed feed =
        new TestFeed(kafka, lake, "kafka.interceptor.classes=" + BreaksOnce.class.getName())) {
      assertThat(feed.catchUp("lake.db.t").records("lake.db.t"))
          .map(FeedRecord::sequence)
          .containsExactly(1L, 2L);
      assertThat(BreaksOnce.EVENTS).hasValueGreaterThan(2);
    }
  }

  @Test
  void aSinglePassEndsWhenAShardCannotBeFenced() {
    Snapfeed run = runOnce("kafka.transaction.timeout.ms=" + Integer.MAX_VALUE);

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err().lines().toList())
        .last()
        .asString()
        .contains("Cannot publish", "transaction timeout is larger");
  }

  @Test
  void aSinglePassEndsWhenAShardCommitsNothingButStatuses() {
    try (TestFeed feed = new TestFeed(kafka, lake, "shards=1")) {
      feed.catchUp("lake.db.t");
    }
    // Room for a transaction marker, but not for the index entry that a new table needs.
    try (Admin admin = kafka.admin()) {
      var index = new ConfigResource(ConfigResource.Type.TOPIC, kafka.topics().index());
      var tiny =
          new AlterConfigOp(new ConfigEntry("max.message.bytes", "100"), AlterConfigOp.OpType.SET);
      KafkaAccess.result(admin.incrementalAlterConfigs(Map.of(index, List.of(tiny))).all());
    }
    lake.create("db.later", 2);

    Snapfeed run = runOnce("start=earliest");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.err().lines().toList()).last().asString().contains("Cannot publish");
    assertThat(TestKafka.records(kafka, "lake.db.later")).isEmpty();
  }

  private Snapfeed runOnce(String setting) {
    return Snapfeed.run(
        folder,
        "run",
        "--once",
        "--set",
        "shards=1",
        "--set",
        setting,
        lake.flags(),
        TestKafka.flags(kafka));
  }

  /**
   * Fails the first event as a native library that cannot be loaded would. Kafka gives it to
   * consumers too.
   */
  public static final class BreaksOnce
      implements ProducerInterceptor<Object, Object>, ConsumerInterceptor<Object, Object> {
    static final AtomicInteger EVENTS = new AtomicInteger();

    @Override
    public ProducerRecord<Object, Object> onSend(ProducerRecord<Object, Object> record) {
      if (record.topic().endsWith(".events") && EVENTS.getAndIncrement() == 0) {
        throw new UnsatisfiedLinkError("no zstd");
      }
      return record;
    }

    @Override
    public ConsumerRecords<Object, Object> onConsume(ConsumerRecords<Object, Object> records) {
      return records;
    }

    @Override
    public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }
}
