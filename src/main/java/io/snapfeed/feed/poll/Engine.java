package io.snapfeed.feed.poll;

import io.snapfeed.codec.RecordEncoder;
import io.snapfeed.concurrent.Threads;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.feed.Batch;
import io.snapfeed.feed.FeedMetrics;
import io.snapfeed.feed.Outlet;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.Planner;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.diff.SnapshotDiffer;
import io.snapfeed.iceberg.manifest.ManifestLists;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.iceberg.metadata.MetadataReader;
import java.nio.file.Path;
import java.time.Clock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;

/**
 * What the passes over all tables share: options, readers, and the threads and memory that they may
 * use together.
 */
public final class Engine implements AutoCloseable {
  private static final int FETCHERS = 64;

  private final FeedOptions options;
  private final MetadataReader metadata;
  private final RecordEncoder encoder;
  private final FeedMetrics metrics;
  private final Clock clock;
  private final Planner planner;
  private final ExecutorService fetchers = Threads.pool("fetch", FETCHERS);
  private final ExecutorService decoders;
  private final SnapshotDiffer differ;
  private final int unpublishedLimit = shareOfHeap(8);
  private final Semaphore unpublishedBytes = new Semaphore(unpublishedLimit, /* fair= */ true);

  /** Large differences wait in the scratch folder. */
  public Engine(
      FeedOptions options,
      MetadataReader metadata,
      RecordEncoder encoder,
      FeedMetrics metrics,
      Path scratch,
      Clock clock) {
    this.clock = clock;
    this.options = options;
    this.metadata = metadata;
    this.encoder = encoder;
    this.metrics = metrics;
    this.planner = new Planner(options.followedBranches());
    // The thread that asks for a difference decodes too.
    int helpers = Runtime.getRuntime().availableProcessors() - 1;
    this.decoders = Threads.pool("decode", Math.max(1, helpers));
    ReadResources resources =
        new ReadResources(
            fetchers,
            helpers == 0 ? task -> {} : decoders,
            Math.min(helpers + 1, 8),
            new Semaphore(shareOfHeap(16)),
            options.withStatistics());
    this.differ = new SnapshotDiffer(new ManifestLists(shareOfHeap(8)), resources, scratch);
  }

  /**
   * Writes all that is still readable of one table, as a feed that starts now would. It fails if
   * there is no such table.
   */
  public void scan(TableSource source, String table, Outlet outlet) {
    TablePoller feed =
        new TablePoller(this, source, Cursor.fresh(table), outlet, version -> TableOrigin.OLD);
    feed.poll(0);
    if (!feed.cursor().state().exists()) {
      throw new ActionRequiredException("There is no Iceberg table at " + table + ".");
    }
  }

  public Clock clock() {
    return clock;
  }

  FeedOptions options() {
    return options;
  }

  MetadataReader metadata() {
    return metadata;
  }

  RecordEncoder encoder() {
    return encoder;
  }

  public FeedMetrics metrics() {
    return metrics;
  }

  Planner planner() {
    return planner;
  }

  public Executor fetchers() {
    return fetchers;
  }

  SnapshotDiffer differ() {
    return differ;
  }

  /**
   * Hands a batch over once there is room for it, so that memory stays bounded while Kafka is slow
   * or down.
   */
  CompletableFuture<Void> publish(Outlet outlet, Batch batch) {
    int permits = Math.min(batch.bytes(), unpublishedLimit);
    unpublishedBytes.acquireUninterruptibly(permits);
    return outlet
        .publish(batch)
        .whenComplete(
            (done, failure) -> {
              unpublishedBytes.release(permits);
              if (failure == null) {
                metrics.published(batch);
              }
            });
  }

  @Override
  public void close() {
    fetchers.shutdownNow();
    decoders.shutdownNow();
  }

  private static int shareOfHeap(int divisor) {
    return (int) Math.min(256 << 20, Runtime.getRuntime().maxMemory() / divisor);
  }
}
