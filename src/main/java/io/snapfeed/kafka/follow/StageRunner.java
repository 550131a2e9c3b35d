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
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

  private volatile boolean hasStarted;

  /** From when records count as new, if the stage has no cursors. */
  private volatile long newSinceMs;

  /**
   * Starts at once, and waits for its input topic if that does not exist yet.
   *
   * @param startedAtMs a time before this process published anything
   */
  public StageRunner(
      KafkaAccess kafka, StageOptions options, Stage<?> stage, Clock clock, long startedAtMs) {
    RetryState retries = new RetryState(Duration.ofMillis(500), Duration.ofSeconds(5));
    this.basis = new StageBasis(kafka, options, stage, clock, startedAtMs, retries);
    this.newSinceMs = startedAtMs;
    this.main =
        new BackgroundLoop(options.topics().stage() + "-group", retries, this::serve, this::failed);
    main.start();
  }

  /** The topic that it follows. */
  public String input() {
    return basis.stage().input().topic();
  }

  public StageOptions options() {
    return basis.options();
  }

  /** Of the tables that this instance has taken up. */
  public <F> List<F> followers(Class<F> type) {
    return workers().flatMap(worker -> worker.follower().stream()).map(type::cast).toList();
  }

  /** Whether Kafka has the stage's starting point, so that no later record can be missed. */
  public boolean hasStarted() {
    return hasStarted;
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
    return joined == null ? Optional.of("waiting for the topic " + input()) : joined.whyNotReady();
  }

  /** Whether no other instance has a share. */
  public boolean ownsAllShards() {
    ShardGroup joined = group;
    return joined != null && joined.ownsAllShards();
  }

  /**
   * A test of whether this instance's tables have done all that they can with the records that are
   * published now. Empty until the stage is ready.
   */
  public Optional<BooleanSupplier> settledTest() {
    StageSession open = session;
    if (open == null || whyNotReady().isPresent()) {
      return Optional.empty();
    }
    List<TopicPartition> partitions =
        IntStream.range(0, open.inputPartitions())
            .mapToObj(number -> new TopicPartition(input(), number))
            .toList();
    Map<TopicPartition, Long> ends;
    try {
      ends = TopicReader.highWatermarks(open.admin(), partitions);
    } catch (KafkaException e) {
      throw basis.kafka().explain("find the end of " + input(), e);
    }
    Set<TableWorker<?>> failed = new HashSet<>();
    BiPredicate<TopicPartition, Long> isSettled =
        (partition, end) -> {
          StageShard shard = shards.get(partition.partition() % open.shards());
          return shard == null
              ? !ownsAllShards()
              : shard.isSettledAt(partition.partition(), end, failed);
        };
    // Readiness is read last, so that a shard which failed meanwhile cannot pass for a finished
    // one.
    return Optional.of(
        () ->
            ends.entrySet().stream()
                        .filter(end -> isSettled.test(end.getKey(), end.getValue()))
                        .count()
                    == ends.size()
                && whyNotReady().isEmpty());
  }

  /** Gives every table a turn now, whatever it waits for. */
  public void wakeAll() {
    workers().forEach(TableWorker::wake);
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

  private Stream<TableWorker<?>> workers() {
    return shards.values().stream().flatMap(StageShard::workers);
  }

  private void serve() throws InterruptedException {
    KafkaAccess kafka = basis.kafka();
    Admin admin = kafka.admin();
    try {
      TopicSetup setup = new TopicSetup(admin, basis.options().replicas(), kafka.topicSettings());
      Optional<TopicSetup.Topic> input = setup.describe(input());
      while (input.isEmpty()) {
        failure = null;
        main.pause(TICK.multipliedBy(4));
        input = setup.describe(input());
      }
      try (StageSession open = new StageSession(basis, admin, setup, input.get(), newSinceMs)) {
        takePart(open);
      }
    } finally {
      // If the cursors were deleted, what this process has handled must not count as new again.
      newSinceMs = session == null ? newSinceMs : basis.clock().millis();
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
      hasStarted = true;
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
