package io.snapfeed.archive;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.snapfeed.archive.store.ObjectStore;
import io.snapfeed.codec.Json;
import io.snapfeed.codec.StoredFormat;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.replay.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** An archive's layout: its marker, table folders, checkpoints and notes. */
public final class Archive {
  private static final Logger LOG = LoggerFactory.getLogger(Archive.class);
  private static final String MARKER = "archive.json";
  private static final String PROGRESS = "progress.json";
  private static final String CLAIM = "feed.json";
  private static final int FORMAT_VERSION = 1;
  private static final int MAX_MARKER_BYTES = 64 << 10;

  /** The stored format of {@value #MARKER}. */
  @StoredFormat
  private record Marker(int formatVersion) {}

  /**
   * The stored format of {@value #CLAIM}: the first partition of the topic that began the archive.
   */
  @StoredFormat
  private record Claim(String partitionId) {}

  /** The stored format of {@value #PROGRESS}. */
  @StoredFormat
  private record ProgressNote(Map<String, StoredHead> tables, Map<String, Long> offsets) {
    ProgressNote {
      if (tables.containsValue(null) || offsets.containsValue(null)) {
        throw new IllegalArgumentException("an entry is null");
      }
    }
  }

  private final ObjectStore store;

  private Archive(ObjectStore store) {
    this.store = store;
  }

  /** Opens an archive that exists. */
  public static Archive open(ObjectStore store) {
    return find(store)
        .orElseThrow(
            () ->
                new ActionRequiredException(
                    String.format(
                        "There is no archive at %s: it has no %s. Give the location that"
                            + " `snapfeed archive` wrote to.",
                        store.locate(""), MARKER)));
  }

  /** Empty if no pass has written there yet. */
  public static Optional<Archive> find(ObjectStore store) {
    return store
        .read(MARKER, MAX_MARKER_BYTES)
        .map(
            marker -> {
              int version = Json.read(marker, Marker.class, store.locate(MARKER)).formatVersion();
              if (version != FORMAT_VERSION) {
                throw otherFormat("The archive at " + store.locate(""), version, FORMAT_VERSION);
              }
              return new Archive(store);
            });
  }

  /**
   * Opens an archive for writing, creating it if need be, and refuses a store that would overwrite
   * segments.
   */
  public static Archive create(ObjectStore store) {
    byte[] marker = Json.write(new Marker(FORMAT_VERSION));
    if (store.read(MARKER, MAX_MARKER_BYTES).isEmpty()) {
      store.create(MARKER, marker);
    }
    Archive archive = open(store);
    if (store.create(MARKER, marker)) {
      throw new ActionRequiredException(
          "Cannot archive to "
              + store.locate("")
              + ": the server ignores If-None-Match, so a segment could be overwritten. Use one"
              + " that supports conditional writes, or a local folder.");
    }
    return archive;
  }

  static ActionRequiredException otherFormat(String what, int found, int readable) {
    return new ActionRequiredException(
        "%s has format_version %s, and this release reads %s. Upgrade snapfeed."
            .formatted(what, found, readable));
  }

  public String location() {
    return store.locate("");
  }

  public ArchivedTable table(String table) {
    return new ArchivedTable(table, folder(table));
  }

  public CheckpointSeries checkpoints() {
    return new CheckpointSeries(store, "checkpoints");
  }

  /**
   * The archived tables, as their first segments name them. A folder whose name cannot be told is
   * reported.
   */
  List<String> tables(Consumer<Fault> unreadable) {
    List<String> tables = new ArrayList<>();
    for (String name : store.list(TableFolder.PARENT)) {
      TableFolder folder = new TableFolder(store, name);
      try {
        folder.list().segments().stream()
            .findFirst()
            .ifPresent(first -> tables.add(folder.read(first).table()));
      } catch (CorruptLogException e) {
        unreadable.accept(new Fault(null, null, requireNonNull(e.getMessage())));
      }
    }
    return tables;
  }

  /** The names of the archived tables, as cheaply as they can be had. */
  public Set<String> names() {
    Set<String> noted = progress().tables().keySet();
    return noted.isEmpty() ? Set.copyOf(tables(unreadable -> {})) : noted;
  }

  boolean hasRecords() {
    return store.list(TableFolder.PARENT).stream()
        .anyMatch(name -> !new TableFolder(store, name).list().segments().isEmpty());
  }

  /** Returns false if another topic was first. */
  boolean claim(String partitionId) {
    return store.create(CLAIM, Json.write(new Claim(partitionId))) || isClaimedBy(partitionId);
  }

  boolean isClaimedBy(String partitionId) {
    return store
        .read(CLAIM, MAX_MARKER_BYTES)
        .map(json -> Json.read(json, Claim.class, store.locate(CLAIM)))
        .filter(claim -> partitionId.equals(claim.partitionId()))
        .isPresent();
  }

  LossNotes losses() {
    return new LossNotes(store);
  }

  TableFolder folder(String table) {
    return new TableFolder(store, TableFolder.nameFor(table));
  }

  void storeSchema(String name, String text) {
    store.create("schemas/" + name + ".avsc", text.getBytes(UTF_8));
  }

  /** Where archiving last stopped. It only saves work: an older note, or none, does as well. */
  ArchiveProgress progress() {
    try {
      return store
          .read(PROGRESS, ArchiveProgress.MAX_BYTES)
          .map(json -> Json.read(json, ProgressNote.class, store.locate(PROGRESS)))
          .map(note -> new ArchiveProgress(StoredHead.toHeads(note.tables()), note.offsets()))
          .orElse(ArchiveProgress.NONE);
    } catch (CorruptLogException e) {
      LOG.warn("Cannot use the archive's progress file, so it is ignored. {}", e.getMessage());
      return ArchiveProgress.NONE;
    }
  }

  void save(ArchiveProgress progress) {
    store.replace(
        PROGRESS,
        Json.write(new ProgressNote(StoredHead.of(progress.tables()), progress.offsets())));
  }
}
