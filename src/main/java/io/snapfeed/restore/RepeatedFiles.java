package io.snapfeed.restore;

import static java.util.Objects.requireNonNull;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.replay.ReplayedTable;
import io.snapfeed.replay.ResolvedPoint;
import io.snapfeed.replay.TableHistory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides about data files that are live more than once. Queries read such a file again if a second
 * manifest entry lists it, but not if its manifest is merely listed twice. The files of a point
 * look the same either way.
 */
final class RepeatedFiles {
  private final FoundFiles found;
  private final int[] repeats;

  RepeatedFiles(FoundFiles found) {
    this.found = found;
    this.repeats =
        found
            .all()
            .filter(i -> found.hasPathOfPrevious(i) && found.isData(i) && found.isData(i - 1))
            .toArray();
  }

  /** The entries that queries of the source did not read. */
  IntStream unread(ReplayedTable state, TableHistory history, @Nullable Duplicates chosen) {
    Long relisted = state.hints() == null ? null : state.hints().repeatedFiles();
    if (chosen != null) {
      return chosen == Duplicates.ONCE ? IntStream.of(repeats) : IntStream.empty();
    } else if (repeats.length == 0 || (relisted != null && relisted == 0)) {
      return IntStream.empty();
    } else if (relisted != null && relisted == repeats.length) {
      return IntStream.of(repeats);
    }
    Map<String, Additions> byPath = additions(history, state.position());
    return IntStream.of(repeats)
        .filter(
            i -> {
              String path = found.logged(i).path();
              return requireNonNull(byPath.get(path))
                  .isReadOnce(path, found.withPath(path).count());
            });
  }

  /** How the commits up to the point added each repeated file. */
  private Map<String, Additions> additions(TableHistory history, ResolvedPoint point) {
    Map<String, Additions> byPath = new HashMap<>();
    IntStream.of(repeats).forEach(i -> byPath.put(found.logged(i).path(), new Additions()));
    Set<String> earlierManifests = new HashSet<>();
    List<Additions> added = new ArrayList<>();
    history
        .reader()
        .of(point.table())
        .events(
            1,
            point.sequence() + 1,
            record -> {
              record.files().added().stream()
                  .flatMap(file -> Stream.ofNullable(byPath.get(file.path())))
                  .forEach(added::add);
              return true;
            },
            event -> {
              SnapshotInfo snapshot = event.details().snapshot();
              if (snapshot != null && !snapshot.manifests().isEmpty() && !event.event().aborted()) {
                count(snapshot.manifests(), earlierManifests, added);
              }
              added.clear();
            });
    return byPath;
  }

  private static void count(List<String> manifests, Set<String> earlier, List<Additions> added) {
    Map<String, Long> listings =
        manifests.stream().collect(Collectors.groupingBy(path -> path, Collectors.counting()));
    long relisted =
        listings.entrySet().stream()
            .filter(listing -> listing.getValue() > 1 || earlier.contains(listing.getKey()))
            .count();
    earlier.addAll(manifests);
    for (Additions file : added) {
      if (relisted == 0) {
        file.inNewManifests++;
      } else if (relisted == listings.size()) {
        file.inRelistedManifests++;
      }
    }
  }

  private static final class Additions {
    private int inNewManifests;
    private int inRelistedManifests;

    boolean isReadOnce(String path, long copies) {
      if (inNewManifests + inRelistedManifests < copies
          || (inRelistedManifests > 0 && inNewManifests > 1)) {
        throw new ActionRequiredException(
            "The table lists %s %d times, and the log does not show whether queries read it that often. Pass --duplicates all if the file was added again, or --duplicates once if its manifest was listed again."
                .formatted(path, copies));
      }
      return inRelistedManifests > 0;
    }
  }
}
