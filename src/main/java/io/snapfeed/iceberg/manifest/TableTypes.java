package io.snapfeed.iceberg.manifest;

import io.snapfeed.event.Column;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import io.snapfeed.history.TableVersion;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.stream.Stream;

/**
 * What a table's metadata says about its manifest lists and the values in its manifests. Safe for
 * use by many threads.
 */
public final class TableTypes {
  private final TableDescription description;
  private final Collection<TableSchema> schemas;
  private final Map<Long, SnapshotInfo> snapshots;
  private final ConcurrentMap<Integer, String> types = new ConcurrentHashMap<>();

  public TableTypes(TableVersion version) {
    this(version.description(), version.schemas().values(), version.snapshots());
  }

  /** For a table of which only the description is known. */
  public TableTypes(TableDescription description) {
    this(description, List.of(), Map.of());
  }

  public TableTypes(
      TableDescription description,
      Collection<TableSchema> schemas,
      Map<Long, SnapshotInfo> snapshots) {
    this.description = description;
    this.schemas = schemas;
    this.snapshots = snapshots;
  }

  public TableDescription description() {
    return description;
  }

  /** The current schema, and then the others. */
  public Stream<TableSchema> schemas() {
    return Stream.concat(Stream.of(description.schema()), schemas.stream());
  }

  public Optional<SnapshotInfo> snapshot(long snapshotId) {
    return Optional.ofNullable(snapshots.get(snapshotId));
  }

  int columnCount() {
    return description.schema().columns().size();
  }

  public Optional<PartitionSpec> spec(int specId) {
    return description.partitionSpecs().stream()
        .filter(spec -> spec.specId() == specId)
        .findFirst();
  }

  /** From the current schema, or an older one if the column was dropped. Empty if none has it. */
  String typeOf(int columnId) {
    return types.computeIfAbsent(
        columnId,
        id ->
            schemas()
                .flatMap(schema -> schema.columns().stream())
                .filter(column -> column.id() == id)
                .findFirst()
                .map(Column::type)
                .orElse(""));
  }
}
