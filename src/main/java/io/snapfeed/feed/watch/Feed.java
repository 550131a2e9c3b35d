package io.snapfeed.feed.watch;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.ControlRequest;
import io.snapfeed.event.TableName;
import io.snapfeed.event.TableStatus;
import io.snapfeed.feed.Directory;
import io.snapfeed.feed.Outlet;
import io.snapfeed.feed.poll.Engine;
import io.snapfeed.feed.poll.Surroundings;
import io.snapfeed.feed.poll.TableOrigin;
import io.snapfeed.history.Cursor;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.storage.Locations;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches the tables of this instance's shards. Each source is listed once for all of them. */
public final class Feed implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Feed.class);

  private final Engine engine;
  private final Schedule schedule;
  private final Instance instance;
  private final List<SourceWatch> sources;
  private final ScheduledExecutorService timer = Threads.timer("timer");
  private volatile ControlRequests requests = new ControlRequests();
  private final Map<Integer, WatchedShard> shards = new ConcurrentHashMap<>();
  private final Map<String, String> tablesByFolder = new ConcurrentHashMap<>();
  private volatile ToIntFunction<String> shardOf = table -> -1;
  private volatile long firstStartMs;
  private volatile Directory directory = Directory.EMPTY;

  /** Takes over the sources. Where two select one table, the first has it. */
  public Feed(Engine engine, List<TableSource> sources, Schedule schedule, Instance instance) {
    this.engine = engine;
    this.schedule = schedule;
    this.instance = instance;
    Router router = new Router();
    this.sources =
        sources.stream()
            .map(
                source ->
                    new SourceWatch(
                        source, schedule, failuresOf(source.name()), engine.clock(), router))
            .toList();
  }

  /** Starts discovery. Takes when the feed first ran, and which shard a table belongs to. */
  public void start(long firstStartMs, ToIntFunction<String> shardOf, Directory directory) {
    this.directory = directory;
    this.firstStartMs = firstStartMs;
    this.shardOf = shardOf;
    sources.forEach(SourceWatch::start);
    long intervalMs = schedule.statusInterval().toMillis();
    var unused =
        timer.scheduleWithFixedDelay(this::report, intervalMs, intervalMs, TimeUnit.MILLISECONDS);
  }

  /** Watches a shard's tables from these stored cursors, until the result is closed. */
  public WatchedShard open(int number, Collection<Cursor> cursors, Outlet outlet) {
    WatchedShard shard = new WatchedShard(this, number, cursors, outlet);
    shards.put(number, shard);
    shard.resume();
    sources.forEach(
        source ->
            source.listing().stream()
                .filter(table -> shardOf.applyAsInt(table) == number)
                .forEach(table -> offer(table)));
    return shard;
  }

  /** Takes a request that was made at this time, whichever instance owns its table. */
  public void handle(ControlRequest request, long atMs) {
    requests.add(request, atMs);
    if (request.action() == ControlRequest.Action.WAKE) {
      wake(request.target());
    } else if (request.action() == ControlRequest.Action.RENAMED) {
      watchOf(request.target()).ifPresent(TableWatch::renamed);
    } else {
      watchOf(request.target()).ifPresent(TableWatch::pollNow);
    }
  }

  /** Takes these requests in place of all earlier ones. */
  public void replaceRequests(ControlRequests standing) {
    requests = standing;
    watches().forEach(TableWatch::wake);
  }

  /** Whether every source has been listed and every table has caught up once, or has failed to. */
  public boolean isSettled() {
    return sources.stream()
            .allMatch(source -> source.hasListed() || source.failures().report().isPresent())
        && shards.values().stream().allMatch(WatchedShard::isSettled);
  }

  /**
   * Whether a new table, or a first listing, is still to be tried. A commit to such a table would
   * be part of its first baseline, and get no event of its own.
   */
  public boolean owesFirstLook() {
    return firstStartMs > 0
        && (sources.stream()
                .anyMatch(source -> !source.hasListed() && source.failures().count() == 0)
            || watches().anyMatch(TableWatch::owesFirstLook));
  }

  /** Empty unless this instance watches the table. */
  public Optional<TableStatus> statusOf(String table) {
    return watchOf(table).map(TableWatch::status);
  }

  /** The names of the sources that cannot be listed. */
  public List<String> failingSources() {
    return sources.stream()
        .filter(source -> source.failures().report().isPresent())
        .map(source -> source.source().name())
        .toList();
  }

  /** Of the tables that this instance watches. */
  public List<TableStatus> statuses() {
    return watches().map(TableWatch::status).toList();
  }

  int openShards() {
    return shards.size();
  }

  /** Hands every table's status to its outlet. */
  public void report() {
    Set<String> retired = new HashSet<>();
    shards.values().forEach(shard -> retired.addAll(shard.retire()));
    tablesByFolder.values().removeAll(retired);
    watches().forEach(TableWatch::report);
  }

  @Override
  public void close() {
    shards.values().forEach(WatchedShard::close);
    timer.shutdownNow();
    sources.forEach(SourceWatch::close);
  }

  public Engine engine() {
    return engine;
  }

  long nowMs() {
    return engine.clock().millis();
  }

  FailureStreak failuresOf(String subject) {
    return new FailureStreak(subject, engine.metrics(), schedule.maxBackoff(), engine.clock());
  }

  Schedule schedule() {
    return schedule;
  }

  Instance instance() {
    return instance;
  }

  ScheduledExecutorService timer() {
    return timer;
  }

  ControlRequests requests() {
    return requests;
  }

  long firstStartMs() {
    return firstStartMs;
  }

  Optional<SourceWatch> sourceOf(String table) {
    return sources.stream().filter(source -> source.source().selects(table)).findFirst();
  }

  Surroundings surroundings(Supplier<TableOrigin> origin) {
    return new Surroundings(origin, directory, table -> sourceOf(table).map(SourceWatch::source));
  }

  /** Notes where a table keeps its metadata, so that a hint about a new file there finds it. */
  void locate(Cursor cursor) {
    if (cursor.state().exists()) {
      tablesByFolder.put(folderKey(cursor.state().position().metadataLocation()), cursor.table());
    }
  }

  void forget(WatchedShard shard) {
    shards.remove(shard.number(), shard);
  }

  private void wake(String target) {
    String table =
        !TableName.isLocation(target)
            ? target
            : tablesByFolder.getOrDefault(
                folderKey(target),
                tablesByFolder.getOrDefault(
                    folderKey(target.replaceFirst("/*$", "/metadata/")),
                    Locations.tableFolder(target)));
    Optional<TableWatch> watch = watchOf(table);
    watch.ifPresent(TableWatch::wake);
    if (watch.isEmpty() && shards.containsKey(shardOf.applyAsInt(table))) {
      sourceOf(table).ifPresent(SourceWatch::listSoon);
    }
  }

  /** Without the scheme, which one place has several spellings of. */
  private static String folderKey(String file) {
    return Locations.parent(file.substring(file.startsWith("/") ? 0 : file.indexOf(':') + 1))
        .replaceFirst("^/+", "");
  }

  private Stream<TableWatch> watches() {
    return shards.values().stream().flatMap(shard -> shard.watches().values().stream());
  }

  private Optional<TableWatch> watchOf(String table) {
    return Optional.ofNullable(shards.get(shardOf.applyAsInt(table)))
        .map(shard -> shard.watches().get(table));
  }

  private void offer(String table) {
    WatchedShard shard = shards.get(shardOf.applyAsInt(table));
    if (shard != null) {
      sourceOf(table).ifPresent(source -> shard.offer(source, table));
    }
  }

  private final class Router implements SourceWatch.Listener {
    @Override
    public void listed(SourceWatch source, Set<String> tables) {
      if (!source.hasListed()) {
        String count = tables.size() + (tables.size() == 1 ? " table" : " tables");
        String none = "no tables yet; new ones are found as they appear";
        LOG.info("{}: watching {}", source.source().name(), tables.isEmpty() ? none : count);
      }
      tables.forEach(Feed.this::offer);
    }

    @Override
    public void cannotSweep(SourceWatch source) {
      watches().filter(watch -> watch.source() == source).forEach(TableWatch::wake);
    }

    @Override
    public void swept(SourceWatch source, Map<String, String> tokens, long startedAtMs) {
      watches()
          .filter(watch -> watch.source() == source)
          .forEach(watch -> watch.swept(tokens.get(watch.cursor().table()), startedAtMs));
    }
  }
}
