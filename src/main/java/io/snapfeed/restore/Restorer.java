package io.snapfeed.restore;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableDescription;
import io.snapfeed.iceberg.catalog.library.NewCatalogEntry;
import io.snapfeed.iceberg.data.DecoderMemory;
import io.snapfeed.iceberg.data.UndecodableFileException;
import io.snapfeed.iceberg.storage.Locations;
import io.snapfeed.iceberg.write.NewSnapshot;
import io.snapfeed.iceberg.write.NewTable;
import io.snapfeed.iceberg.write.TableDefinition;
import io.snapfeed.replay.Point;
import io.snapfeed.replay.ReplayedTable;
import io.snapfeed.replay.TableHistory;
import java.nio.file.Files;
import java.time.Clock;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Restores a point in two steps: {@link #check} looks for its files and writes nothing, and {@link
 * #write} makes the table. For one thread.
 */
public final class Restorer implements AutoCloseable {
  private static final String ENCRYPTION_KEY = "encryption.key-id";

  private final RestoreOptions options;
  private final RestoreStorage storage;
  private final DecoderMemory memory;
  private final Clock clock;
  private final FileWorkers workers;

  /** Closing this closes the storage. */
  public Restorer(
      RestoreOptions options,
      RestoreStorage storage,
      DecoderMemory memory,
      Clock clock,
      RestoreProgress progress) {
    this.options = options;
    this.storage = storage;
    this.memory = memory;
    this.clock = clock;
    this.workers = new FileWorkers(options.threads(), progress);
  }

  /** Refuses a folder that is in use. It comes first, since the check may take long. */
  public Destination destination(String typed) {
    String folder = FolderRules.location("--to", typed);
    if (Locations.isLocal(folder) && Files.isRegularFile(Locations.localPath(folder))) {
      throw new UsageException("Cannot restore to " + folder + ": it is a file. Name a folder.");
    }
    return new Destination(folder, storage.elsewhere());
  }

  /** Replays the point and looks for each of its files. It refuses a folder inside any table's. */
  public CheckedPoint check(TableHistory history, Point point, Optional<Destination> destination) {
    ReplayedTable state = history.stateAt(point);
    TableDescription description = state.position().metadata();
    if (description == null) {
      throw new ActionRequiredException(
          "Cannot restore %s: the log no longer holds the table's schema at that point. Pass --archive for older history, or choose a point after the next baseline."
              .formatted(point));
    } else if (description.properties().containsKey(ENCRYPTION_KEY)) {
      throw new ActionRequiredException(
          "Cannot restore an encrypted table: the keys of its files are in its manifests, and never"
              + " in the log. Get its metadata back from a backup.");
    }
    destination.ifPresent(folder -> requireOutsideTables(description.location(), folder));
    FileFinder finder =
        new FileFinder(
            state.position().metadataLocation(),
            options.map(),
            storage,
            destination.filter(folder -> options.copyFiles() && folder.isResumed()).orElse(null));
    return new CheckedPoint(
        history, state, description, new FoundFiles(state.files(), finder, workers));
  }

  /** The first later point that has files, and all of them. */
  public LaterPoint nearestWhole(CheckedPoint point) {
    return new WholePointSearch(point.history(), point.position(), point.found().finder(), workers)
        .after(point.found());
  }

  /** Takes the destination that the point was checked with. */
  public RestoredTable write(
      CheckedPoint point, Destination destination, Optional<NewCatalogEntry> entry) {
    if (!point.missing().isEmpty() && !options.allowMissing()) {
      throw new IllegalStateException("The point is not whole.");
    }
    IntStream unread =
        new RepeatedFiles(point.found())
            .unread(point.state(), point.history(), options.duplicates());
    KeptFiles kept = new KeptFiles(point.found(), unread, point.description());
    FileSurvey files = new FileSurvey(kept);
    RestoredProperties properties = RestoredProperties.of(point, options, kept.lost());
    entry.ifPresent(NewCatalogEntry::requireFree);

    String metadata =
        destination
            .written(properties)
            .orElseGet(
                () -> writeTable(point, kept, files, properties, destination, entry.isPresent()));
    entry.ifPresent(name -> name.register(metadata));
    destination.release(metadata);
    return new RestoredTable(
        destination.location(),
        metadata,
        kept.totals(),
        kept.lost(),
        properties.isPartial(),
        files.withoutBounds(),
        !files.equalityIds().isEmpty(),
        properties.leftOut());
  }

  @Override
  public void close() {
    workers.close();
    storage.close();
  }

  private void requireOutsideTables(String source, Destination destination) {
    new FolderRules(storage.elsewhere())
        .requireOutsideTables(
            destination.location(),
            Stream.concat(Stream.of(source), options.map().placesOf(source).stream()).toList());
  }

  private String writeTable(
      CheckedPoint point,
      KeptFiles kept,
      FileSurvey files,
      RestoredProperties properties,
      Destination destination,
      boolean forCatalog) {
    try {
      TableDefinition definition =
          new Definer(point, kept, files)
              .define(destination.location(), properties.values(), workers);
      NewTable table =
          new NewTable(
              definition, snapshotOf(point, files), destination.writer(), destination::newManifest);
      destination.claim(point.position(), options.copyFiles());
      FilePlacer placer = new FilePlacer(kept, options.copyFiles(), destination, workers, memory);
      placer.place(definition.description(), table::add);
      String metadata = destination.publish(table.finish(clock.millis()), forCatalog);
      destination.removeLeftovers(point.state().files().stream().map(ContentFile::path));
      return metadata;
    } catch (UndecodableFileException e) {
      throw new ActionRequiredException(
          e.problem()
              + " Use --map-path to name an undamaged copy of the file. To restore without the"
              + " file, map it to a path that does not exist and pass --allow-missing.",
          e);
    }
  }

  /** Its id is new: the source's must go on naming the original in a log that has them both. */
  private static @Nullable NewSnapshot snapshotOf(CheckedPoint point, FileSurvey files) {
    if (point.position().snapshotId() == null) {
      return null;
    }
    SnapshotInfo logged = point.state().snapshot();
    return new NewSnapshot(
        ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE),
        Math.max(logged == null ? 0 : logged.sequenceNumber(), files.lastSequenceNumber()));
  }
}
