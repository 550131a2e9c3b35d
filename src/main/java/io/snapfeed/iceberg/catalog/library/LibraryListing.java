package io.snapfeed.iceberg.catalog.library;

import static java.util.Objects.requireNonNullElse;

import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.Content;
import io.snapfeed.event.FileId;
import io.snapfeed.event.ListedFile;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** One version of a table, as the library sees it. */
public final class LibraryListing {
  private final String name;
  private final Table table;
  private final TableMetadata metadata;

  public LibraryListing(String name, Table table) {
    this.name = name;
    this.table = table;
    this.metadata = ((HasTableOperations) table).operations().current();
  }

  /** Whether this is the table with that UUID. The library makes one up where there is none. */
  public boolean is(@Nullable String uuid) {
    return uuid == null || uuid.equalsIgnoreCase(metadata.uuid());
  }

  public boolean has(long snapshotId) {
    return metadata.snapshot(snapshotId) != null;
  }

  /** When main left a snapshot, or its empty start for null; empty if it stands there now. */
  public Optional<Instant> leftAt(@Nullable Long snapshotId) {
    Snapshot current = metadata.currentSnapshot();
    if (Objects.equals(snapshotId, current == null ? null : current.snapshotId())) {
      return Optional.empty();
    }
    long leftAtMs = metadata.lastUpdatedMillis();
    List<HistoryEntry> moves = metadata.snapshotLog();
    for (int i = moves.size() - 1;
        i >= 0 && !Objects.equals(snapshotId, moves.get(i).snapshotId());
        i--) {
      leftAtMs = moves.get(i).timestampMillis();
    }
    return Optional.of(Instant.ofEpochMilli(leftAtMs));
  }

  /** Hands over every live file of a snapshot that the table has. */
  public void list(long snapshotId, Consumer<ListedFile> listener) {
    try {
      for (ManifestFile manifest : metadata.snapshot(snapshotId).allManifests(table.io())) {
        try (var files =
            manifest.content() == ManifestContent.DATA
                ? ManifestFiles.read(manifest, table.io(), metadata.specsById())
                : ManifestFiles.readDeleteManifest(manifest, table.io(), metadata.specsById())) {
          files.forEach(file -> listener.accept(listed(file)));
        }
      }
    } catch (IOException | RuntimeException e) {
      String why = SnapfeedException.rootMessage(e);
      throw new RetryLaterException(
          "Cannot list snapshot " + snapshotId + " of " + name + ": " + why, e);
    }
  }

  private static ListedFile listed(org.apache.iceberg.ContentFile<?> file) {
    return new ListedFile(
        new FileId(
            file.location(), file instanceof DeleteFile deletes ? deletes.contentOffset() : null),
        Content.valueOf(file.content().name()),
        file.recordCount(),
        file.fileSizeInBytes(),
        requireNonNullElse(file.dataSequenceNumber(), 0L));
  }
}
