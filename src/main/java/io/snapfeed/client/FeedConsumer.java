package io.snapfeed.client;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.Glob;
import io.snapfeed.event.Trigger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * A member of a consumer group that reads the events topic in any format, checks each table's
 * sequence and hash chain, and commits offsets only where a table's commit has ended.
 *
 * <pre>{@code
 * try (FeedConsumer feed =
 *     FeedConsumer.builder(Map.of("bootstrap.servers", "localhost:9092", "group.id", "jobs"))
 *         .tables("lake.db.*")
 *         .joining(commit -> System.out.println(commit))) {
 *   feed.run();
 * }
 * }</pre>
 *
 * <p>With {@link Builder#triggers} it reads the triggers topic instead.
 *
 * <p>Delivery is at least once: after a crash, the last commits that were handled may come again.
 * {@link Builder#resumeAfter} makes it exactly once. A consumer is for one thread, but for {@link
 * #stop}.
 */
public final class FeedConsumer implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(200);

  private final KafkaConsumer<String, byte[]> kafka;
  private final Assignment assignment;
  private volatile boolean stopped;
  private boolean failed;

  private FeedConsumer(
      Builder options, String usualTopic, Function<GroupPosition, PartitionProgress> newReader) {
    this.kafka =
        new KafkaConsumer<>(
            options.config.forKafka(), new StringDeserializer(), new ByteArrayDeserializer());
    this.assignment =
        new Assignment(kafka, options.config.startsAtEnd(), options.tracksFiles, newReader);
    kafka.subscribe(List.of(requireNonNullElse(options.topic, usualTopic)), assignment);
  }

  /**
   * Starts from Kafka's consumer properties, as a map or {@link java.util.Properties}. They must
   * name a {@code group.id}. A new group starts at the oldest record, unless {@code
   * auto.offset.reset} is {@code latest}.
   *
   * @throws io.snapfeed.error.UsageException if a property would break the guarantees
   */
  public static Builder builder(Map<?, ?> kafkaProperties) {
    return new Builder(new ConsumerProperties(kafkaProperties));
  }

  /** Polls until {@link #stop}. */
  public void run() {
    while (!stopped) {
      poll(POLL);
    }
  }

  /**
   * Hands the handler what has arrived, waiting up to the timeout for something. What the handler
   * throws is passed on, and its commit stays unfinished. After any exception the consumer can only
   * be closed.
   *
   * @throws CorruptLogException if a record is damaged, missing or repeated
   * @throws ActionRequiredException if retention removed records that the group had not read
   */
  public void poll(Duration timeout) {
    if (failed) {
      throw new IllegalStateException(
          "This consumer has failed. Close it, and make a new consumer to resume.");
    }
    failed = true;
    long startedAt = System.nanoTime();
    // In slices, so that a new partition starts and stop() is noticed while waiting.
    for (Duration left = timeout; !stopped; ) {
      ConsumerRecords<String, byte[]> records = fetch(left.compareTo(POLL) < 0 ? left : POLL);
      deliver(records);
      assignment.commit();
      left = timeout.minusNanos(System.nanoTime() - startedAt);
      if (!records.isEmpty() || left.isNegative()) {
        break;
      }
    }
    failed = false;
  }

  /** Ends delivery for good, after the current record. Any thread or the handler may call it. */
  public void stop() {
    stopped = true;
  }

  /** Commits what is done, and leaves the group. */
  @Override
  public void close() {
    stopped = true;
    kafka.close();
  }

  private ConsumerRecords<String, byte[]> fetch(Duration timeout) {
    ConsumerRecords<String, byte[]> records;
    try {
      records = kafka.poll(timeout);
    } catch (OffsetOutOfRangeException e) {
      throw Assignment.recordsGone(e.offsetOutOfRangePartitions());
    }
    assignment.startNewPartitions();
    return records;
  }

  private void deliver(ConsumerRecords<String, byte[]> records) {
    for (ConsumerRecord<String, byte[]> record : records) {
      if (stopped) {
        return;
      }
      assignment.accept(record);
    }
    assignment.reached(records.nextOffsets());
  }

  /** Says what to read, and ends with {@link #triggers}, {@link #joining} or {@link #streaming}. */
  public static final class Builder {
    private final ConsumerProperties config;
    private @Nullable String topic;
    private Predicate<String> selected = table -> true;
    private ToLongFunction<String> storedSequence = table -> 0;
    private boolean tracksFiles;

    private Builder(ConsumerProperties config) {
      this.config = config;
    }

    /**
     * The topic, if it is not {@code snapfeed.events}, or {@code snapfeed.triggers} for triggers.
     */
    public Builder topic(String name) {
      topic = name;
      return this;
    }

    /**
     * Reads only the tables with these names or globs, such as {@code lake.db.*}. Others are not
     * even decoded.
     */
    public Builder tables(String... patterns) {
      List<Glob> globs = Stream.of(patterns).map(Glob::new).toList();
      selected = table -> globs.stream().anyMatch(glob -> glob.matches(table));
      return this;
    }

    /**
     * Skips what the application has stored already, and fails if the log does not continue from
     * there. Store {@link Commit#sequence} or {@link Trigger#sequence} atomically with the commit's
     * effects, and each commit takes effect exactly once.
     *
     * @param sequence the last one stored for a table, or 0. It is asked when the table comes to
     *     this consumer
     */
    public Builder resumeAfter(ToLongFunction<String> sequence) {
      storedSequence = sequence;
      return this;
    }

    /**
     * Keeps the tables' live files in memory, for {@link Commit#liveFiles} and {@link
     * SnapshotView#liveFiles}. To rebuild them, each partition is read from its start when it is
     * assigned; what the group has handled is not delivered again.
     */
    public Builder trackLiveFiles() {
      tracksFiles = true;
      return this;
    }

    /** Delivers whole commits. All files of a commit or a baseline are in memory at once. */
    public FeedConsumer joining(Consumer<Commit> handler) {
      return ofEvents(new CommitJoiner(handler, tracksFiles));
    }

    /** Delivers records as they come. */
    public FeedConsumer streaming(RecordHandler handler) {
      requireNoTracking();
      return ofEvents(RecordSink.of(handler));
    }

    /** Delivers one small record for each commit that a job may have to act on. */
    public FeedConsumer triggers(Consumer<Trigger> handler) {
      requireNoTracking();
      Predicate<String> tables = selected;
      ToLongFunction<String> stored = storedSequence;
      return new FeedConsumer(
          this, "snapfeed.triggers", start -> new TriggerReader(tables, stored, handler));
    }

    private FeedConsumer ofEvents(RecordSink sink) {
      Predicate<String> tables = selected;
      ToLongFunction<String> stored = storedSequence;
      return new FeedConsumer(
          this, "snapfeed.events", start -> new PartitionReader(start, tables, stored, sink));
    }

    private void requireNoTracking() {
      if (tracksFiles) {
        throw new IllegalStateException(
            "trackLiveFiles() needs joining(), because the live files are read from a joined"
                + " commit.");
      }
    }
  }
}
