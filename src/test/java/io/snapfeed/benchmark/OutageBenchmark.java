package io.snapfeed.benchmark;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.codec.Json;
import io.snapfeed.event.Trigger;
import io.snapfeed.history.Start;
import io.snapfeed.kafka.follow.StageRunner;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestReceiver;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * A day's triggers pile up behind a receiver that is down, and are then delivered. They are copies
 * of a real trigger, written straight to the topic, since real commits would take the day.
 */
final class OutageBenchmark implements Benchmarks.Benchmark {
  private static final int TABLES = 1000;
  private static final int TRIGGERS_EACH = 288;

  @Override
  public void prepare() throws IOException {
    LatencyBenchmark.writeSmallTable();
  }

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    AtomicBoolean isDown = new AtomicBoolean();
    Map<String, Long> delivered = new ConcurrentHashMap<>();
    AtomicLong outOfOrder = new AtomicLong();
    try (Bed bed = new Bed();
        TestReceiver receiver = new TestReceiver()) {
      bed.create("t", WideTable.location(LatencyBenchmark.TABLE, 1));
      bed.start(
          Duration.ofMillis(200),
          Start.Mode.CURRENT,
          Map.of("triggers.enabled", "true", "webhook.jobs.url", receiver.url("/")));
      bed.create("t", WideTable.location(LatencyBenchmark.TABLE, 2));
      ObjectNode model = (ObjectNode) receiver.awaitAccepted(1).get(0).json();
      receiver
          .forgets()
          .answers(
              (call, exchange) -> {
                if (isDown.get()) {
                  return 503;
                }
                Trigger trigger = call.trigger();
                long last =
                    requireNonNullElse(delivered.put(trigger.table(), trigger.sequence()), 0L);
                outOfOrder.addAndGet(trigger.sequence() == last + 1 ? 0 : 1);
                return 204;
              });

      isDown.set(true);
      StageRunner webhook = bed.service().stages().get(1);
      try (var producer = bed.kafka.producer(Map.of("linger.ms", 20, "compression.type", "zstd"))) {
        for (int sequence = 1; sequence <= TRIGGERS_EACH; sequence++) {
          model
              .put("sequence", sequence)
              .put("first_sequence", sequence)
              .put("previous_sequence", sequence - 1);
          for (int i = 0; i < TABLES; i++) {
            String table = "lake.db.t" + i;
            var unused =
                producer.send(
                    new ProducerRecord<>(
                        bed.kafka.topics().triggers(),
                        table,
                        Json.write(model.put("table", table))));
          }
          if (sequence % (TRIGGERS_EACH / 4) == 0) {
            producer.flush();
            await()
                .atMost(Snapfeed.PATIENCE)
                .until(webhook.settledTest().orElseThrow()::getAsBoolean);
            Benchmarks.print(
                "%,d calls wait: %d MiB live", sequence * TABLES, Benchmarks.liveHeapBytes() >> 20);
          }
        }
      }

      isDown.set(false);
      long start = System.nanoTime();
      await()
          .atMost(Duration.ofHours(1))
          .until(
              () ->
                  delivered.values().stream().filter(last -> last == TRIGGERS_EACH).count()
                      == TABLES);
      double seconds = (System.nanoTime() - start) / 1e9;
      assertThat(outOfOrder).hasValue(0);
      Benchmarks.print(
          "Delivered in %.0f s: %.0f calls a second, load %.1f",
          seconds, TABLES * TRIGGERS_EACH / seconds, Benchmarks.load());
    }
  }
}
