package io.snapfeed.feed.poll;

import io.snapfeed.event.Reason;
import io.snapfeed.history.Hole;
import io.snapfeed.history.TableVersion;
import io.snapfeed.history.TableVersion.Previous;
import io.snapfeed.history.VersionPosition;
import io.snapfeed.iceberg.storage.Locations;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Walks a table's metadata log backwards, through older files' logs where the newest does not reach
 * far enough.
 */
final class MetadataLog {
  private final TableVersion latest;
  private final Function<String, Optional<TableVersion>> reader;
  private final int maxVersions;

  /**
   * The versions before the latest, oldest first. Some may be gone.
   *
   * @param hole what is missing before the first of them
   */
  record Earlier(List<Previous> versions, Hole hole) {}

  /** The reader returns empty for a version that is gone. */
  MetadataLog(
      TableVersion latest, Function<String, Optional<TableVersion>> reader, int maxVersions) {
    this.latest = latest;
    this.reader = reader;
    this.maxVersions = maxVersions == 0 ? Integer.MAX_VALUE : maxVersions;
  }

  /** The versions that the log has not finished. */
  Earlier since(VersionPosition position) {
    if (TableVersion.sameFile(position.metadataLocation(), latest.location())) {
      return new Earlier(List.of(), Hole.NONE);
    }
    Predicate<Previous> isPosition =
        entry -> TableVersion.sameFile(entry.location(), position.metadataLocation());
    List<Previous> log = back(isPosition);
    int found = lastIndexOf(log, isPosition);
    if (found >= 0) {
      return limited(log.subList(position.finished() ? found + 1 : found, log.size()), Hole.NONE);
    }
    // The log may have forked from the position, as when a catalog is restored; what is older than
    // that is not news.
    List<Previous> later =
        log.stream().dropWhile(entry -> entry.timestampMs() <= position.changedAtMs()).toList();
    // A catalog that keeps no log at all is judged by the parents of its snapshots.
    return limited(later, log.isEmpty() ? Hole.NONE : Hole.of(Reason.VERSIONS_GONE));
  }

  /** The versions from one that was current at this time on, or as many as can be found. */
  Earlier from(long epochMillis) {
    Predicate<Previous> isOldEnough = entry -> entry.timestampMs() <= epochMillis;
    List<Previous> log = back(isOldEnough);
    int start = Math.max(0, lastIndexOf(log, isOldEnough));
    return limited(log.subList(start, log.size()), Hole.NONE);
  }

  private static int lastIndexOf(List<Previous> log, Predicate<Previous> test) {
    return IntStream.range(0, log.size()).filter(i -> test.test(log.get(i))).max().orElse(-1);
  }

  private Earlier limited(List<Previous> versions, Hole hole) {
    return versions.size() < maxVersions
        ? new Earlier(versions, hole)
        : new Earlier(
            versions.subList(versions.size() - maxVersions + 1, versions.size()),
            Hole.of(Reason.VERSIONS_SKIPPED));
  }

  private List<Previous> back(Predicate<Previous> isFarEnough) {
    Deque<List<Previous>> stretches = new ArrayDeque<>();
    Set<String> seen = new HashSet<>(Set.of(Locations.fileName(latest.location())));
    for (List<Previous> log = latest.previousVersions(); !log.isEmpty(); ) {
      List<Previous> stretch =
          log.stream().filter(entry -> seen.add(Locations.fileName(entry.location()))).toList();
      stretches.addFirst(stretch);
      boolean done = stretch.stream().anyMatch(isFarEnough) || seen.size() > maxVersions;
      log = done ? List.of() : logOfOldestReadable(stretch);
    }
    return stretches.stream().flatMap(List::stream).toList();
  }

  private List<Previous> logOfOldestReadable(List<Previous> stretch) {
    for (Previous entry : stretch) {
      Optional<TableVersion> version = reader.apply(entry.location());
      if (version.isPresent()) {
        return version.get().previousVersions();
      }
    }
    return List.of();
  }
}
