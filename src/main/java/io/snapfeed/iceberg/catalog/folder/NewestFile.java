package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.iceberg.catalog.folder.MetadataFile.Series;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.FileGoneException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which file of a listing is current, when no catalog says: the one of the {@link
 * Contenders} that is newer than each of the others.
 */
final class NewestFile {
  /** A busy table may have thousands of failed commits. Those written last are looked at. */
  private static final int MAX_READS = 32;

  private final MetadataListing listing;
  private final VersionReader reader;
  private final Set<MetadataFile> knownOlder;
  private final Set<MetadataFile> contenders = new HashSet<>();
  private final List<VersionLineage> read = new ArrayList<>();
  private final Map<MetadataFile, SnapfeedException> unreadable = new LinkedHashMap<>();
  private final Set<String> logged = new HashSet<>();
  private @Nullable List<MetadataFile> hinted;

  /**
   * The current file.
   *
   * @param superseded the files that look as if they might be newer, and are not
   */
  record Choice(MetadataFile file, Set<MetadataFile> superseded) {}

  private NewestFile(MetadataListing listing, VersionReader reader, Set<MetadataFile> knownOlder) {
    this.listing = listing;
    this.reader = reader;
    this.knownOlder = knownOlder;
  }

  /**
   * Empty if no file is committed. It fails rather than guess.
   *
   * @param earlier the choice from an earlier listing, which spares reading the same files again
   */
  static Optional<Choice> in(
      MetadataListing listing, VersionReader reader, @Nullable Choice earlier) {
    return earlier != null && listing.files().contains(earlier.file())
        ? new NewestFile(listing, reader, earlier.superseded()).choose(List.of(earlier.file()))
        : new NewestFile(listing, reader, Set.of()).choose(List.of());
  }

  private Optional<Choice> choose(List<MetadataFile> incumbent) {
    List<MetadataFile> files =
        listing.files().stream().filter(file -> !file.mayBeTemporary() || isHinted(file)).toList();
    if (files.isEmpty()) {
      return Optional.empty();
    }
    // These are read even if a log names them, since the name may have been used again.
    Contenders.leaders(files).forEach(this::consider);
    // A count that has restarted may go on among the higher numbers of the old one.
    files.stream()
        .filter(file -> incumbent.stream().anyMatch(file::outnumbers) && !knownOlder.contains(file))
        .max(MetadataFile.BY_NUMBER)
        .ifPresent(this::consider);
    Stream.concat(incumbent.stream(), Contenders.endsOfCounts(files, logged).stream())
        .forEach(this::considerUnlessLogged);
    if (read.isEmpty()) {
      throw unreadable.values().iterator().next();
    }
    VersionLineage newest = newest(new VersionOrder(files, this::isHinted, reader));
    unreadable.forEach(
        (file, failure) -> {
          if (mayBeNewer(file, newest)) {
            throw failure;
          }
        });
    MetadataFile current = newest.file;
    files.stream().filter(file -> file.outnumbers(current)).forEach(contenders::add);
    // A tie stays open, since the hint that broke it may change.
    contenders.removeIf(file -> file.tiesWith(current) && !logged.contains(file.name()));
    contenders.remove(current);
    return Optional.of(new Choice(current, Set.copyOf(contenders)));
  }

  private void considerUnlessLogged(MetadataFile file) {
    if (logged.contains(file.name()) || read.size() + unreadable.size() >= MAX_READS) {
      contenders.add(file);
    } else {
      consider(file);
    }
  }

  private void consider(MetadataFile file) {
    if (contenders.add(file) && !knownOlder.contains(file)) {
      try {
        VersionLineage lineage = new VersionLineage(file, reader.read(file.location()));
        read.add(lineage);
        logged.addAll(lineage.ancestorNames());
      } catch (FileGoneException | CorruptFileException e) {
        unreadable.put(file, e);
      }
    }
  }

  private VersionLineage newest(VersionOrder order) {
    VersionLineage newest =
        read.stream()
            .reduce((best, next) -> order.compare(next, best) > 0 ? next : best)
            .orElseThrow();
    for (VersionLineage other : read) {
      if (!other.file.equals(newest.file) && order.compare(newest, other) <= 0) {
        throw new ActionRequiredException(
            ("Cannot tell which metadata file is current: %s and %s %s. Use the table's catalog,"
                    + " name the metadata file itself, or remove the leftover metadata files.")
                .formatted(
                    newest.file.location(),
                    other.file.location(),
                    VersionOrder.doubt(newest, other)));
      }
    }
    return newest;
  }

  /** Whether a file that cannot be read must hold the table up, and is not just a leftover. */
  private boolean mayBeNewer(MetadataFile file, VersionLineage newest) {
    MetadataFile current = newest.file;
    boolean countsBefore =
        file.prefix().equals(current.prefix()) && file.number().compareTo(current.number()) < 0;
    if (countsBefore || newest.ancestorNames().contains(file.name())) {
      return false;
    } else if (file.tiesWith(current)) {
      return !isHinted(current);
    }
    return file.outnumbers(current)
        || (file.series() != Series.UNNUMBERED && file.writtenAtMs() >= current.writtenAtMs());
  }

  private boolean isHinted(MetadataFile file) {
    if (hinted == null) {
      hinted = listing.readHint().stream().toList();
    }
    return hinted.contains(file);
  }
}
