package io.snapfeed.iceberg.diff;

import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.history.SnapshotPair;
import io.snapfeed.iceberg.manifest.Manifest;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Two manifest lists, with the manifests that both have set aside.
 *
 * @param written the paths of the manifests that the target snapshot wrote
 * @param rowIdsDiffer whether a manifest that both have hands out other row ids, as after an
 *     upgrade to format v3
 * @param repeatedFiles as in {@link io.snapfeed.event.RestoreHints}
 */
record ManifestDiff(
    List<Manifest> onlyInBase,
    List<Manifest> onlyInTarget,
    List<String> written,
    boolean rowIdsDiffer,
    @Nullable Long repeatedFiles) {

  static ManifestDiff of(SnapshotPair pair, List<Manifest> base, List<Manifest> target) {
    Map<Manifest.Identity, Deque<Integer>> unpaired = new HashMap<>();
    for (int i = 0; i < base.size(); i++) {
      unpaired.computeIfAbsent(base.get(i).identity(), identity -> new ArrayDeque<>(1)).add(i);
    }
    BitSet paired = new BitSet();
    List<Manifest> onlyInTarget = new ArrayList<>();
    boolean rowIdsDiffer = false;
    for (Manifest manifest : target) {
      Deque<Integer> twins = unpaired.get(manifest.identity());
      if (twins == null || twins.isEmpty()) {
        onlyInTarget.add(manifest);
      } else {
        int twin = twins.removeFirst();
        paired.set(twin);
        rowIdsDiffer |= !Objects.equals(base.get(twin).firstRowId(), manifest.firstRowId());
      }
    }
    List<Manifest> onlyInBase =
        IntStream.range(0, base.size()).filter(i -> !paired.get(i)).mapToObj(base::get).toList();
    return new ManifestDiff(
        onlyInBase,
        onlyInTarget,
        written(pair, onlyInTarget),
        rowIdsDiffer,
        target.isEmpty() ? null : repeatedFiles(target));
  }

  /** A manifest without counts is taken to hold one file, so that zero always means none. */
  private static long repeatedFiles(List<Manifest> manifests) {
    Set<String> paths = new HashSet<>();
    return manifests.stream()
        .filter(manifest -> !manifest.holdsDeletes() && !paths.add(manifest.path()))
        .mapToLong(manifest -> Math.max(1, manifest.claimedLiveFiles()))
        .sum();
  }

  boolean needsMatching() {
    return !onlyInBase.isEmpty() && !onlyInTarget.isEmpty();
  }

  /**
   * Against the parent, what is new was written by the snapshot, whatever id it claims. Otherwise
   * only the claim is left.
   */
  private static List<String> written(SnapshotPair pair, List<Manifest> onlyInTarget) {
    SnapshotPointer target = pair.target();
    if (target == null) {
      return List.of();
    }
    boolean againstParent =
        pair.base() != null && Objects.equals(target.parentSnapshotId(), pair.base().snapshotId());
    List<String> claimed =
        onlyInTarget.stream()
            .filter(manifest -> Objects.equals(manifest.addedSnapshotId(), target.snapshotId()))
            .map(Manifest::path)
            .toList();
    return againstParent || (claimed.isEmpty() && target.parentSnapshotId() == null)
        ? onlyInTarget.stream().map(Manifest::path).toList()
        : claimed;
  }
}
