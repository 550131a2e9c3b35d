package io.snapfeed.benchmark;

import java.util.ArrayList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A large append, from the moment that it is current until a consumer has every row. */
final class AppendBenchmark implements Benchmarks.Benchmark {
  static final long ROWS = OrderTables.scaled(5_000_000);
  static final List<Long> SIZES = OrderTables.afterWarmUp(ROWS);

  /** The peer batches and compresses as the feed does. */
  private static final Map<String, Object> PRODUCER =
      Map.of(
          "transactional.id",
          "peer",
          "compression.type",
          "zstd",
          "compression.zstd.level",
          1,
          "batch.size",
          64 << 10);

  private record Delivery(Cost cost, double brokerCpu, long checksum) {}

  private interface Publisher {
    void publish() throws Exception;
  }

  @Override
  public void prepare() {
    SIZES.forEach(AppendBenchmark::writeTable);
  }

  /** Version 2 has all rows. */
  static void writeTable(long size) {
    OrderTables.once(name(size), 2, table -> OrderTables.append(table, OrderTables.ordered(size)));
  }

  static String name(long size) {
    return "rows-append-" + size;
  }

  @Override
  public List<String> heaps() {
    return List.of("2g");
  }

  @Override
  public void measure(String heap) throws Exception {
    try (RowBed rows = new RowBed("now");
        Admin admin = rows.bed.kafka.admin();
        KafkaProducer<byte[], byte[]> producer =
            rows.bed.kafka.producer(PRODUCER, new ByteArraySerializer())) {
      producer.initTransactions();
      for (long size : SIZES) {
        String table = name(size);
        String topic = "peer-" + size;
        rows.add(table, 1);
        admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
        Delivery ours =
            deliver(rows.bed, rows.topicOf(table), size, () -> rows.commit(table, table, 2));
        Delivery peer =
            deliver(rows.bed, topic, size, () -> RowPeer.publish(table, 2, producer, topic));
        assertThat(ours.checksum()).isEqualTo(peer.checksum());
        Benchmarks.print("An append of %,d rows, through to a consumer", size);
        ours.cost().print("snapfeed");
        peer.cost().printBeside("The generic reader, Jackson and a producer", ours.cost());
        Benchmarks.print(
            "  The broker took %.1f and %.1f CPU-seconds more", ours.brokerCpu(), peer.brokerCpu());
        Decompression.printShare(Decompression.ofVersions(table, 2), ours.cost());
        String remote = table + "-remote";
        rows.add(remote, table, 1);
        List<RowBed.Measured> late = new ArrayList<>();
        deliver(rows.bed, rows.topicOf(remote), size, () -> late.add(rows.measure(remote, table, 2, RowBed.REMOTE_MS)));
        late.get(0).print(RowBed.title(RowBed.REMOTE_MS) + ", with its consumer");
      }
    }
  }

  private static Delivery deliver(Bed bed, String topic, long size, Publisher publisher)
      throws Exception {
    try (RowConsumer consumer = new RowConsumer(bed.kafka, topic)) {
      CompletableFuture<Long> arrival = consumer.expect(size);
      double brokerCpu = Cost.cpuOf(bed.broker());
      Cost cost =
          Cost.of(
              consumer::cpuOfOthers,
              () -> {
                publisher.publish();
                return arrival.get();
              });
      return new Delivery(cost, Cost.cpuOf(bed.broker()) - brokerCpu, consumer.checksum());
    }
  }
}
