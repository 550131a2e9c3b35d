package io.snapfeed.feed.poll;

import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.FormerName;
import io.snapfeed.feed.Directory;
import io.snapfeed.history.Cursor;
import io.snapfeed.history.Departure;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.folder.VersionNumbers;
import io.snapfeed.iceberg.storage.Locations;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds out whether the log has told of a newly seen table before, under this name or another.
 *
 * <p>A table's history passes to a new name only through the drop of the old one, which another
 * instance may have to publish. So a name whose table the log still has elsewhere waits for that
 * drop, unless the catalog has the table there too: then it is a copy.
 */
final class PastFinder {
  private static final Logger LOG = LoggerFactory.getLogger(PastFinder.class);

  /** How long an old name that is paused or failing may hold up the new one. */
  static final Duration PATIENCE = Duration.ofMinutes(1);

  private static final long FIRST_RETRY_MS = 50;
  private static final long MAX_RETRY_MS = 2_000;

  private final Surroundings surroundings;
  private final Clock clock;
  private List<Directory.Entry> awaited = List.of();
  private long awaitedSinceMs;

  /**
   * What the log knows of the table.
   *
   * @param left where it left off; null if it starts afresh
   * @param isCopy whether the log has a table with its UUID under another name
   */
  record Past(@Nullable Left left, boolean isCopy) {}

  /** A name that the table has left. */
  record Left(String table, Departure departure) {
    FormerName asFormerName() {
      return new FormerName(table, departure.sequence());
    }
  }

  PastFinder(Surroundings surroundings, Clock clock) {
    this.surroundings = surroundings;
    this.clock = clock;
  }

  /**
   * Looks for the past of the table that has this version, and the cursor's name.
   *
   * @throws RenameUnderWayException if it is too early to tell
   */
  Past find(Cursor cursor, TableVersion latest) {
    String uuid = latest.uuid();
    List<Directory.Entry> others =
        uuid == null
            ? List.of()
            : surroundings.directory().namesOf(uuid).stream()
                .filter(entry -> !entry.table().equals(cursor.table()))
                .toList();
    List<Directory.Entry> holders =
        others.stream()
            .filter(entry -> entry.uuid() != null && latest.isSameTable(entry.uuid()))
            .toList();
    awaitDrops(
        cursor.table(), holders.stream().filter(entry -> mayHaveLeft(entry, latest)).toList());
    // A table that went back to its old name meanwhile would pass for a copy.
    if (!holders.isEmpty() && !surroundings.holds(cursor.table(), latest)) {
      throw new RenameUnderWayException(0);
    }
    List<Directory.Entry> all = new ArrayList<>(others);
    all.add(new Directory.Entry(cursor.table(), cursor.sequence(), null, cursor.names()));
    return new Past(choose(cursor.table(), all, latest).orElse(null), !others.isEmpty());
  }

  /** A name that the feed does not watch will never be dropped. */
  private boolean mayHaveLeft(Directory.Entry holder, TableVersion latest) {
    try {
      return surroundings.sourceOf().apply(holder.table()).isPresent()
          && !surroundings.holds(holder.table(), latest);
    } catch (SnapfeedException e) {
      LOG.debug("Cannot tell whether {} still has its table", holder.table(), e);
      return true;
    }
  }

  /** Patience starts anew whenever one of their logs moves. */
  private void awaitDrops(String table, List<Directory.Entry> leaving) {
    if (!leaving.equals(awaited)) {
      awaited = leaving;
      awaitedSinceMs = clock.millis();
    }
    long waitedMs = clock.millis() - awaitedSinceMs;
    if (!leaving.isEmpty() && waitedMs < PATIENCE.toMillis()) {
      leaving.forEach(entry -> surroundings.directory().reportRenamed(entry.table()));
      throw new RenameUnderWayException(Math.min(MAX_RETRY_MS, FIRST_RETRY_MS + waitedMs));
    }
    leaving.forEach(
        entry ->
            LOG.warn(
                "{}: it has the UUID of {}, which is paused or failing, so it starts as a table of"
                    + " its own",
                table,
                entry.table()));
  }

  /**
   * Copies share a UUID, so there may be several departures. The best is one that no other name has
   * gone on from, and from which the fewest versions lead to this one. Where the metadata log is
   * too short to tell, it is the one that leaves the fewest snapshots to announce.
   */
  private Optional<Left> choose(String table, List<Directory.Entry> entries, TableVersion latest) {
    Set<FormerName> continued = new HashSet<>();
    List<Left> candidates = new ArrayList<>();
    for (Directory.Entry entry : entries) {
      continued.add(entry.names().cameFrom());
      for (Departure departure : entry.names().departures()) {
        continued.add(departure.cameFrom());
        if (departure.position().isOf(latest.uuid())
            && (latest.uuid() != null || placeIn(latest, departure) >= 0)) {
          candidates.add(new Left(entry.table(), departure));
        }
      }
    }
    return candidates.stream()
        // A name's own log must never tell a commit twice, whoever else went on from it.
        .filter(left -> left.table().equals(table) || !continued.contains(left.asFormerName()))
        .max(
            Comparator.comparing((Left left) -> !continued.contains(left.asFormerName()))
                .thenComparing(left -> placeIn(latest, left.departure()))
                .thenComparing((one, other) -> compareAnnounced(latest, one, other))
                .thenComparing(left -> left.table().equals(table))
                .thenComparing(left -> left.departure().droppedAtMs()));
  }

  /** Where a state was not stored, as after a rebuild, the versions' numbers decide. */
  private int compareAnnounced(TableVersion latest, Left one, Left other) {
    String first = one.departure().position().metadataLocation();
    String second = other.departure().position().metadataLocation();
    return announcedOf(latest, one)
        .flatMap(count -> announcedOf(latest, other).map(count::compareTo))
        .orElseGet(
            () ->
                Boolean.compare(
                    VersionNumbers.isAfter(first, second), VersionNumbers.isAfter(second, first)));
  }

  /** How many of the version's snapshots the log had announced by the departure. */
  private Optional<Long> announcedOf(TableVersion latest, Left left) {
    return surroundings
        .directory()
        .stateBefore(left.table(), left.departure().sequence())
        .map(state -> state.known().countIn(latest));
  }

  /** How far along the version's metadata log the departure is; -1 if that does not show it. */
  private static int placeIn(TableVersion latest, Departure departure) {
    List<String> line =
        Stream.concat(
                latest.previousVersions().stream().map(TableVersion.Previous::location),
                Stream.of(latest.location()))
            .map(Locations::fileName)
            .toList();
    return line.lastIndexOf(Locations.fileName(departure.position().metadataLocation()));
  }
}
