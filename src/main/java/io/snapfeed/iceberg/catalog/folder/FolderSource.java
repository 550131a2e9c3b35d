package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.TableName;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.FolderEntry;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import io.snapfeed.iceberg.storage.TableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tables under one folder, found and read without a catalog. A table is a folder whose {@code
 * metadata} folder holds metadata files.
 */
abstract class FolderSource implements TableSource {
  private static final Logger LOG = LoggerFactory.getLogger(FolderSource.class);
  private static final int MAX_DEPTH = 8;

  /**
   * On S3, how long a short listing is trusted before a whole one looks for a table that was
   * created again.
   */
  private static final Duration FULL_LISTING_INTERVAL = Duration.ofMinutes(5);

  /** A folder's time is trusted only once it is older than any file system's resolution. */
  private static final Duration MIN_FOLDER_AGE = Duration.ofSeconds(3);

  final String root;
  final Selection selection;
  private final Storage storage;
  private final MetadataReader reader;
  private final Set<String> knownTables = ConcurrentHashMap.newKeySet();
  private final ConcurrentMap<String, Seen> seen = new ConcurrentHashMap<>();
  private volatile List<String> omissions = List.of();

  private record Seen(MetadataFile file, Optional<FileTime> folderTime, long listedWholeAtNanos) {}

  FolderSource(String root, Storage storage, SourceContext context) {
    this.root = root;
    this.storage = storage;
    this.selection = context.selection();
    this.reader = context.metadata();
  }

  /** The folders of the tables. It does not look inside a table, so data files are never listed. */
  Set<String> tableFolders() {
    if (Locations.isLocal(root) && !Files.isDirectory(Locations.localPath(root))) {
      throw new ActionRequiredException(
          Files.exists(Locations.localPath(root))
              ? root
                  + " is not a folder. Name a table's folder or a warehouse; a settings file goes"
                  + " after --config."
              : "The folder " + root + " does not exist. Name a table's folder or a warehouse.");
    }
    Set<String> tables = new HashSet<>();
    List<String> skipped = new ArrayList<>();
    walk(root, 0, tables, skipped);
    if (skipped.size() > omissions.size()) {
      LOG.warn("{} ({} in all)", skipped.get(skipped.size() - 1), skipped.size());
    }
    omissions = List.copyOf(skipped);
    return tables;
  }

  @Override
  public List<String> omissions() {
    return omissions;
  }

  @Override
  public void close() {
    storage.close();
  }

  /** A token is the current file's name and stamp, since a re-created table reuses names. */
  Lookup lookupFolder(String tableFolder, @Nullable String token) {
    MetadataFolder folder =
        new MetadataFolder(tableFolder + "/" + Locations.METADATA_FOLDER, storage, reader);
    Optional<MetadataFile> current = current(tableFolder, folder);
    if (current.isEmpty()) {
      knownTables.remove(tableFolder);
      requireMounted(tableFolder);
      return Lookup.Nothing.NOT_FOUND;
    }
    String newToken = current.get().name() + "\n" + current.get().stamp();
    try {
      return newToken.equals(token)
          ? Lookup.Nothing.UNCHANGED
          : read(folder.locationOf(current.get()), newToken);
    } catch (SnapfeedException e) {
      // The file may have been half written, which does not change the folder's time when it is
      // finished.
      seen.remove(tableFolder);
      throw e;
    }
  }

  Lookup.Found read(String location, String token) {
    TableVersion version = reader.read(storage.open(location), location);
    String written = version.description().location();
    boolean isWhereWritten =
        TableName.isLocation(written)
            && Locations.normalize(written).equals(Locations.tableFolder(location));
    return new Lookup.Found(
        token,
        version,
        isWhereWritten
            ? TableFiles.asWritten(storage, location)
            : TableFiles.beside(storage, location));
  }

  private Optional<MetadataFile> current(String tableFolder, MetadataFolder folder) {
    Seen last = seen.get(tableFolder);
    Optional<FileTime> folderTime = settledTime(tableFolder);
    if (last != null && folderTime.isPresent() && folderTime.equals(last.folderTime())) {
      return Optional.of(last.file());
    }
    if (last != null
        && !Locations.isLocal(root)
        && System.nanoTime() - last.listedWholeAtNanos() < FULL_LISTING_INTERVAL.toNanos()) {
      Optional<MetadataFile> quick = folder.currentAfter(last.file());
      if (quick.isPresent()) {
        seen.put(tableFolder, new Seen(quick.get(), folderTime, last.listedWholeAtNanos()));
        return quick;
      }
    }
    seen.remove(tableFolder);
    Optional<MetadataFile> current = folder.current();
    current.ifPresent(file -> seen.put(tableFolder, new Seen(file, folderTime, System.nanoTime())));
    return current;
  }

  private Optional<FileTime> settledTime(String tableFolder) {
    try {
      return !Locations.isLocal(root)
          ? Optional.empty()
          : Optional.of(
                  Files.getLastModifiedTime(
                      Locations.localPath(tableFolder).resolve(Locations.METADATA_FOLDER)))
              .filter(time -> time.toInstant().isBefore(Instant.now().minus(MIN_FOLDER_AGE)));
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  /** An unmounted volume looks like a missing or empty warehouse, and must not drop its tables. */
  private void requireMounted(String tableFolder) {
    if (Locations.isLocal(root) && !Files.isDirectory(Locations.localPath(tableFolder))) {
      String witness = tableFolder.equals(root) ? Locations.parent(root) + "/" : root;
      boolean mounted =
          tableFolder.equals(root)
              ? Files.isDirectory(Locations.localPath(witness))
              : !storage.list(witness, "", 1).isEmpty();
      if (!mounted) {
        throw new RetryLaterException(
            "The folder "
                + witness
                + " is missing or empty, so the table may only be out of reach."
                + " If it was dropped, put any file in that folder.");
      }
    }
  }

  private void walk(String folder, int depth, Set<String> tables, List<String> skipped) {
    if (knownTables.contains(folder)) {
      tables.add(folder);
      return;
    }
    List<String> children =
        storage.list(folder).stream().filter(FolderEntry::isFolder).map(FolderEntry::name).toList();
    if (children.contains(Locations.METADATA_FOLDER)
        && !MetadataFile.among(storage.list(folder + "/" + Locations.METADATA_FOLDER)).isEmpty()) {
      knownTables.add(folder);
      tables.add(folder);
    } else if (depth < MAX_DEPTH && !children.contains("_delta_log")) {
      for (String child : children) {
        try {
          // Hidden folders and Hive partitions hold no tables, and there may be very many.
          if (!child.startsWith(".") && !child.contains("=") && !child.equals("lost+found")) {
            walk(folder + "/" + child, depth + 1, tables, skipped);
          }
        } catch (ActionRequiredException e) {
          skipped.add("Tables under " + folder + "/" + child + " may be missed. " + e.getMessage());
        }
      }
    }
  }
}
