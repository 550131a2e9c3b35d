package io.snapfeed.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.testing.rows.RowTable;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Commits one row after another to a small table, with wake-ups, and notes the delays. */
final class OneRowCommits implements AutoCloseable {
  private static final String TABLE = "rows-small";
  private static final int COMMITS = 500;

  private final RowBed rows;
  private final RowConsumer consumer;
  private int made;

  /** The milliseconds from the move of the table's pointer until a consumer has each. */
  record Delay(double fileEvent, double rowChange) {}

  OneRowCommits(RowBed rows) {
    this.rows = rows;
    rows.add(TABLE, 1);
    consumer = new RowConsumer(rows.bed.kafka, rows.topicOf(TABLE));
  }

  static void writeTable() {
    OrderTables.once(
        TABLE,
        2,
        table ->
            IntStream.range(0, COMMITS)
                .forEach(id -> new RowTable(table).append(Orders.row(id, 0))));
  }

  boolean hasNext() {
    return made < COMMITS;
  }

  Delay next() {
    CompletableFuture<Long> change = consumer.expect(1);
    long start = System.nanoTime();
    CompletableFuture<Long> event = rows.move(TABLE, TABLE, ++made + 1);
    return new Delay((event.join() - start) / 1e6, (change.join() - start) / 1e6);
  }

  /** Prints the delays, unless the table's changes are other than its rows by Iceberg's reader. */
  void report(List<Delay> delays) throws IOException {
    assertThat(rows.digestOf(TABLE, made)).isEqualTo(RowPeer.scan(TABLE, made + 1));
    print("The file event", delays, Delay::fileEvent);
    print("The row change", delays, Delay::rowChange);
    print("From the one to the other", delays, delay -> delay.rowChange() - delay.fileEvent());
  }

  @Override
  public void close() {
    consumer.close();
  }

  private static void print(String name, List<Delay> delays, Function<Delay, Double> part) {
    List<Double> millis = delays.stream().map(part).toList();
    Benchmarks.print(
        "  %-28s p50 %,5.0f ms, p99 %,5.0f ms, at most %,5.0f ms",
        name, Race.percentile(millis, 50), Race.percentile(millis, 99), Collections.max(millis));
  }
}
