package io.snapfeed.soak;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.RandomHistory;
import io.snapfeed.testing.rows.RandomRows;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;

/** Keeps committing to some tables, on a thread of its own. */
final class Writers {
  static final String LARGE = "lake.db.large";

  private static final int LARGE_COMMIT_FILES = 8000;
  private static final int ROUNDS_PER_LARGE_COMMIT = 5;
  private static final Duration ROUND = Duration.ofSeconds(2);

  /** Nothing of these is ever deleted, so their logs may have no gap. */
  final List<RandomHistory> lasting;

  /**
   * These expire snapshots and metadata files while the feed reads them, and one is dropped now and
   * then.
   */
  final List<RandomHistory> expiring;

  /**
   * Filled and emptied in turn, with commits that go through the scratch folder and take many
   * transactions.
   */
  final Table large;

  /** Only these have real data files. They are also expired, renamed, replaced and dropped. */
  final List<RandomRows> withRows;

  private final CountDownLatch stopping = new CountDownLatch(1);
  private final FutureTask<Void> task = new FutureTask<>(this::write);

  Writers(Lake lake, long seed) {
    lasting =
        IntStream.range(0, 4)
            .mapToObj(i -> new RandomHistory(lake, "db.lasting" + i, seed + i))
            .toList();
    expiring =
        IntStream.range(4, 8)
            .mapToObj(i -> new RandomHistory(lake, "db.expiring" + i, seed + i).withExpiry())
            .toList();
    expiring.get(0).withRecreation();
    large = lake.create("db.large", 2);
    withRows = IntStream.range(0, 3).mapToObj(i -> new RandomRows(lake, seed + i)).toList();
    Threads.start("writers", task);
  }

  List<RandomHistory> all() {
    return Stream.concat(lasting.stream(), expiring.stream()).toList();
  }

  /** Throws what made a commit fail, if anything did. */
  void stop() throws InterruptedException, ExecutionException {
    stopping.countDown();
    task.get();
  }

  private Void write() throws InterruptedException {
    for (int round = 0; !stopping.await(ROUND.toMillis(), TimeUnit.MILLISECONDS); round++) {
      lasting.forEach(table -> table.steps(1));
      expiring.forEach(table -> table.steps(2));
      withRows.get(round % withRows.size()).step();
      if (round % (2 * ROUNDS_PER_LARGE_COMMIT) == 0) {
        Lake.append(large, Collections.nCopies(LARGE_COMMIT_FILES, "eu").toArray(String[]::new));
      } else if (round % ROUNDS_PER_LARGE_COMMIT == 0) {
        large.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
      }
    }
    return null;
  }
}
