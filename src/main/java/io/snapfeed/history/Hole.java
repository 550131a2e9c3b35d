package io.snapfeed.history;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.Details;
import io.snapfeed.event.Gap;
import io.snapfeed.event.Reason;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * History that was found missing on the way to a version, and that no gap has named yet.
 *
 * @param versions metadata files that are gone, or whose snapshots are
 * @param reason null if nothing is missing. With a reason and no names, the metadata log does not
 *     reach back to the cursor
 */
public record Hole(@Nullable Reason reason, List<String> versions, List<Long> snapshotIds) {
  public static final Hole NONE = new Hole(null, List.of(), List.of());

  public static Hole of(Reason reason) {
    return new Hole(reason, List.of(), List.of());
  }

  public boolean isEmpty() {
    return reason == null;
  }

  /** Adds to the hole. It keeps its first reason. */
  public Hole plus(Reason why, List<String> moreVersions, List<Long> moreSnapshots) {
    return new Hole(
        requireNonNullElse(reason, why),
        union(versions, moreVersions),
        union(snapshotIds, moreSnapshots));
  }

  /** The gap that names this hole, after the state's last event. */
  Details toDetails(@Nullable VersionPosition after) {
    Gap gap =
        new Gap(
            after == null ? null : after.metadataLocation(),
            after == null ? null : after.changedAtMs(),
            versions,
            describe());
    return Details.NONE.withGap(gap).withSnapshotIds(snapshotIds);
  }

  private String describe() {
    String snapshots =
        snapshotIds.size() == 1
            ? "snapshot " + snapshotIds.get(0)
            : snapshotIds.size() + " snapshots";
    String lost = snapshotIds.isEmpty() ? "" : "; " + snapshots + " cannot be read";
    String count =
        versions.size() == 1 ? "1 metadata version" : versions.size() + " metadata versions";
    return switch (requireNonNull(reason)) {
      case ABORTED -> "An event could not be finished" + lost + ".";
      case SNAPSHOTS_GONE -> "The manifests of " + snapshots + " are gone.";
      case VERSIONS_SKIPPED ->
          "Metadata versions were left unread, as catch-up.max-versions allows" + lost + ".";
      default ->
          (versions.isEmpty()
                  ? "The metadata log does not reach back to the last version seen"
                  : "At least " + count + (versions.size() == 1 ? " is gone" : " are gone"))
              + lost
              + ".";
    };
  }

  private static <T> List<T> union(List<T> first, List<T> second) {
    return second.isEmpty()
        ? first
        : Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
