package io.snapfeed.iceberg.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Totals;
import io.snapfeed.iceberg.storage.StorageWriter;
import io.snapfeed.iceberg.write.ManifestSeries.Written;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * Writes the manifests of a new table as its files are added, and makes its metadata. Until the
 * caller stores that, nothing reads as a table. For one thread.
 */
public final class NewTable {
  private final TableDefinition definition;
  private final int formatVersion;
  private final @Nullable NewSnapshot snapshot;
  private final StorageWriter storage;
  private final Supplier<String> newLocation;
  private final Map<Integer, Entries> entriesBySpec = new HashMap<>();
  private final Map<Kind, ManifestSeries<?>> manifests = new LinkedHashMap<>();
  private final Map<Content, Totals> totals = new EnumMap<>(Content.class);

  /** Readers give row ids to all files of a manifest or to none, so the two kinds stay apart. */
  private record Kind(int specId, boolean isData, boolean hasRowIds) {}

  /**
   * Refuses a definition that Iceberg's library does not accept. It writes nothing yet.
   *
   * @param snapshot null for a table that will have no files
   * @param newLocation gives an unused place for an Avro file each time
   */
  public NewTable(
      TableDefinition definition,
      @Nullable NewSnapshot snapshot,
      StorageWriter storage,
      Supplier<String> newLocation) {
    this.definition = definition;
    this.formatVersion = definition.description().tableFormatVersion();
    this.snapshot = snapshot;
    this.storage = storage;
    this.newLocation = newLocation;
    try {
      var unused = checked(withoutSnapshot(0));
      Schema widest = DefinitionJson.parse(definition.widestSchema());
      for (var spec : definition.description().partitionSpecs()) {
        entriesBySpec.put(
            spec.specId(),
            new Entries(
                PartitionSpecParser.fromJson(widest, DefinitionJson.of(spec)),
                definition.columnsWithoutBounds()));
      }
    } catch (RuntimeException e) {
      throw new ActionRequiredException(
          "Iceberg's library does not accept the table's schema or partitioning: %s. Upgrade snapfeed, or choose another point."
              .formatted(SnapfeedException.rootMessage(e)),
          e);
    }
  }

  /** Takes a file of one of the definition's specs, at the path where readers will find it. */
  public void add(ContentFile file) {
    boolean isData = file.content() == Content.DATA;
    manifests
        .computeIfAbsent(
            new Kind(file.specId(), isData, isData && file.firstRowId() != null), this::series)
        .add(file);
    totals.merge(file.content(), Totals.of(file), Totals::plus);
  }

  /** Writes the manifest list, and returns the contents of the metadata file. */
  public byte[] finish(long nowMs) {
    ObjectNode table = withoutSnapshot(nowMs);
    if (snapshot != null) {
      table.put("current-snapshot-id", snapshot.snapshotId());
      table.put("last-sequence-number", snapshot.sequenceNumber());
      table.putArray("snapshots").add(describe(snapshot).put("timestamp-ms", nowMs));
      table
          .putArray("snapshot-log")
          .addObject()
          .put("snapshot-id", snapshot.snapshotId())
          .put("timestamp-ms", nowMs);
    }
    return checked(table).getBytes(UTF_8);
  }

  private ManifestSeries<?> series(Kind kind) {
    Entries entries = requireNonNull(entriesBySpec.get(kind.specId));
    long id = requireNonNull(snapshot).snapshotId();
    return kind.isData
        ? new ManifestSeries<>(
            id,
            this::newFile,
            file -> ManifestFiles.write(formatVersion, entries.spec(), file, id),
            entries::data)
        : new ManifestSeries<>(
            id,
            this::newFile,
            file -> ManifestFiles.writeDeleteManifest(formatVersion, entries.spec(), file, id),
            entries::deletes);
  }

  private OutputFile newFile() {
    return storage.outputFile(newLocation.get());
  }

  private ObjectNode describe(NewSnapshot only) {
    List<Written> written =
        manifests.values().stream()
            .flatMap(series -> series.finish().stream())
            .sorted(Comparator.comparing(one -> one.manifest().content()))
            .toList();
    OutputFile file = newFile();
    String list =
        StorageWriter.writing(
            file.location(),
            () ->
                ManifestListWriter.write(
                    file, formatVersion, only.snapshotId(), only.sequenceNumber(), written));
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("snapshot-id", only.snapshotId())
            .put("sequence-number", only.sequenceNumber())
            .put("schema-id", definition.description().schema().schemaId())
            .put("manifest-list", list);
    if (formatVersion >= 3) {
      json.put("first-row-id", definition.nextRowId()).put("added-rows", 0);
    }
    return json.set("summary", summary());
  }

  private ObjectNode summary() {
    Totals all = totals.values().stream().reduce(Totals.ZERO, Totals::plus);
    ObjectNode summary =
        JsonNodeFactory.instance
            .objectNode()
            .put("operation", all.deleteFiles() == 0 ? "append" : "overwrite")
            .put("engine-name", "snapfeed")
            .put(SnapshotSummary.TOTAL_DATA_FILES_PROP, Long.toString(all.dataFiles()))
            .put(SnapshotSummary.TOTAL_DELETE_FILES_PROP, Long.toString(all.deleteFiles()))
            .put(SnapshotSummary.TOTAL_FILE_SIZE_PROP, Long.toString(all.bytes()));
    if (!all.hasUncountedFiles()) {
      summary
          .put(SnapshotSummary.TOTAL_RECORDS_PROP, Long.toString(all.records()))
          .put(SnapshotSummary.TOTAL_POS_DELETES_PROP, deleted(Content.POSITION_DELETES))
          .put(SnapshotSummary.TOTAL_EQ_DELETES_PROP, deleted(Content.EQUALITY_DELETES));
    }
    return summary;
  }

  private String deleted(Content content) {
    return Long.toString(totals.getOrDefault(content, Totals.ZERO).deleteRecords());
  }

  private ObjectNode withoutSnapshot(long nowMs) {
    TableDescription description = definition.description();
    ObjectNode table =
        JsonNodeFactory.instance
            .objectNode()
            .put("format-version", formatVersion)
            .put("table-uuid", definition.uuid())
            .put("location", description.location())
            .put("last-updated-ms", nowMs)
            .put("last-sequence-number", 0)
            .put("last-column-id", definition.lastColumnId())
            .put("last-partition-id", definition.lastPartitionId())
            .put("next-row-id", definition.nextRowId())
            .put("current-schema-id", description.schema().schemaId())
            .put("default-spec-id", description.defaultSpecId())
            .put("default-sort-order-id", description.sortOrder().orderId());
    Stream.of(definition.widestSchema(), description.schema())
        .distinct()
        .map(DefinitionJson::of)
        .forEach(table.putArray("schemas")::add);
    description.partitionSpecs().stream()
        .map(DefinitionJson::of)
        .forEach(table.putArray("partition-specs")::add);
    table.putArray("sort-orders").add(DefinitionJson.of(description.sortOrder()));
    description.properties().forEach(table.putObject("properties")::put);
    return table;
  }

  /** The library checks the metadata, and spells it as its format version requires. */
  private static String checked(ObjectNode table) {
    return TableMetadataParser.toJson(TableMetadataParser.fromJson(table.toString()));
  }
}
