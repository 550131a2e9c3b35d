package io.snapfeed.kafka.publish;

import io.snapfeed.codec.RecordDecoder;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.error.UsageException;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.watch.Feed;
import io.snapfeed.kafka.KafkaAccess;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
  private static final Duration REPEAT_WARNING = Duration.ofSeconds(30);

  private final KafkaAccess kafka;
  private final PublisherOptions options;
  private final Feed feed;
  private final RecordDecoder decoder;
  private final FeedMetrics metrics;
  private final CompletableFuture<Void> end = new CompletableFuture<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private final AtomicLong warnedAtNanos =
      new AtomicLong(System.nanoTime() - REPEAT_WARNING.toNanos());
  private final Thread thread;
  private volatile @Nullable Membership membership;
  private volatile @Nullable SnapfeedException unreachable;
  private volatile int shards;
  private volatile boolean standingBy;

  /** What every shard's runner needs. */
  record Parts(
      KafkaAccess kafka,
      PublisherOptions options,
      FeedTopics topics,
      Ownership ownership,
      CursorLoader cursors,
      Feed feed,
      Consumer<RuntimeException> trouble) {}

  /** Starts at once. The decoder reads the log when cursors must be rebuilt. */
  public Publisher(
      KafkaAccess kafka,
      PublisherOptions options,
      Feed feed,
      RecordDecoder decoder,
      FeedMetrics metrics) {
    this.kafka = kafka;
    this.options = options;
    this.feed = feed;
    this.decoder = decoder;
    this.metrics = metrics;
    var unused = end.whenComplete((done, failure) -> ended.countDown());
    this.thread = Threads.start("group", this::run);
  }

  /** Tells the handler why, if the publisher cannot go on. */
  public void onFailure(Consumer<RuntimeException> handler) {
    var unused =
        end.whenComplete(
            (done, failure) -> {
              if (failure instanceof RuntimeException reason) {
                handler.accept(reason);
              }
            });
  }

  /** Why Kafka cannot be reached just now, if it cannot. */
  public Optional<SnapfeedException> unreachable() {
    return Optional.ofNullable(unreachable);
  }

  /**
   * Why this instance is not doing its share, if it is not. An instance that stands by or is given
   * no shard is ready.
   */
  public Optional<String> whyNotReady() {
    Membership group = membership;
    if (unreachable != null) {
      return Optional.of("Kafka cannot be reached");
    } else if (standingBy) {
      return Optional.empty();
    } else if (group == null || !group.hasJoined()) {
      return Optional.of("joining the group");
    }
    return group.publishingShards() < group.assignedShards()
        ? Optional.of("opening shards")
        : Optional.empty();
  }

  /** Whether no other instance has a share. */
  public boolean ownsAllShards() {
    Membership group = membership;
    return group != null && group.assignedShards() == shards;
  }

  @Override
  public void close() {
    end.complete(null);
    if (membership == null) {
      thread.interrupt();
    }
    try {
      thread.join(Duration.ofSeconds(10).toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private void run() {
    Admin admin = null;
    try {
      admin = untilReachable(kafka::admin);
      serve(admin);
    } catch (RuntimeException e) {
      end.completeExceptionally(explain(e));
    } finally {
      if (admin != null) {
        Thread.interrupted();
        admin.close(Duration.ZERO);
      }
    }
  }

  private void serve(Admin admin) {
    FeedTopics topics = untilReachable(() -> new FeedTopics(kafka, admin, options));
    shards = topics.header().shards();
    Ownership ownership = new Ownership(admin, kafka.topics(), options);
    standBy(ownership);
    Parts parts =
        new Parts(
            kafka,
            options,
            topics,
            ownership,
            new CursorLoader(kafka, topics, decoder),
            feed,
            this::shardFailed);
    try (ControlFollower control =
            untilReachable(() -> new ControlFollower(kafka, feed, end::completeExceptionally));
        Membership group = new Membership(parts)) {
      membership = group;
      feed.start(topics.header().firstStartMs(), topics::shardOf);
      Threads.start("topics", () -> keepChecking(topics));
      while (!end.isDone()) {
        group.poll(TICK);
      }
    }
  }

  /**
   * Waits while the group's members watch other tables. Being ready meanwhile lets a rollout of new
   * settings go on to stop them.
   */
  private void standBy(Ownership ownership) {
    long deadline = System.nanoTime() + options.standBy().toNanos();
    for (Optional<String> conflict = untilReachable(ownership::conflict);
        conflict.isPresent();
        conflict = untilReachable(ownership::conflict)) {
      if (System.nanoTime() - deadline >= 0) {
        throw new UsageException(conflict.get());
      }
      standingBy = true;
      warn(new RetryLaterException(conflict.get() + " This instance stands by."));
      if (pause(RETRY)) {
        throw new CancellationException();
      }
    }
    standingBy = false;
  }

  /** Also how the feed notices that Kafka is away while it has nothing to publish. */
  private void keepChecking(FeedTopics topics) {
    try {
      while (!pause(TOPIC_CHECK)) {
        untilReachable(
            () -> {
              topics.checkAgain();
              return topics;
            });
      }
    } catch (RuntimeException e) {
      end.completeExceptionally(explain(e));
    }
  }

  private <T> T untilReachable(Supplier<T> attempt) {
    do {
      try {
        T result = attempt.get();
        if (unreachable != null) {
          LOG.info("Kafka can be reached again");
        }
        unreachable = null;
        return result;
      } catch (RuntimeException e) {
        if (!(explain(e) instanceof RetryLaterException passing) || end.isDone()) {
          throw e;
        }
        unreachable = passing;
        warn(passing);
      }
    } while (!pause(RETRY));
    throw new CancellationException();
  }

  /**
   * Being fenced or timing out is cured by starting the shard again; a missing right or a damaged
   * log is not.
   */
  private void shardFailed(RuntimeException failure) {
    if (failure instanceof CorruptLogException
        || failure instanceof UsageException
        || KafkaAccess.isDenial(failure)) {
      end.completeExceptionally(failure);
    } else {
      warn(failure);
    }
  }

  private void warn(RuntimeException failure) {
    metrics.failed(failure);
    long last = warnedAtNanos.get();
    if (System.nanoTime() - last >= REPEAT_WARNING.toNanos()
        && warnedAtNanos.compareAndSet(last, System.nanoTime())) {
      LOG.atWarn()
          .setCause(failure instanceof SnapfeedException ? null : failure)
          .log("{} (retrying; nothing is lost)", failure.getMessage());
    } else {
      LOG.debug("Retrying", failure);
    }
  }

  private RuntimeException explain(RuntimeException failure) {
    return failure instanceof KafkaException cause
        ? kafka.explain("reach the feed's topics", cause)
        : failure;
  }

  /** Returns whether the publisher has ended. */
  private boolean pause(Duration length) {
    try {
      return ended.await(length.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      return true;
    }
  }
}
