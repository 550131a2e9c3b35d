package io.snapfeed.feed;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.Snapfeed;
import io.snapfeed.testing.TestFeed;
import io.snapfeed.testing.TestKafka;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sweeps go on while polls are slow, and must neither lose a commit nor add to the queue. */
class SweepsIT {
  private final Queue<String> lookups = new ConcurrentLinkedQueue<>();
  private final AtomicInteger sweeps = new AtomicInteger();
  private volatile CompletableFuture<Void> released = CompletableFuture.completedFuture(null);

  @Test
  void aTableIsLookedUpAgainOnlyIfItHasChangedAgain(@TempDir Path folder) {
    try (Lake lake = Lake.onDisk(folder)) {
      Table slow = lake.create("db.slow", 2);
      Table queued = lake.create("db.queued", 2);
      try (TestFeed feed =
          new TestFeed(
              TestKafka.newFeed(), lake.properties(), Clock.systemUTC(), this::held, "workers=1")) {
        feed.catchUp("lake.db.slow", "lake.db.queued");

        whileASlowPollIsUnderWay(feed, slow, queued);
        assertThat(lookups).containsExactly("lake.db.slow", "lake.db.queued");

        whileASlowPollIsUnderWay(feed, slow, slow);
        assertThat(lookups).containsExactly("lake.db.slow", "lake.db.slow");
        assertThat(feed.records("lake.db.slow"))
            .filteredOn(record -> record.files().added().size() == 1)
            .hasSize(3);
      }
    }
  }

  private void whileASlowPollIsUnderWay(TestFeed feed, Table polled, Table alsoCommitted) {
    lookups.clear();
    released = new CompletableFuture<>();
    Lake.append(polled, "eu");
    await().atMost(Snapfeed.PATIENCE).until(() -> !lookups.isEmpty());
    Lake.append(alsoCommitted, "us");
    int before = sweeps.get();
    await().atMost(Snapfeed.PATIENCE).until(() -> sweeps.get() > before + 3);
    released.complete(null);
    feed.catchUp();
  }

  /** Holds back the answer of each lookup. */
  private TableSource held(TableSource source) {
    return (TableSource)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {TableSource.class},
            (proxy, method, arguments) -> {
              Object answer = method.invoke(source, arguments);
              if (method.getName().equals("tokens")) {
                sweeps.incrementAndGet();
              } else if (method.getName().equals("lookup")) {
                lookups.add((String) arguments[0]);
                released.join();
              }
              return answer;
            });
  }
}
