package io.snapfeed.iceberg.diff;

import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestList;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Recognises a manifest list that was cut off between two Avro blocks. That is valid Avro, and
 * nothing records a list's length, so only the snapshot's summary can tell. Since summaries may be
 * false, a list counts as cut only if it ends as a cut one does and both the summary's totals and
 * its changes speak against it. Totals alone would not do: a writer carries an error in them
 * forward.
 */
final class TruncatedList {
  private TruncatedList() {}

  /** The growth, in files really counted, is asked for only once the rest points to a cut. */
  static boolean isCut(
      ManifestList list, SnapshotInfo snapshot, Supplier<Optional<Long>> growthSinceParent) {
    if (!list.endsLikeCut()
        || list.manifests().stream().mapToLong(Manifest::claimedLiveFiles).sum()
            >= sum(snapshot, "total-data-files", "total-delete-files")) {
      return false;
    }
    long claimedGrowth =
        sum(snapshot, "added-data-files", "added-delete-files")
            - sum(snapshot, "deleted-data-files", "removed-delete-files");
    // Without the parent, all that is known is that it had no fewer files than none.
    return growthSinceParent
        .get()
        .map(growth -> growth < claimedGrowth)
        .orElse(list.manifests().isEmpty() && claimedGrowth > 0);
  }

  private static long sum(SnapshotInfo snapshot, String... keys) {
    return Stream.of(keys)
        .map(key -> snapshot.summary().getOrDefault(key, ""))
        .filter(count -> count.matches("\\d{1,15}"))
        .mapToLong(Long::parseLong)
        .sum();
  }
}
