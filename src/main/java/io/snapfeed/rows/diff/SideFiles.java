package io.snapfeed.rows.diff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.snapfeed.event.ColumnStatistics;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.SnapshotPointer;
import io.snapfeed.iceberg.manifest.Manifest;
import io.snapfeed.iceberg.manifest.ManifestScan;
import io.snapfeed.iceberg.manifest.ReadResources;
import io.snapfeed.memory.MemoryPool;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.jspecify.annotations.Nullable;

/** The live files of one side, from its manifests or else from the log. For one thread. */
final class SideFiles {
  private static final int FILE_PATH_ID = MetadataColumns.DELETE_FILE_PATH.fieldId();

  /** What a delete file takes on the heap, with its place in an index. */
  private static final int DELETE_FILE_BYTES = 900;

  private final Side side;
  private final TableSide table;
  private final RowDiffer differ;
  private final MemoryPool.Account memory;
  private final List<Manifest> dataManifests;
  private final List<ContentFile> inventory;
  private final List<ContentFile> deletes = new ArrayList<>();

  /** With an inventory, no manifest is read. */
  SideFiles(
      Side side,
      TableSide table,
      @Nullable List<ContentFile> inventory,
      RowDiffer differ,
      MemoryPool.Account memory) {
    this.side = side;
    this.table = table;
    this.differ = differ;
    this.memory = memory;
    this.inventory = requireNonNullElse(inventory, List.of());
    SnapshotPointer snapshot = table.snapshot();
    List<Manifest> manifests =
        inventory != null || snapshot == null
            ? List.of()
            : withoutRepeats(side.reading(() -> differ.manifests(table, snapshot)));
    this.dataManifests = manifests.stream().filter(manifest -> !manifest.holdsDeletes()).toList();
    MemoryPool.Claim claim = memory.claim(0);
    this.inventory.stream().filter(file -> file.content() != Content.DATA).forEach(deletes::add);
    for (Manifest manifest : manifests) {
      if (manifest.holdsDeletes()) {
        deletes.addAll(deletesIn(manifest));
        claim.growTo((long) deletes.size() * DELETE_FILE_BYTES);
      }
    }
  }

  List<Manifest> dataManifests() {
    return dataManifests;
  }

  /** Data files that the log lists; none if the manifests do. */
  Stream<ContentFile> listedDataFiles() {
    return inventory.stream().filter(file -> file.content() == Content.DATA);
  }

  List<ContentFile> deletes() {
    return deletes;
  }

  void read(List<Manifest> manifests, boolean withStatistics, Consumer<ContentFile> sink) {
    ReadResources resources = differ.manifestResources(withStatistics);
    var unused =
        side.reading(
            () ->
                new ManifestScan(table.files(), table.types(), resources, memory)
                    .read(manifests, sink));
  }

  /** Iceberg's scans read a manifest that is listed twice only once, by its first entry. */
  private static List<Manifest> withoutRepeats(List<Manifest> manifests) {
    Set<String> paths = new HashSet<>();
    return manifests.stream().filter(manifest -> paths.add(manifest.path())).toList();
  }

  /** The schema decides how partitions and bounds are spelled. */
  private record ManifestKey(String location, long sequenceNumber, int schemaId) {}

  private record DeleteFiles(List<ContentFile> files) implements DeleteCache.Weighed {
    @Override
    public long heapBytes() {
      return (long) files.size() * DELETE_FILE_BYTES;
    }
  }

  private List<ContentFile> deletesIn(Manifest manifest) {
    ManifestKey key =
        new ManifestKey(
            table.files().resolve(manifest.path()),
            manifest.sequenceNumber(),
            table.types().description().schema().schemaId());
    Supplier<DeleteFiles> load =
        () -> {
          List<ContentFile> files = new ArrayList<>();
          read(List.of(manifest), /* withStatistics= */ true, file -> files.add(essentials(file)));
          return new DeleteFiles(files);
        };
    return differ.cache().get(key, DeleteFiles.class, load).files();
  }

  /**
   * Keeps the bounds of the columns that it deletes by. A position delete whose bounds are one path
   * refers to that file, whatever its partition, as Iceberg's readers have it.
   */
  private static ContentFile essentials(ContentFile file) {
    List<ColumnStatistics> all = requireNonNullElse(file.statistics(), List.of());
    List<Integer> keys = requireNonNullElse(file.equalityIds(), List.of());
    String onlyPath =
        all.stream()
            .filter(column -> column.columnId() == FILE_PATH_ID && column.lowerBound() != null)
            .filter(column -> Objects.equals(column.lowerBound(), column.upperBound()))
            .map(column -> new String(HexFormat.of().parseHex(column.lowerBound()), UTF_8))
            .findFirst()
            .orElse(null);
    return withDetails(
        file,
        file.referencedDataFile() != null ? file.referencedDataFile() : onlyPath,
        all.stream().filter(column -> keys.contains(column.columnId())).toList());
  }

  static ContentFile withDetails(
      ContentFile file, @Nullable String dataFile, @Nullable List<ColumnStatistics> statistics) {
    return new ContentFile(
        file.path(),
        file.content(),
        file.format(),
        file.specId(),
        file.partition(),
        file.recordCount(),
        file.sizeBytes(),
        file.dataSequenceNumber(),
        file.fileSequenceNumber(),
        file.firstRowId(),
        file.equalityIds(),
        dataFile,
        file.contentOffset(),
        file.contentSizeBytes(),
        null,
        statistics);
  }
}
