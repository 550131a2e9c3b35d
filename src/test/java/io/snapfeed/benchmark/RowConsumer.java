package io.snapfeed.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.topics.TopicReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A {@code read_committed} consumer of one topic of row changes, on a thread of its own. */
final class RowConsumer implements AutoCloseable {
  /** What follows an envelope's rows. From there on it differs between publishers. */
  private static final byte[] AFTER_ROWS = "},\"ts_ms\"".getBytes(UTF_8);

  private final TopicReader reader;
  private final Thread thread;
  private volatile long changes;
  private volatile long checksum;
  private volatile Expected expected = new Expected(0, new CompletableFuture<>());

  /** From the end of the last rows on. It seldom changes, so a search is seldom needed. */
  private int tailBytes;

  private record Expected(long changes, CompletableFuture<Long> arrival) {}

  RowConsumer(KafkaAccess kafka, String topic) {
    reader = new TopicReader(kafka, topic);
    thread = Threads.start("row-consumer", this::follow);
  }

  /**
   * The result completes, with the time, when so many more changes have arrived. None may be on its
   * way yet.
   */
  CompletableFuture<Long> expect(long more) {
    expected = new Expected(changes + more, new CompletableFuture<>());
    return expected.arrival().orTimeout(RowBed.PATIENCE.toSeconds(), TimeUnit.SECONDS);
  }

  /** Of the key, op and rows of every change so far, in any order. */
  long checksum() {
    return checksum;
  }

  /** The CPU seconds that it has taken. */
  double cpu() {
    return ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()) / 1e9;
  }

  @Override
  public void close() {
    reader.stop();
  }

  private void follow() {
    try (reader) {
      reader.follow(true, this::note);
    }
  }

  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the consumer's thread writes.
  private void note(ConsumerRecord<String, byte[]> record) {
    byte[] value = record.value();
    if (!isEndOfRows(value, value.length - tailBytes)) {
      tailBytes =
          IntStream.range(0, value.length)
              .filter(at -> isEndOfRows(value, at))
              .map(at -> value.length - at)
              .findFirst()
              .orElseThrow();
    }
    int end = value.length - tailBytes;
    CRC32C rows = new CRC32C();
    rows.update(value, 0, end);
    checksum += rows.getValue() * record.key().hashCode();
    if (++changes == expected.changes()) {
      expected.arrival().complete(System.nanoTime());
    }
  }

  private static boolean isEndOfRows(byte[] value, int at) {
    return at >= 0
        && at + AFTER_ROWS.length <= value.length
        && Arrays.equals(value, at, at + AFTER_ROWS.length, AFTER_ROWS, 0, AFTER_ROWS.length);
  }
}
