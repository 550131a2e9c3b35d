package io.snapfeed.feed.watch;

import static java.util.Objects.requireNonNull;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.catalog.TableSource;
import java.time.Clock;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One source's share of the work: listing it, sweeping its pointers where it gives many at once,
 * and the threads on which its tables are polled. Each source has its own, so one that hangs delays
 * no other.
 */
final class SourceWatch implements AutoCloseable {
  private static final long MIN_LISTING_GAP_NANOS = Duration.ofSeconds(1).toNanos();

  /** New or failing tables may hold a thread for long, so they do not queue with healthy ones. */
  enum Lane {
    STEADY,
    FIRST,
    RETRY
  }

  /** What a source reports. */
  interface Listener {
    void listed(SourceWatch source, Set<String> tables);

    void swept(SourceWatch source, Map<String, String> tokens, long startedAtMs);

    /** Sweeps are refused, though a table may still be read by name. */
    void cannotSweep(SourceWatch source);
  }

  private final TableSource source;
  private final Schedule schedule;
  private final Clock clock;
  private final Listener listener;
  private final Map<Lane, ExecutorService> lanes = new EnumMap<>(Lane.class);
  private final ScheduledExecutorService timer = Threads.timer("discover");
  private final FailureStreak failures;
  private final AtomicBoolean listingRequested = new AtomicBoolean();
  private volatile @Nullable Set<String> firstListing;
  private volatile Set<String> listing = Set.of();
  private volatile long listedAtNanos;
  private @Nullable Future<?> nextLook;

  SourceWatch(
      TableSource source,
      Schedule schedule,
      FailureStreak failures,
      Clock clock,
      Listener listener) {
    this.source = source;
    this.schedule = schedule;
    this.listener = listener;
    this.failures = failures;
    this.clock = clock;
    lanes.put(Lane.STEADY, Threads.pool("poll", schedule.workers()));
    lanes.put(Lane.FIRST, Threads.pool("first", Math.max(1, schedule.workers() / 2)));
    lanes.put(Lane.RETRY, Threads.pool("retry", Math.max(1, schedule.workers() / 4)));
  }

  void start() {
    timer.execute(this::look);
  }

  TableSource source() {
    return source;
  }

  FailureStreak failures() {
    return failures;
  }

  Executor lane(Lane lane) {
    return requireNonNull(lanes.get(lane));
  }

  boolean hasListed() {
    return firstListing != null;
  }

  Set<String> listing() {
    return listing;
  }

  /** Whether the table was not there when this process first listed the source. */
  boolean appearedLater(String table) {
    Set<String> first = firstListing;
    return first != null && !first.contains(table);
  }

  /** Lists ahead of the schedule, at most once a second however often it is asked. */
  void listSoon() {
    if (failures.count() == 0 && !source.hasBulkTokens() && !listingRequested.getAndSet(true)) {
      var unused =
          timer.schedule(
              this::look,
              listedAtNanos + MIN_LISTING_GAP_NANOS - System.nanoTime(),
              TimeUnit.NANOSECONDS);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
    lanes.values().forEach(ExecutorService::shutdownNow);
    source.close();
  }

  private void look() {
    if (nextLook != null) {
      nextLook.cancel(/* mayInterruptIfRunning= */ false);
    }
    listingRequested.set(false);
    long startedAtMs = clock.millis();
    long delayMs;
    try {
      if (source.hasBulkTokens() && hasListed()) {
        sweep(startedAtMs);
      } else {
        list(source.list());
      }
      failures.clear();
      Duration interval =
          source.hasBulkTokens() ? schedule.pollInterval() : schedule.discoveryInterval();
      delayMs = Math.min(interval.toMillis(), startedAtMs + interval.toMillis() - clock.millis());
    } catch (RuntimeException | LinkageError e) {
      delayMs = timer.isShutdown() ? 0 : failures.add(e);
      if (source.hasBulkTokens()
          && e instanceof ActionRequiredException
          && failures.report().isPresent()) {
        listener.cannotSweep(this);
      }
    }
    nextLook = timer.schedule(this::look, delayMs, TimeUnit.MILLISECONDS);
  }

  /** A sweep is a listing too, so such a source needs no other. */
  private void sweep(long startedAtMs) {
    Map<String, String> tokens = source.tokens();
    if (!listing.equals(tokens.keySet())) {
      list(tokens.keySet());
    }
    listener.swept(this, tokens, startedAtMs);
  }

  private void list(Set<String> tables) {
    listing = Set.copyOf(tables);
    listedAtNanos = System.nanoTime();
    listener.listed(this, listing);
    if (firstListing == null) {
      firstListing = listing;
    }
  }
}
