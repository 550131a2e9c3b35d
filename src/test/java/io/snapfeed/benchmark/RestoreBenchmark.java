package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.topics.KafkaTableLog;
import io.snapfeed.replay.TableHistory;
import io.snapfeed.restore.CheckedPoint;
import io.snapfeed.restore.Destination;
import io.snapfeed.restore.PathMap;
import io.snapfeed.restore.RestoreOptions;
import io.snapfeed.restore.RestoreProgress;
import io.snapfeed.restore.RestoredTable;
import io.snapfeed.restore.Restorer;
import io.snapfeed.restore.Restores;
import io.snapfeed.testing.Scratch;
import io.snapfeed.testing.log.EventsTopic;
import io.snapfeed.testing.log.LargeTable;
import java.io.IOException;
import java.lang.ref.Reference;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.StreamSupport;

/**
 * Restoring a million files from Kafka, in place. No store here holds their 122 TiB, so a stand-in
 * answers each request for a file's size, after a delay like S3's.
 */
final class RestoreBenchmark implements Benchmarks.Benchmark {
  private static final int FILES = 1_000_000;
  private static final int FEW_FILES = 2000;
  private static final Duration LATENCY = Duration.ofMillis(10);

  private final AtomicInteger open = new AtomicInteger();
  private final AtomicInteger mostOpen = new AtomicInteger();
  private final AtomicInteger requests = new AtomicInteger();

  @Override
  public void prepare() {}

  @Override
  public List<String> heaps() {
    return List.of("512m");
  }

  @Override
  public void measure(String heap) throws Exception {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    HttpServer store =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 256);
    store.createContext("/", this::answer);
    store.setExecutor(Threads.pool("store", 256));
    store.start();
    Map<String, String> catalog =
        Map.of(
            "type", "rest",
            "s3.endpoint", "http://127.0.0.1:" + store.getAddress().getPort(),
            "s3.path-style-access", "true",
            "s3.access-key-id", "any",
            "s3.secret-access-key", "anything",
            "client.region", "us-east-1");
    Path folder = Scratch.folder("restore");
    try (Bed bed = new Bed();
        Restores restores = new Restores(catalog)) {
      KafkaAccess few = publish(bed, "few", FEW_FILES);
      restore(restores, publish(bed, "million", FILES), folder, RestoreOptions.USUAL_THREADS);
      for (int threads : List.of(1, RestoreOptions.USUAL_THREADS)) {
        restore(restores, few, folder, threads);
      }
    } finally {
      store.stop(0);
      Scratch.delete(folder);
    }
  }

  private static KafkaAccess publish(Bed bed, String prefix, int files) {
    KafkaAccess kafka = new KafkaAccess(bed.kafka.properties(), new Topics(prefix));
    try (EventsTopic log = new EventsTopic(kafka, 1)) {
      LargeTable table = new LargeTable(files, entry -> log.append(0, entry));
      table.baseline();
      table.commit();
    }
    return kafka;
  }

  private void restore(Restores restores, KafkaAccess kafka, Path folder, int threads)
      throws IOException {
    requests.set(0);
    mostOpen.set(0);
    RestoreOptions options = new RestoreOptions(PathMap.NONE, false, false, false, null, threads);
    RestoredTable restored;
    try (KafkaTableLog log = new KafkaTableLog(kafka, LargeTable.NAME);
        Restorer restorer = restores.restorer(options, RestoreProgress.NONE)) {
      Destination to = restorer.destination(Files.createTempDirectory(folder, "table").toString());
      long began = System.nanoTime();
      CheckedPoint point =
          restorer.check(
              new TableHistory(log, new AnyFormatDecoder()), Restores.LATEST, Optional.of(to));
      long checked = System.nanoTime();
      restored = restorer.write(point, to, Optional.empty());
      long written = System.nanoTime();
      Benchmarks.print(
          "%,d files, %d threads: replay and check %.1f s (%,d requests, up to %d at once), write"
              + " %.1f s, live heap %d MB, load %.1f",
          point.state().files().size(),
          threads,
          (checked - began) / 1e9,
          requests.get(),
          mostOpen.get(),
          (written - checked) / 1e9,
          liveHeapWith(point) >> 20,
          Benchmarks.load());
    }
    try (var tasks = restores.open(restored).newScan().planFiles()) {
      assertThat(StreamSupport.stream(tasks.spliterator(), false).count())
          .isEqualTo(restored.totals().dataFiles())
          .isEqualTo(requests.get());
    }
  }

  private static long liveHeapWith(Object held) {
    try {
      return Benchmarks.liveHeapBytes();
    } finally {
      Reference.reachabilityFence(held);
    }
  }

  private void answer(HttpExchange exchange) throws IOException {
    requests.incrementAndGet();
    mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
    LockSupport.parkNanos(LATENCY.toNanos());
    open.decrementAndGet();
    try (exchange) {
      exchange.getRequestBody().close();
      exchange.getResponseHeaders().set("Content-Length", Long.toString(LargeTable.FILE_BYTES));
      exchange.sendResponseHeaders(200, -1);
    }
  }
}
