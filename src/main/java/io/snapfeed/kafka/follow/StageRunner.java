package io.snapfeed.kafka.follow;

import static java.util.Objects.requireNonNull;

import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.shards.OwnedShard;
import io.snapfeed.kafka.shards.Ownership;
import io.snapfeed.kafka.shards.ShardGroup;
import io.snapfeed.kafka.shards.ShardOptions;
import io.snapfeed.kafka.shards.ShardWork;
import io.snapfeed.kafka.topics.TopicReader;
import io.snapfeed.kafka.topics.TopicSetup;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Runs a stage in the background, with a group, producers and threads of its own. It retries every
 * failure, so that no stage can end the process that the feed runs in.
 */
public final class StageRunner implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(50);
  private static final Duration TOPIC_CHECK = Duration.ofSeconds(10);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  private final StageBasis basis;
  private final BackgroundLoop main;
  private final Map<Integer, StageShard> shards = new ConcurrentHashMap<>();
  private volatile @Nullable StageSession session;
  private volatile @Nullable ShardGroup group;
  private volatile @Nullable Throwable failure;

  /** Starts at once, and waits for the events topic if that does not exist yet. */
  public StageRunner(KafkaAccess kafka, StageOptions options, Stage stage, Clock clock) {
    RetryState retries = new RetryState(Duration.ofMillis(500), Duration.ofSeconds(5));
    this.basis = new StageBasis(kafka, options, stage, clock, clock.millis(), retries);
    this.main =
        new BackgroundLoop(options.topics().stage() + "-group", retries, this::serve, this::failed);
    main.start();
  }

  /** Of the tables that this instance follows. */
  public List<StageStatus> statuses() {
    return shards.values().stream().flatMap(shard -> shard.statuses().stream()).toList();
  }

  /** What keeps the stage from working on any table, or on those of a shard. */
  public Optional<Throwable> obstacle() {
    return Optional.ofNullable(failure)
        .or(() -> Optional.ofNullable(group).flatMap(ShardGroup::stuckOn))
        .or(() -> shards.values().stream().flatMap(shard -> shard.failure().stream()).findFirst());
  }

  /** Why this instance is not doing its share, if it is not. */
  public Optional<String> whyNotReady() {
    ShardGroup joined = group;
    return joined == null ? Optional.of("waiting for the events topic") : joined.whyNotReady();
  }

  /** Whether no other instance has a share. */
  public boolean ownsAllShards() {
    ShardGroup joined = group;
    return joined != null && joined.ownsAllShards();
  }

  /**
   * A test of whether this instance's tables have done all that they can with the events that are
   * published now. Empty until the stage is ready.
   */
  public Optional<BooleanSupplier> settledTest() {
    StageSession open = session;
    if (open == null || whyNotReady().isPresent()) {
      return Optional.empty();
    }
    List<TopicPartition> partitions =
        IntStream.range(0, open.eventPartitions())
            .mapToObj(number -> new TopicPartition(basis.kafka().topics().events(), number))
            .toList();
    Map<TopicPartition, Long> ends;
    try {
      ends = TopicReader.highWatermarks(open.admin(), partitions);
    } catch (KafkaException e) {
      throw basis.kafka().explain("find the end of the events", e);
    }
    BiPredicate<TopicPartition, Long> isSettled =
        (partition, end) -> {
          StageShard shard = shards.get(partition.partition() % open.shards());
          return shard == null ? !ownsAllShards() : shard.isSettledAt(partition.partition(), end);
        };
    // Readiness is read last, so that a shard which failed meanwhile cannot pass for a finished
    // one.
    return Optional.of(
        () ->
            ends.entrySet().stream().allMatch(end -> isSettled.test(end.getKey(), end.getValue()))
                && whyNotReady().isEmpty());
  }

  /** Publishes every table's status soon. */
  public void report() {
    shards.values().forEach(StageShard::reportAll);
  }

  @Override
  public void close() {
    main.stop();
    if (group == null) {
      main.interrupt();
    }
    main.awaitEnd(CLOSE_TIMEOUT);
  }

  private void serve() throws InterruptedException {
    KafkaAccess kafka = basis.kafka();
    Admin admin = kafka.admin();
    try {
      TopicSetup setup = new TopicSetup(admin, basis.options().replicas(), kafka.topicSettings());
      Optional<TopicSetup.Topic> events = setup.describe(kafka.topics().events());
      while (events.isEmpty()) {
        failure = null;
        main.pause(TICK.multipliedBy(4));
        events = setup.describe(kafka.topics().events());
      }
      try (StageSession open = new StageSession(basis, admin, setup, events.get())) {
        takePart(open);
      }
    } finally {
      group = null;
      session = null;
      Thread.interrupted();
      admin.close(Duration.ZERO);
    }
  }

  private void takePart(StageSession open) {
    StageOptions options = basis.options();
    StageTopics names = options.topics();
    // Every instance keeps the place of every table, so instances need not agree on a scope.
    Ownership ownership =
        new Ownership(
            open.admin(),
            new ShardOptions(
                names.cursors(),
                open.shards(),
                names.group(),
                names.transactionPrefix(),
                options.title().toLowerCase(Locale.ROOT),
                options.instanceName(),
                /* scope= */ ""));
    AtomicReference<@Nullable RuntimeException> changed = new AtomicReference<>();
    try (ShardGroup joined = new ShardGroup(basis.kafka(), ownership, new Work(open));
        BackgroundLoop requests =
            helper(open, "control", () -> open.requests().follow(this::wake));
        BackgroundLoop checks = helper(open, "topics", () -> check(open, changed))) {
      session = open;
      group = joined;
      reached();
      while (!main.isStopped() && changed.get() == null) {
        joined.poll(TICK);
      }
    }
    if (changed.get() != null) {
      throw requireNonNull(changed.get());
    }
  }

  private BackgroundLoop helper(StageSession open, String job, BackgroundLoop.Work work) {
    return new BackgroundLoop(open.threadName(job), basis.retries(), work, this::failed).start();
  }

  private void check(StageSession open, AtomicReference<@Nullable RuntimeException> changed)
      throws InterruptedException {
    main.pause(failure == null ? TOPIC_CHECK : Duration.ZERO);
    try {
      open.checkAgain();
      reached();
    } catch (ActionRequiredException e) {
      changed.set(e);
    }
  }

  private void wake(String table) {
    shards.values().forEach(shard -> shard.wake(table));
  }

  private void reached() {
    if (failure != null) {
      failure = null;
      basis.retries().succeeded();
    }
  }

  private void failed(Throwable cause) {
    failure = basis.explain(cause);
    basis.warn(cause);
  }

  private final class Work implements ShardWork {
    private final StageSession open;

    Work(StageSession open) {
      this.open = open;
    }

    @Override
    public void run(OwnedShard owned) throws InterruptedException {
      StageShard shard = new StageShard(open, owned);
      shards.put(owned.number(), shard);
      try {
        shard.run();
      } finally {
        shards.remove(owned.number(), shard);
      }
    }

    @Override
    public void failed(Throwable cause) {
      basis.warn(cause);
    }
  }
}
