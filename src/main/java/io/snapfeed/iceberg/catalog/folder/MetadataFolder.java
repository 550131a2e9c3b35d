package io.snapfeed.iceberg.catalog.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.iceberg.storage.FileGoneException;
import io.snapfeed.iceberg.storage.FolderEntry;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Decides which file in a table's {@code metadata} folder is current, when no catalog says. That is
 * the highest number. {@code version-hint.text} is written after the commit and may be stale or
 * ahead, so it only breaks a tie.
 */
public record MetadataFolder(String folder, Storage storage, MetadataReader reader) {
  private static final int WINDOW = 64;
  private static final int MAX_HINT = 1024;

  /** From a listing of the whole folder. Empty if it holds no committed metadata file. */
  public Optional<MetadataFile> current() {
    List<FolderEntry> entries = storage.list(folder);
    List<MetadataFile> files = MetadataFile.among(entries);
    if (files.isEmpty()) {
      return Optional.empty();
    }
    NavigableMap<Long, List<MetadataFile>> byNumber =
        files.stream()
            .collect(Collectors.groupingBy(MetadataFile::rank, TreeMap::new, Collectors.toList()));
    List<MetadataFile> highest = byNumber.lastEntry().getValue();
    Optional<List<MetadataFile>> twins =
        byNumber.tailMap(0L, true).values().stream().filter(same -> same.size() > 1).findFirst();
    if (highest.size() == 1 && twins.isEmpty()) {
      return highest.get(0).mayBeTemporary() ? hinted(entries, files) : Optional.of(highest.get(0));
    }
    Optional<MetadataFile> hinted = hinted(entries, files);
    if (hinted.isPresent() && highest.contains(hinted.get())) {
      return hinted;
    }
    twins.ifPresent(this::requireOneTable);
    if (highest.size() > 1) {
      throw ambiguous(highest, "have the same version number, as after a failed commit");
    }
    return Optional.of(highest.get(0));
  }

  /**
   * From one short listing that starts at the last known version. Empty if that cannot settle it:
   * the known file is gone or rewritten, or there is a tie, or there may be more versions than fit.
   */
  Optional<MetadataFile> currentAfter(MetadataFile known) {
    if (!known.successorSortsAfter()) {
      return Optional.empty();
    }
    List<FolderEntry> entries = storage.list(folder, known.digits(), WINDOW);
    List<MetadataFile> later =
        MetadataFile.among(entries).stream().filter(file -> file.rank() >= known.rank()).toList();
    Optional<MetadataFile> highest =
        later.stream().max(Comparator.comparingLong(MetadataFile::rank));
    boolean settled =
        later.contains(known)
            && later.stream().map(MetadataFile::rank).distinct().count() == later.size()
            && highest.orElseThrow().successorSortsAfter()
            && (entries.size() < WINDOW
                || highest.orElseThrow().successorSortsBefore(entries.get(WINDOW - 1).name()));
    return settled ? highest : Optional.empty();
  }

  public String locationOf(MetadataFile file) {
    return folder + "/" + file.name();
  }

  private Optional<MetadataFile> hinted(List<FolderEntry> entries, List<MetadataFile> files) {
    for (FolderEntry entry : entries) {
      if (entry.name().matches("version-hint\\.te?xt")) {
        try (InputStream in = storage.open(folder + "/" + entry.name())) {
          String hint = Locations.fileName(new String(in.readNBytes(MAX_HINT), UTF_8).strip());
          return files.stream().filter(file -> file.isNamedBy(hint)).findFirst();
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return Optional.empty();
  }

  /**
   * A table that was dropped without a purge leaves its files, and they may have higher numbers
   * than its successor's.
   */
  private void requireOneTable(List<MetadataFile> twins) {
    Set<Optional<String>> uuids = new HashSet<>();
    for (MetadataFile file : twins.subList(0, Math.min(twins.size(), 8))) {
      try {
        uuids.add(
            Optional.ofNullable(
                reader.read(storage.open(locationOf(file)), locationOf(file)).uuid()));
      } catch (FileGoneException | CorruptFileException e) {
        // What is left of a failed commit.
      }
    }
    if (uuids.size() > 1) {
      throw ambiguous(twins, "belong to different tables, as after a drop without a purge");
    }
  }

  private ActionRequiredException ambiguous(List<MetadataFile> files, String why) {
    return new ActionRequiredException(
        ("Cannot tell which metadata file in %s is current: %s and %s %s. Use the table's catalog,"
                + " name the metadata file itself, or remove the leftovers.")
            .formatted(folder, files.get(0).name(), files.get(1).name(), why));
  }
}
