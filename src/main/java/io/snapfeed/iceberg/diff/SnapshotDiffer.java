package io.snapfeed.iceberg.diff;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.event.Totals;
import io.snapfeed.history.Listing;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestList;
import io.snapfeed.iceberg.manifest.ManifestLists;
import io.snapfeed.iceberg.manifest.ManifestScan;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.FileGoneException;
import io.snapfeed.iceberg.storage.TableFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares two snapshots' manifest lists, and nets the live files of the manifests that differ.
 * Safe for use by many threads.
 */
public final class SnapshotDiffer {
  private static final int SMALL_MATCH = 10_000;

  private final ManifestLists lists;
  private final ReadResources resources;
  private final Path scratch;
  private final int keysInMemory;

  /** Matching keeps a core busy and takes some 13 MB, so there is no use in many at once. */
  private final Semaphore largeMatches = new Semaphore(2);

  /** Large differences wait in the scratch folder. */
  public SnapshotDiffer(ManifestLists lists, ReadResources resources, Path scratch) {
    this(lists, resources, scratch, Matching.KEYS_IN_MEMORY);
  }

  SnapshotDiffer(ManifestLists lists, ReadResources resources, Path scratch, int keysInMemory) {
    this.lists = lists;
    this.resources = resources;
    this.scratch = scratch;
    this.keysInMemory = keysInMemory;
  }

  /**
   * Reads everything that the difference needs, so that publishing it cannot fail on storage.
   *
   * @throws SnapshotGoneException naming the side whose file does not exist
   */
  public FileDiff diff(TableFiles files, TableTypes types, Listing listing) {
    ManifestDiff manifests = compare(listing, snapshot -> wholeList(files, types, snapshot));
    boolean needsMatching =
        !manifests.onlyInBase().isEmpty() && !manifests.onlyInTarget().isEmpty();
    DiffSide base = new DiffSide(scratch, needsMatching);
    DiffSide target = new DiffSide(scratch, needsMatching);
    try {
      TallyCounter tallier = needsMatching ? null : new TallyCounter();
      Totals gained =
          read(
              files,
              types,
              listing.target(),
              manifests.onlyInTarget(),
              collector(target, FileDiff.Kind.ADDED, tallier));
      Totals lost =
          read(
              files,
              types,
              listing.base(),
              manifests.onlyInBase(),
              collector(base, FileDiff.Kind.REMOVED, tallier));
      return new FileDiff(
          base, target, match(base, target), tallier, gained.minus(lost), manifests);
    } catch (RuntimeException e) {
      base.close();
      target.close();
      throw e;
    }
  }

  /** The target's totals less the base's, without keeping any file. */
  public Totals growth(TableFiles files, TableTypes types, Listing listing) {
    return growth(
        files, types, listing, compare(listing, snapshot -> wholeList(files, types, snapshot)));
  }

  private Totals growth(
      TableFiles files, TableTypes types, Listing listing, ManifestDiff manifests) {
    return read(files, types, listing.target(), manifests.onlyInTarget(), file -> {})
        .minus(read(files, types, listing.base(), manifests.onlyInBase(), file -> {}));
  }

  /** The bytes of the manifests that a difference would read, as the lists claim. */
  public long cost(TableFiles files, Listing listing) {
    ManifestDiff manifests = compare(listing, snapshot -> list(files, snapshot));
    return Stream.concat(manifests.onlyInBase().stream(), manifests.onlyInTarget().stream())
        .mapToLong(Manifest::length)
        .sum();
  }

  public ManifestLists lists() {
    return lists;
  }

  private static ManifestDiff compare(
      Listing listing, Function<SnapshotPointer, ManifestList> reader) {
    if (listing.target() != null && listing.target().sameAs(listing.base())) {
      return ManifestDiff.of(listing, List.of(), List.of());
    }
    List<Manifest> target =
        listing.target() == null ? List.of() : reader.apply(listing.target()).manifests();
    List<Manifest> base =
        listing.base() == null ? List.of() : reader.apply(listing.base()).manifests();
    return ManifestDiff.of(listing, base, target);
  }

  private ManifestList list(TableFiles files, SnapshotPointer snapshot) {
    try {
      return lists.read(files, snapshot);
    } catch (FileGoneException e) {
      throw new SnapshotGoneException(snapshot, e);
    }
  }

  private ManifestList wholeList(TableFiles files, TableTypes types, SnapshotPointer snapshot) {
    ManifestList list = list(files, snapshot);
    Optional<SnapshotInfo> info =
        types.snapshot(snapshot.snapshotId()).filter(held -> held.pointer().sameAs(snapshot));
    if (info.isPresent()
        && TruncatedList.isCut(list, info.get(), () -> growthSinceParent(files, types, snapshot))) {
      lists.forget(files, snapshot);
      throw new CorruptFileException(
          files.resolve(requireNonNull(snapshot.manifestList())),
          "it is cut off after "
              + list.manifests().size()
              + " manifests, which hold fewer files than its snapshot's summary accounts for",
          null);
    }
    return list;
  }

  /** Empty if the parent is unknown or gone. */
  private Optional<Long> growthSinceParent(
      TableFiles files, TableTypes types, SnapshotPointer snapshot) {
    try {
      return Optional.ofNullable(snapshot.parentSnapshotId())
          .flatMap(types::snapshot)
          .map(parent -> new Listing(parent.pointer(), snapshot))
          .map(
              commit ->
                  growth(files, types, commit, compare(commit, side -> list(files, side))).files());
    } catch (SnapshotGoneException e) {
      return Optional.empty();
    }
  }

  private Totals read(
      TableFiles files,
      TableTypes types,
      @Nullable SnapshotPointer snapshot,
      List<Manifest> manifests,
      Consumer<ContentFile> sink) {
    RunningTotals sum = new RunningTotals();
    try {
      ManifestScan.read(files, manifests, types, resources, sink.andThen(sum::add));
    } catch (FileGoneException e) {
      throw new SnapshotGoneException(requireNonNull(snapshot), e);
    }
    return sum.totals();
  }

  private static Consumer<ContentFile> collector(
      DiffSide side, FileDiff.Kind kind, @Nullable TallyCounter tallier) {
    Consumer<ContentFile> keep = side::add;
    return tallier == null ? keep : keep.andThen(file -> tallier.add(kind, file));
  }

  private Matching match(DiffSide base, DiffSide target) {
    if (base.size() < SMALL_MATCH || target.size() == 0) {
      return new Matching(base, target, keysInMemory);
    }
    largeMatches.acquireUninterruptibly();
    try {
      return new Matching(base, target, keysInMemory);
    } finally {
      largeMatches.release();
    }
  }
}
