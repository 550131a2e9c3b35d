package io.snapfeed.restore;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.UsageException;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Totals;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.replay.files.LazyList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of one point, and where each was found. A file is named by its index, since there may
 * be millions. Safe for use by many threads.
 */
final class FoundFiles {
  private final List<ContentFile> files;
  private final FileFinder finder;
  private final int[] places;
  private final long[] sizes;
  private final BitSet missing = new BitSet();
  private final BitSet deletes = new BitSet();

  /** The entries that have the path of the one before: vectors of one file, and repeated files. */
  private final BitSet samePath = new BitSet();

  /** Checks that each file exists with its logged size. They must be ordered by path. */
  FoundFiles(List<ContentFile> files, FileFinder finder, FileWorkers workers) {
    this.files = files;
    this.finder = finder;
    this.places = new int[files.size()];
    this.sizes = new long[files.size()];
    BitSet sameRequest = new BitSet();
    ContentFile previous = null;
    for (int i = 0; i < files.size(); i++) {
      ContentFile file = files.get(i);
      deletes.set(i, file.content() != Content.DATA);
      if (previous != null && previous.path().equals(file.path())) {
        samePath.set(i);
        sameRequest.set(i, previous.sizeBytes() == file.sizeBytes());
      }
      previous = file;
    }
    workers.forEach(
        "Checked",
        all().filter(i -> !sameRequest.get(i)).toArray(),
        i -> finder.find(files.get(i)),
        (finding, i) -> {
          int end = sameRequest.nextClearBit(i + 1);
          Arrays.fill(places, i, end, finding.place());
          Arrays.fill(sizes, i, end, finding.size());
          missing.set(i, end, finding.size() != files.get(i).sizeBytes());
        });
    if (!finder.map().isEmpty()) {
      requireDistinctPlaces();
    }
  }

  IntStream all() {
    return IntStream.range(0, files.size());
  }

  IntStream missing() {
    return missing.stream();
  }

  boolean isData(int index) {
    return !deletes.get(index);
  }

  boolean hasPathOfPrevious(int index) {
    return samePath.get(index);
  }

  ContentFile logged(int index) {
    return files.get(index);
  }

  /** The file at the place where it is, or where it was looked for first. */
  ContentFile found(int index) {
    ContentFile file = files.get(index);
    return file.withPath(finder.placesOf(file.path()).get(places[index]));
  }

  Totals totalsOf(IntStream indexes) {
    return indexes.mapToObj(files::get).map(Totals::of).reduce(Totals.ZERO, Totals::plus);
  }

  /** Null if there is no file at that place. */
  @Nullable Long sizeFound(int index) {
    return sizes[index] == FileFinder.Finding.ABSENT ? null : sizes[index];
  }

  boolean hasMoved(int index) {
    return !finder.map().isEmpty() && !found(index).path().equals(logged(index).path());
  }

  Storage storageOf(int index) {
    return finder.storage().of(logged(index).path(), found(index).path());
  }

  /** The entries that have this logged path. */
  IntStream withPath(String path) {
    byte[] wanted = path.getBytes(UTF_8);
    int first =
        -1
            - Collections.binarySearch(
                new LazyList<>(files.size(), i -> files.get(i).path().getBytes(UTF_8)),
                wanted,
                (listed, key) -> Arrays.compareUnsigned(listed, key) < 0 ? -1 : 1);
    return first < files.size() && files.get(first).path().equals(path)
        ? IntStream.range(first, samePath.nextClearBit(first + 1))
        : IntStream.empty();
  }

  FileFinder finder() {
    return finder;
  }

  /** Two files of one size that are mapped to one place would both pass the check. */
  private void requireDistinctPlaces() {
    int[] present = all().filter(i -> !samePath.get(i) && !missing.get(i)).toArray();
    IntToLongFunction place = i -> PathDigest.of(found(i).path()).asLong();
    long[] sorted = IntStream.of(present).mapToLong(place).sorted().toArray();
    for (int i = 1; i < sorted.length; i++) {
      long shared = sorted[i];
      if (shared == sorted[i - 1]) {
        int[] pair =
            IntStream.of(present).filter(one -> place.applyAsLong(one) == shared).toArray();
        throw new UsageException(
            "--map-path maps both %s and %s to %s. Map them to different places."
                .formatted(logged(pair[0]).path(), logged(pair[1]).path(), found(pair[0]).path()));
      }
    }
  }
}
