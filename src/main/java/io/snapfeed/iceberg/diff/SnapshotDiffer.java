package io.snapfeed.iceberg.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.concurrent.Prefetch;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.Totals;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestList;
import io.snapfeed.iceberg.manifest.ManifestLists;
import io.snapfeed.iceberg.manifest.ManifestScan;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.FileGoneException;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.memory.MemoryPool.Account;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Compares two snapshots' manifest lists, and nets the live files of the manifests that differ.
 * Safe for use by many threads.
 */
public final class SnapshotDiffer {
  /** The spools, the blocks being read and the records being written, however many files. */
  private static final long MAX_WORKING_BYTES = 8 << 20;

  private static final long MAX_PREFETCH_BYTES = 1 << 20;

  private final ManifestLists lists;
  private final ReadResources resources;
  private final Path scratch;
  private final int keysInMemory;

  /** Large differences wait in the scratch folder. */
  public SnapshotDiffer(ReadResources resources, Path scratch) {
    this(resources, scratch, Matching.KEYS_IN_MEMORY);
  }

  SnapshotDiffer(ReadResources resources, Path scratch, int keysInMemory) {
    this.lists = new ManifestLists(resources.memory());
    this.resources = resources;
    this.scratch = scratch;
    this.keysInMemory = keysInMemory;
  }

  /**
   * Reads everything that the difference needs, so that publishing it cannot fail on storage. A
   * large one first waits for memory, so the caller must not hold another.
   *
   * @throws SnapshotGoneException naming the side whose file does not exist
   */
  public FileDiff diff(TableFiles files, TableTypes types, SnapshotPair pair) {
    Comparison comparison = new Comparison(files, types, pair, /* checked= */ true);
    for (long bytes = comparison.heapBytes(); ; bytes = 4 * Math.max(bytes, MAX_WORKING_BYTES)) {
      Account memory = resources.memory().reserve(bytes);
      try {
        return comparison.diff(memory);
      } catch (MemoryPool.BusyException e) {
        // Its blocks are unusually large. It has given everything back, and can wait for more.
      }
    }
  }

  /** The same without waiting. Empty unless the difference is small and memory is free. */
  public Optional<FileDiff> prefetch(TableFiles files, TableTypes types, SnapshotPair pair) {
    Comparison comparison = new Comparison(files, types, pair, /* checked= */ true);
    return Optional.of(comparison.heapBytes())
        .filter(bytes -> bytes <= MAX_PREFETCH_BYTES)
        .flatMap(resources.memory()::tryReserve)
        .map(comparison::diff);
  }

  /** The target's totals less the base's. It keeps no file, and never waits. */
  public Totals growth(TableFiles files, TableTypes types, SnapshotPair pair) {
    return new Comparison(files, types, pair, /* checked= */ true).growth();
  }

  /** A snapshot's manifests. It fails as {@link #diff} does. */
  public List<Manifest> manifests(TableFiles files, TableTypes types, SnapshotPointer snapshot) {
    return new Comparison(files, types, new SnapshotPair(null, snapshot), /* checked= */ true)
        .manifests.onlyInTarget();
  }

  public ManifestLists lists() {
    return lists;
  }

  /** Two snapshots whose manifest lists have been read and compared. */
  private final class Comparison {
    private final TableFiles files;
    private final TableTypes types;
    private final SnapshotPair pair;
    private final ManifestDiff manifests;

    /** If checked, a list that was cut off is refused. */
    Comparison(TableFiles files, TableTypes types, SnapshotPair pair, boolean checked) {
      this.files = files;
      this.types = types;
      this.pair = pair;
      boolean same = pair.target() != null && pair.target().sameAs(pair.base());
      this.manifests = same ? ManifestDiff.of(pair, List.of(), List.of()) : compareLists(checked);
    }

    /** By the lists' counts and lengths. If they are false, the account grows later. */
    long heapBytes() {
      long baseFiles = sum(manifests.onlyInBase(), Manifest::claimedLiveFiles);
      return workingBytes() + (manifests.needsMatching() ? Matching.heapBytes(baseFiles) : 0);
    }

