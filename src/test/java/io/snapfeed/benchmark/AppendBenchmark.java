package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** A large append, from the moment that it is current until a consumer has every row. */
final class AppendBenchmark implements Benchmarks.Benchmark {
  static final long ROWS = OrderTables.scaled(5_000_000);

  private static final int WARM_UPS = 2;
  private static final int ROUNDS = 3;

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

  private record Delivery(Cost cost, Cost others, long checksum) {}

  private interface Publisher {
    void publish() throws Exception;
  }

  @Override
  public void prepare() {
    writeTable(ROWS);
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
      String table = name(ROWS);
      List<Delivery> ours = new ArrayList<>();
      List<Delivery> peer = new ArrayList<>();
      for (int round = 0; round < WARM_UPS + ROUNDS; round++) {
        String name = "t" + round;
        rows.add(name, table, 1);
        admin.createTopics(List.of(new NewTopic(name, 1, (short) 1))).all().get();
        ours.add(deliver(rows.bed, rows.topicOf(name), () -> rows.commit(name, table, 2)));
        peer.add(deliver(rows.bed, name, () -> RowPeer.publish(table, 2, producer, name)));
        assertThat(ours.get(round).checksum()).isEqualTo(peer.get(round).checksum());
      }
      Benchmarks.print("An append of %,d rows, through to a consumer", ROWS);
      Cost cost = warm(ours, Delivery::cost);
      cost.print("snapfeed");
      ours.get(0).cost().printBeside("snapfeed, with a cold JVM and broker", cost);
      warm(peer, Delivery::cost).printBeside("The generic reader, Jackson and a producer", cost);
      Benchmarks.print(
          "  The broker and the consumer took %.1f and %.1f CPU-seconds more",
          warm(ours, Delivery::others).cpu(), warm(peer, Delivery::others).cpu());
      Decompression.printShare(Decompression.ofVersions(table, 2), cost);
      rows.add("remote", table, 1);
      List<RowBed.Measured> remote = new ArrayList<>();
      deliver(
          rows.bed,
          rows.topicOf("remote"),
          () -> remote.add(rows.measure("remote", table, 2, RowBed.REMOTE_MS)));
      remote.get(0).print(RowBed.title(RowBed.REMOTE_MS) + ", and its consumer");
    }
  }

  private static Cost warm(List<Delivery> rounds, Function<Delivery, Cost> part) {
    return Cost.median(rounds.stream().skip(WARM_UPS).map(part).toList());
  }

  private static Delivery deliver(Bed bed, String topic, Publisher publisher) throws Exception {
    try (RowConsumer consumer = new RowConsumer(bed.kafka, topic)) {
      CompletableFuture<Long> arrival = consumer.expect(ROWS);
      double brokerCpu = Cost.cpuOf(bed.broker());
      Cost cost =
          Cost.of(
              () -> Cost.cpuOf(ProcessHandle.current()) - consumer.cpu(),
              () -> {
                publisher.publish();
                return arrival.get();
              });
      double others = Cost.cpuOf(bed.broker()) - brokerCpu + consumer.cpu();
      return new Delivery(cost, new Cost(others, cost.wall(), cost.load()), consumer.checksum());
    }
  }
}
