package io.snapfeed.restore;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.codec.Json;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Column;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.TableSchema;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.write.TableDefinition;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out the new table's definition from the log and, where that is silent, the footers. */
final class Definer {
  /** Partition fields are numbered from 1000. */
  private static final int NO_PARTITION_ID = 999;

  private final TableDescription source;
  private final TableSchema schema;
  private final @Nullable RestoreHints hints;
  private final @Nullable SnapshotInfo snapshot;
  private final Set<Integer> retypedColumns;
  private final KeptFiles kept;
  private final FileSurvey files;

  /** Every column that the log names at this point, whether the schema has it or not. */
  private final Map<Integer, Column> known = new HashMap<>();

  private int lastColumnId;

  Definer(CheckedPoint point, KeptFiles kept, FileSurvey files) {
    this.source = point.description();
    this.schema = requireNonNullElse(point.position().schema(), source.schema());
    this.hints = point.state().hints();
    this.snapshot = point.state().snapshot();
    this.retypedColumns = point.state().retypedColumns();
    this.kept = kept;
    this.files = files;
    Stream.of(
            schema.columns(),
            source.schema().columns(),
            hints == null ? List.<Column>of() : hints.droppedColumns())
        .forEach(this::learn);
    raiseLastColumnId(hints == null ? 0 : hints.lastColumnId());
  }

  TableDefinition define(String location, Map<String, String> properties, FileWorkers workers) {
    Partitioning partitioning = Partitioning.of(source, schema, files.specIds());
    Set<Integer> needed = new TreeSet<>(files.equalityIds());
    partitioning.fields().forEach(field -> needed.addAll(field.sourceIds()));
    Set<Integer> unknown = new HashSet<>(needed);
    unknown.removeAll(known.keySet());

    String mapping = DataReader.nameMapping(source);
    boolean isMappingLost = !mapping.isEmpty() && !properties.containsKey(DataReader.NAME_MAPPING);
    if (hints == null || !unknown.isEmpty() || isMappingLost) {
      learnFrom(new FooterSurvey(kept, unknown, workers), isMappingLost);
    }
    idsIn(mapping).forEach(this::raiseLastColumnId);
    for (PartitionSpec.Field field : partitioning.fields().toList()) {
      learn(
          field.sourceIds().stream()
              .map(id -> WidestSchema.standIn(id, field.transform()))
              .toList());
    }
    for (int id : files.equalityIds()) {
      if (!known.containsKey(id)) {
        throw new ActionRequiredException(
            "An equality delete file compares column %d, which neither the log nor any file describes. Choose a point without that file."
                .formatted(id));
      }
    }

    TableSchema widest = WidestSchema.of(schema, needed, known);
    return new TableDefinition(
        UUID.randomUUID().toString(),
        new TableDescription(
            source.tableFormatVersion(),
            location,
            schema,
            partitioning.defaultSpecId(),
            partitioning.namedFor(widest).specs(),
            partitioning.sortOrder(),
            properties,
            List.of()),
        widest,
        lastColumnId,
        lastPartitionId(),
        nextRowId(),
        retypedColumns);
  }

  private void learnFrom(FooterSurvey footers, boolean isMappingLost) {
    if (isMappingLost && footers.fileWithoutIds().isPresent()) {
      throw new ActionRequiredException(
          "%s has no field ids, and the table's name mapping is redacted in the log, so its columns would be read wrongly. Keep %s out of redact.keys, run `snapfeed baseline`, and restore a point after that."
              .formatted(footers.fileWithoutIds().get(), DataReader.NAME_MAPPING));
    }
    learn(footers.columns());
    raiseLastColumnId(footers.highestFieldId());
  }

  /** What was learnt first stays. */
  private void learn(Collection<Column> columns) {
    for (Column column : columns) {
      known.putIfAbsent(column.id(), column);
      raiseLastColumnId(column.id());
    }
  }

  private void raiseLastColumnId(int id) {
    lastColumnId = Math.max(lastColumnId, id);
  }

  private int lastPartitionId() {
    return source.partitionSpecs().stream()
        .flatMap(spec -> spec.fields().stream())
        .map(PartitionSpec.Field::fieldId)
        .reduce(
            requireNonNullElse(hints == null ? null : hints.lastPartitionId(), NO_PARTITION_ID),
            Math::max);
  }

  private long nextRowId() {
    long hinted = requireNonNullElse(hints == null ? null : hints.nextRowId(), 0L);
    long afterSnapshot =
        snapshot == null
            ? 0
            : requireNonNullElse(snapshot.firstRowId(), 0L)
                + requireNonNullElse(snapshot.addedRows(), 0L);
    return Math.max(files.nextRowId(), Math.max(hinted, afterSnapshot));
  }

  /** A mapping keeps the ids of dropped columns. One that is no JSON gives none to any reader. */
  private static List<Integer> idsIn(String nameMapping) {
    try {
      return Json.MAPPER.readTree(nameMapping).findValues("field-id").stream()
          .map(JsonNode::asInt)
          .toList();
    } catch (JsonProcessingException e) {
      return List.of();
    }
  }
}
