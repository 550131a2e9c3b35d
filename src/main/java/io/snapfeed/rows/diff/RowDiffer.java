package io.snapfeed.rows.diff;

import io.snapfeed.concurrent.Threads;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.iceberg.data.BlockCache;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.data.DataResources;
import io.snapfeed.iceberg.data.DataRows;
import io.snapfeed.iceberg.data.DecoderMemory;
import io.snapfeed.iceberg.data.ParquetDecoding;
import io.snapfeed.iceberg.data.RowSelection;
import io.snapfeed.iceberg.diff.SnapshotDiffer;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestScan;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.value.RowField;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** What the differences of all tables share: threads, caches and scratch space. */
public final class RowDiffer implements AutoCloseable {
  private static final int HELPERS = 32;
  private static final long MAX_CACHE_BYTES = 512 << 20;

  private final RowMemory memory;
  private final Path scratch;
  private final ExecutorService helpers = Threads.pool("rows-read", HELPERS);
  private final SnapshotDiffer snapshots;
  private final DeleteCache cache;
  private final DataResources data;

  /**
   * What to compare.
   *
   * @param key the fields that pair a removed and an added row; null for none
   * @param mayRebind whether a file that both sides have may show other values, since they take
   *     other columns of it. Then every file's footer is read
   */
  public record Request(
      TableSide base, TableSide target, @Nullable RowField key, boolean mayRebind) {}

  /**
   * @param cacheBytes the most that it keeps of data files in the scratch folder
   * @param bytesRead hears the size of every read of a data or delete file from storage
   */
  public RowDiffer(RowMemory memory, Path scratch, long cacheBytes, LongConsumer bytesRead) {
    this.memory = memory;
    this.scratch = scratch;
    this.data =
        new DataResources(
            new DecoderMemory(memory.decoderBytes(), memory.pool().heapBytes() / 4, scratch),
            helpers,
            new BlockCache(scratch, cacheBytes),
            ParquetDecoding.DIRECT,
            bytesRead);
    this.snapshots = new SnapshotDiffer(manifestResources(/* withStatistics= */ false), scratch);
    this.cache = new DeleteCache(Math.min(MAX_CACHE_BYTES, memory.pool().heapBytes() / 16));
  }

  /** What the cache of data files takes on disk. */
  public long cachedBytes() {
    return data.cache().bytes();
  }

  public RowMemory memory() {
    return memory;
  }

  /**
   * Reads the manifests of both sides. A side whose manifests are gone is listed from its
   * inventory.
   *
   * @throws SideGoneException if it has none
   */
  public RowDifference compare(Request request) {
    Map<Side, List<ContentFile>> inventories = new EnumMap<>(Side.class);
    while (true) {
      try {
        return compare(request, inventories);
      } catch (SideGoneException e) {
        TableSide side = e.side() == Side.BASE ? request.base() : request.target();
        inventories.put(
            e.side(), side.inventory().get().filter(RowDiffer::hasNoRepeats).orElseThrow(() -> e));
      }
    }
  }

  /** Reads one row of one data file, and returns the file's format. Empty if there is none. */
  public Optional<String> probe(TableSide side) {
    SnapshotPointer snapshot = side.snapshot();
    List<Manifest> manifests = snapshot == null ? List.of() : manifests(side, snapshot);
    List<ContentFile> first = new ArrayList<>();
    try (MemoryPool.Account account = memory.pool().open()) {
      ManifestScan scan =
          new ManifestScan(
              side.files(), side.types(), manifestResources(/* withStatistics= */ false), account);
      for (Iterator<Manifest> next = manifests.iterator(); first.isEmpty() && next.hasNext(); ) {
        scan.read(
            List.of(next.next()),
            file -> {
              if (first.isEmpty() && file.content() == Content.DATA) {
                first.add(file);
              }
            });
      }
    }
    for (ContentFile file : first) {
      try (DataRows rows =
          reader(side)
              .open(
                  file,
                  side.row(),
                  RowSelection.only(RoaringBitmap.bitmapOf(0)),
                  memory.smallBudget().bufferBytes())) {
        rows.forEach(row -> {});
      }
    }
    return first.stream().findFirst().map(ContentFile::format);
  }

  @Override
  public void close() {
    helpers.shutdownNow();
    data.cache().close();
  }

  List<Manifest> manifests(TableSide side, SnapshotPointer snapshot) {
    return snapshots.manifests(side.files(), side.types(), snapshot);
  }

  ReadResources manifestResources(boolean withStatistics) {
    return new ReadResources(
        helpers, helpers, /* decoderCount= */ 1, memory.pool(), withStatistics);
  }

  Netting netting(WorkBudget budget) {
    return new Netting(scratch, budget.nettingBytes());
  }

  Path scratch() {
    return scratch;
  }

  Executor helpers() {
    return helpers;
  }

  DeleteCache cache() {
    return cache;
  }

  private DataReader reader(TableSide side) {
    return new DataReader(side.files(), side.types(), data);
  }

  /** The log cannot tell a file that is live twice from one whose manifest is listed twice. */
  private static boolean hasNoRepeats(List<ContentFile> sorted) {
    return IntStream.range(1, sorted.size())
        .noneMatch(i -> sorted.get(i).id().equals(sorted.get(i - 1).id()));
  }

  private RowDifference compare(Request request, Map<Side, List<ContentFile>> inventories) {
    MemoryPool.Account account = memory.pool().open();
    FileChanges files = new FileChanges(scratch);
    try (Netting netting = netting(memory.smallBudget())) {
      SideFiles target =
          new SideFiles(Side.TARGET, request.target(), inventories.get(Side.TARGET), this, account);
      SideFiles base =
          new SideFiles(Side.BASE, request.base(), inventories.get(Side.BASE), this, account);
      files.find(base, target, request.target(), request.mayRebind(), netting);
      return new RowDifference(
          this,
          request,
          files,
          new SideReader(Side.BASE, request.base(), base.deletes(), cache, reader(request.base())),
          new SideReader(
              Side.TARGET, request.target(), target.deletes(), cache, reader(request.target())),
          account);
    } catch (RuntimeException | Error e) {
      files.close();
      account.close();
      throw e;
    }
  }
}
