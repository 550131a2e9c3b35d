package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.feed.watch.Feed;
import io.snapfeed.history.Start;
import io.snapfeed.testing.TestReceiver;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** How much later than a consumer has a commit's event a receiver has its signed call. */
final class WebhookBenchmark implements Benchmarks.Benchmark {
  private static final int WARM_UP = 300;
  private static final int COMMITS = 400;
  private static final int MAX_PAUSE_MS = 50;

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
    BlockingQueue<TestReceiver.Call> calls = new LinkedBlockingQueue<>();
    try (Bed bed = new Bed();
        TestReceiver receiver = new TestReceiver()) {
      receiver.answers((call, exchange) -> calls.add(call) ? 204 : 500);
      bed.create("t", WideTable.location(LatencyBenchmark.TABLE, 1));
      Feed feed =
          bed.start(
              Duration.ofSeconds(1),
              Start.Mode.CURRENT,
              Map.of(
                  "triggers.enabled",
                  "true",
                  "webhook.jobs.url",
                  receiver.url("/"),
                  "webhook.jobs.secret",
                  "whsec_" + Base64.getEncoder().encodeToString(new byte[32])));
      Random random = new Random(1);
      List<Double> afterEvent = new ArrayList<>();
      List<Double> afterCommit = new ArrayList<>();
      for (int i = 0; i < WARM_UP + COMMITS; i++) {
        Thread.sleep(i < WARM_UP ? 0 : random.nextInt(MAX_PAUSE_MS));
        String location = WideTable.location(LatencyBenchmark.TABLE, i + 2);
        long start = System.nanoTime();
        CompletableFuture<Long> event = bed.point("t", location);
        Bed.wake(feed, "t");
        TestReceiver.Call call = calls.take();
        assertThat(call.trigger().metadataLocation()).isEqualTo(location);
        if (i >= WARM_UP) {
          afterEvent.add((call.atNanos - event.join()) / 1e6);
          afterCommit.add((call.atNanos - start) / 1e6);
        }
      }
      Benchmarks.print("%d commits, load %.1f", COMMITS, Benchmarks.load());
      report("its event", afterEvent);
      report("the commit", afterCommit);
    }
  }

  private static void report(String start, List<Double> millis) {
    Benchmarks.print(
        "From %s to the call: p50 %.0f ms, p99 %.0f ms",
        start, Race.percentile(millis, 50), Race.percentile(millis, 99));
  }
}
