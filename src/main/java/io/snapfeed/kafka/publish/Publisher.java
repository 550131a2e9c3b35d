package io.snapfeed.kafka.publish;

import io.snapfeed.codec.AnyFormatDecoder;
import io.snapfeed.concurrent.BackgroundLoop;
import io.snapfeed.concurrent.RetryState;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.kafka.KafkaAccess;
import io.snapfeed.kafka.Topics;
import io.snapfeed.kafka.shards.OwnedShard;
import io.snapfeed.kafka.shards.Ownership;
import io.snapfeed.kafka.shards.ShardGroup;
import io.snapfeed.kafka.shards.ShardOptions;
import io.snapfeed.kafka.shards.ShardWork;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Connects a feed to Kafka, in the background. It waits out a Kafka that is down, and ends on what
 * only an operator can mend.
 */
public final class Publisher implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);
  private static final Duration TICK = Duration.ofMillis(50);
  private static final Duration RETRY = Duration.ofSeconds(1);
  private static final Duration TOPIC_CHECK = Duration.ofSeconds(10);
  private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(10);

  private final KafkaAccess kafka;
  private final PublisherOptions options;
  private final Feed feed;
  private final Clock clock;
  private final Consumer<RuntimeException> onEnd;
  private final RetryState retries = new RetryState(RETRY, RETRY);
  private final BackgroundLoop main =
      new BackgroundLoop("group", retries, this::serve, this::connectionFailed);
  private volatile @Nullable ShardGroup group;
  private volatile @Nullable SnapfeedException unreachable;
  private volatile boolean standingBy;
  private long standingBySinceNanos;

  /** Starts at once. The handler is told why, if the publisher cannot go on. */
  public Publisher(
      KafkaAccess kafka, PublisherOptions options, Feed feed, Consumer<RuntimeException> onEnd) {
    this.kafka = kafka;
    this.options = options;
    this.feed = feed;
    this.clock = feed.engine().clock();
    this.onEnd = onEnd;
    main.start();
  }

  /** What may keep this instance from ever being ready: Kafka is away, or a shard keeps failing. */
  public Optional<SnapfeedException> obstacle() {
    return Optional.ofNullable(unreachable)
        .or(
            () ->
                Optional.ofNullable(group)
                    .flatMap(ShardGroup::stuckOn)
                    .map(
                        failure ->
                            new RetryLaterException(
                                "A shard keeps failing. " + describe(failure), failure)));
  }

  /** Why this instance is not doing its share, if it is not. One that stands by is ready. */
  public Optional<String> whyNotReady() {
    ShardGroup joined = group;
    if (unreachable != null) {
      return Optional.of("Kafka cannot be reached");
    } else if (joined != null) {
      return joined.whyNotReady();
    }
    return standingBy ? Optional.empty() : Optional.of("joining the group");
  }

  /** Whether no other instance has a share. */
  public boolean ownsAllShards() {
    ShardGroup joined = group;
    return joined != null && joined.ownsAllShards();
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
    Admin admin = kafka.admin();
    try {
      FeedTopics topics = new FeedTopics(kafka, admin, options, clock);
      Topics names = kafka.topics();
      Ownership ownership =
          new Ownership(
              admin,
              new ShardOptions(
                  names.cursors(),
                  topics.header().shards(),
                  names.named("publishers"),
                  names.named("shard-"),
                  names.events(),
                  options.instanceName(),
                  options.scope()));
      standBy(ownership);
      ControlFollower control = new ControlFollower(kafka, topics, feed, clock);
      reached();
      publish(ownership, topics, control);
    } finally {
      Thread.interrupted();
      admin.close(Duration.ZERO);
    }
  }

  /**
   * Waits while the group's members watch other tables. Being ready meanwhile lets a rollout of new
   * settings go on to stop them.
   */
  private void standBy(Ownership ownership) throws InterruptedException {
    standingBySinceNanos = standingBy ? standingBySinceNanos : System.nanoTime();
    for (Optional<String> conflict = ownership.conflict();
        conflict.isPresent();
        conflict = ownership.conflict()) {
      if (System.nanoTime() - standingBySinceNanos >= options.standBy().toNanos()) {
        throw new UsageException(conflict.get());
      }
      reached();
      standingBy = true;
      warn(
          new RetryLaterException(
              conflict.get() + " This instance stands by and publishes nothing."));
      main.pause(RETRY);
    }
    standingBy = false;
  }

  /** The feed starts only once, so a failure from here on is the end. */
  private void publish(Ownership ownership, FeedTopics topics, ControlFollower control) {
    CursorLoader cursors =
        new CursorLoader(
            kafka,
            new CursorRebuild(kafka, ownership.admin(), topics, new AnyFormatDecoder(), clock));
    try (CursorDirectory directory = new CursorDirectory(kafka, ownership.admin(), topics);
        ShardGroup joined = new ShardGroup(kafka, ownership, new Work(topics, cursors));
        BackgroundLoop requests =
            new BackgroundLoop("control", retries, control::follow, this::connectionFailed)
                .start();
        BackgroundLoop checks =
            new BackgroundLoop("topics", retries, () -> check(topics), this::connectionFailed)
                .start()) {
      group = joined;
      feed.start(topics.header().firstStartMs(), topics::shardOf, directory);
      while (!main.isStopped()) {
        joined.poll(TICK);
      }
    } catch (RuntimeException | Error e) {
      end(explain(e));
    }
  }

  /** Also how the feed notices that Kafka is away while it has nothing to publish. */
  private void check(FeedTopics topics) throws InterruptedException {
    main.pause(unreachable == null ? TOPIC_CHECK : Duration.ZERO);
    topics.checkAgain();
    reached();
  }

  private void reached() {
    if (unreachable != null) {
      unreachable = null;
      retries.succeeded();
      LOG.info("Kafka can be reached again");
    }
  }

  private void connectionFailed(Throwable cause) {
    RuntimeException failure = explain(cause);
    if (failure instanceof RetryLaterException passing) {
      unreachable = passing;
      warn(passing);
    } else {
      end(failure);
    }
  }

  private void end(RuntimeException failure) {
    if (!main.isStopped()) {
      onEnd.accept(failure);
      main.stop();
    }
  }

  private void warn(Throwable failure) {
    feed.engine().metrics().failed(failure);
    if (retries.isWorthLogging(describe(failure))) {
      LOG.atWarn()
          .setCause(failure instanceof SnapfeedException ? null : failure)
          .log("{} (retrying; nothing is lost)", describe(failure));
    } else {
      LOG.debug("Retrying", failure);
    }
  }

  private RuntimeException explain(Throwable failure) {
    if (failure instanceof KafkaException cause) {
      return kafka.explain("reach the feed's topics", cause);
    }
    return failure instanceof RuntimeException usual ? usual : new IllegalStateException(failure);
  }

  private static String describe(Throwable failure) {
    return failure instanceof SnapfeedException
        ? String.valueOf(failure.getMessage())
        : failure.toString();
  }

  private final class Work implements ShardWork {
    private final FeedTopics topics;
    private final CursorLoader cursors;

    Work(FeedTopics topics, CursorLoader cursors) {
      this.topics = topics;
      this.cursors = cursors;
    }

    @Override
    public void run(OwnedShard shard) throws InterruptedException {
      new ShardPublisher(kafka.topics(), topics, shard, cursors.load(shard))
          .publish(feed, options.transactionBytes());
    }

    /**
     * Being fenced or timing out is cured by starting the shard again; a missing right or a damaged
     * log is not.
     */
    @Override
    public void failed(Throwable failure) {
      if (failure instanceof CorruptLogException
          || failure instanceof UsageException
          || KafkaAccess.isDenial(failure)) {
        end(explain(failure));
      } else {
        warn(failure);
      }
    }
  }
}