    /** Takes over the account, and closes it if it fails. */
    FileDiff diff(Account memory) {
      DiffSide base = new DiffSide(scratch, manifests.needsMatching());
      DiffSide target = new DiffSide(scratch, manifests.needsMatching());
      try {
        memory.claim(workingBytes());
        TallyCounter tally = manifests.needsMatching() ? null : new TallyCounter();
        Totals growth =
            read(
                memory,
                collector(target, FileDiff.Kind.ADDED, tally),
                collector(base, FileDiff.Kind.REMOVED, tally));
        memory.claim(manifests.needsMatching() ? Matching.heapBytes(base.size()) : 0);
        Matching matching = new Matching(base, target, keysInMemory);
        return new FileDiff(base, target, matching, tally, growth, manifests, memory);
      } catch (RuntimeException | Error e) {
        memory.close();
        base.close();
        target.close();
        throw e;
      }
    }

    Totals growth() {
      try (Account memory = resources.memory().openNested()) {
        return read(memory, file -> {}, file -> {});
      }
    }

    private long workingBytes() {
      ToLongFunction<Manifest> bytes = one -> 8 * one.length() + 1024 * one.claimedLiveFiles();
      return Math.min(
          MAX_WORKING_BYTES,
          sum(manifests.onlyInBase(), bytes) + sum(manifests.onlyInTarget(), bytes));
    }

    /** Both are fetched at once, so a base that the cache has lost costs a request but no time. */
    private ManifestDiff compareLists(boolean checked) {
      SnapshotPointer base = pair.base();
      SnapshotPointer target = pair.target();
      Prefetch<ManifestList> ofBase = base == null ? null : Prefetch.onDemand(() -> fetch(base));
      if (ofBase != null && target != null && lists.mustFetch(files, requireNonNull(base))) {
        resources.fetchers().execute(ofBase::help);
      }
      List<Manifest> after =
          target == null ? List.of() : manifestsOf(target, fetch(target), checked);
      List<Manifest> before =
          ofBase == null ? List.of() : manifestsOf(requireNonNull(base), ofBase.get(), checked);
      return ManifestDiff.of(pair, before, after);
    }

    private ManifestList fetch(SnapshotPointer snapshot) {
      return from(snapshot, () -> lists.read(files, snapshot));
    }

    private List<Manifest> manifestsOf(
        SnapshotPointer snapshot, ManifestList list, boolean checked) {
      Optional<SnapshotInfo> info =
          types.snapshot(snapshot.snapshotId()).filter(held -> held.pointer().sameAs(snapshot));
      if (checked
          && info.isPresent()
          && TruncatedList.isCut(list, info.get(), () -> growthSinceParent(snapshot))) {
        lists.forget(files, snapshot);
        throw new CorruptFileException(
            files.resolve(requireNonNull(snapshot.manifestList())),
            "it is cut off after "
                + list.manifests().size()
                + " manifests, which hold fewer files than its snapshot's summary accounts for",
            null);
      }
      return list.manifests();
    }

    /** Empty if the parent is unknown or gone. */
    private Optional<Long> growthSinceParent(SnapshotPointer snapshot) {
      try {
        return Optional.ofNullable(snapshot.parentSnapshotId())
            .flatMap(types::snapshot)
            .map(parent -> new SnapshotPair(parent.pointer(), snapshot))
            .map(commit -> new Comparison(files, types, commit, false).growth().files());
      } catch (SnapshotGoneException e) {
        return Optional.empty();
      }
    }

    /** Returns the target's totals less the base's. */
    private Totals read(Account memory, Consumer<ContentFile> target, Consumer<ContentFile> base) {
      ManifestScan scan = new ManifestScan(files, types, resources, memory);
      Totals gained = from(pair.target(), () -> scan.read(manifests.onlyInTarget(), target));
      return gained.minus(from(pair.base(), () -> scan.read(manifests.onlyInBase(), base)));
    }
  }

  /** Reads files of a snapshot, and names it if one is gone. */
  private static <T> T from(@Nullable SnapshotPointer snapshot, Supplier<T> reader) {
    try {
      return reader.get();
    } catch (FileGoneException e) {
      throw new SnapshotGoneException(requireNonNull(snapshot), e);
    }
  }

  /** No false number in a list can make it negative or overflow. */
  private static long sum(List<Manifest> manifests, ToLongFunction<Manifest> size) {
    return manifests.stream().mapToLong(size).map(one -> Math.max(0, Math.min(one, 1 << 30))).sum();
  }

  private static Consumer<ContentFile> collector(
      DiffSide side, FileDiff.Kind kind, @Nullable TallyCounter tally) {
    Consumer<ContentFile> keep = side::add;
    return tally == null ? keep : keep.andThen(file -> tally.add(kind, file));
  }
}
