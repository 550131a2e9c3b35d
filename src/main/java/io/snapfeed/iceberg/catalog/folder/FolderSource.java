package io.snapfeed.iceberg.catalog.folder;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.catalog.Lookup;
import io.snapfeed.iceberg.catalog.Selection;
import io.snapfeed.iceberg.catalog.SourceContext;
import io.snapfeed.iceberg.catalog.TableSource;
import io.snapfeed.iceberg.metadata.MetadataReader;
import io.snapfeed.iceberg.storage.FolderEntry;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.storage.Storage;
import java.nio.file.Files;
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
 * metadata} folder holds metadata files, or which metadata files elsewhere name as their location.
 */
abstract class FolderSource implements TableSource {
  private static final Logger LOG = LoggerFactory.getLogger(FolderSource.class);
  private static final int MAX_DEPTH = 8;

  final String root;
  final Selection selection;
  private final Storage storage;
  private final MetadataReader reader;
  private final Set<String> knownTables = ConcurrentHashMap.newKeySet();
  private final ConcurrentMap<String, FolderTable> followed = new ConcurrentHashMap<>();

  /** By folder, for metadata files that are not in their table's {@code metadata} folder. */
  private final ConcurrentMap<String, Ownership> owners = new ConcurrentHashMap<>();

  private volatile List<String> omissions = List.of();

  /** Whose a folder is, for as long as the file that said so is its first. */
  private record Ownership(MetadataFile witness, Optional<String> table) {}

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

  Lookup lookupFolder(String tableFolder, @Nullable String token) {
    Lookup lookup = follow(tableFolder).lookup(token);
    if (lookup == Lookup.Nothing.NOT_FOUND) {
      knownTables.remove(tableFolder);
      requireMounted(tableFolder);
    }
    return lookup;
  }

  @Override
  public Lookup.Found lookupFormer(String metadataLocation) {
    return read(metadataLocation);
  }

  /** One version, whether or not there are later ones. Its location is the token. */
  Lookup.Found read(String location) {
    TableVersion version = reader.read(storage.open(location), location);
    WrittenPlace place = WrittenPlace.of(version);
    return new Lookup.Found(location, version, place.files(storage, place.isOriginalAt(root)));
  }

  private FolderTable follow(String tableFolder) {
    return followed.computeIfAbsent(tableFolder, table -> new FolderTable(table, storage, reader));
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
                + " is missing or empty, so the table may only be out of reach. Check that the"
                + " storage is mounted. If the table was dropped, put any file in that folder, and"
                + " the feed accepts the drop.");
      }
    }
  }

  private void walk(String folder, int depth, Set<String> tables, List<String> skipped) {
    if (knownTables.contains(folder)) {
      tables.add(folder);
      return;
    }
    List<FolderEntry> entries = storage.list(folder);
    List<String> children =
        entries.stream().filter(FolderEntry::isFolder).map(FolderEntry::name).toList();
    String metadata = folder + "/" + Locations.METADATA_FOLDER;
    List<MetadataFile> files =
        children.contains(Locations.METADATA_FOLDER)
            ? MetadataListing.filesAmong(metadata, storage.list(metadata))
            : List.of();
    if (!files.isEmpty()) {
      tables.add(folder);
      // With no data beside it and no first version, it may be another table's metadata path.
      if (children.size() == 1 && files.stream().noneMatch(MetadataFile::startsACount)) {
        giveToOwner(files, tables);
      }
      knownTables.add(folder);
      return;
    }
    giveToOwner(MetadataListing.filesAmong(folder, entries), tables);
    if (depth < MAX_DEPTH && !children.contains("_delta_log")) {
      for (String child : children) {
        try {
          if (MetadataSearch.mayHoldMetadata(child)) {
            walk(folder + "/" + child, depth + 1, tables, skipped);
          }
        } catch (ActionRequiredException e) {
          skipped.add("Tables under " + folder + "/" + child + " may be missed. " + e.getMessage());
        }
      }
    }
  }

  /** Tells a table that one folder's files are its own, as by {@code write.metadata.path}. */
  private void giveToOwner(List<MetadataFile> files, Set<String> tables) {
    MetadataFile first = MetadataSearch.first(files).orElse(null);
    if (first == null) {
      return;
    }
    Ownership ownership = owners.get(first.folder());
    if (ownership == null || !ownership.witness().equals(first)) {
      ownership = new Ownership(first, ownerOf(first));
      owners.put(first.folder(), ownership);
    }
    ownership.table().ifPresent(table -> follow(table).include(first.folder()));
    ownership.table().ifPresent(tables::add);
  }

  /** A root that is the metadata path of a table outside it stands for that table. */
  private Optional<String> ownerOf(MetadataFile file) {
    Optional<WrittenPlace> place =
        new VersionReader(storage, reader).tryRead(file.location()).map(WrittenPlace::of);
    return place
        .flatMap(WrittenPlace::owner)
        .filter(owner -> (owner + "/").startsWith(root + "/"))
        .or(
            () ->
                place
                    .filter(WrittenPlace::isInItsFolder)
                    .map(WrittenPlace::folder)
                    .filter(root::equals));
  }
}
