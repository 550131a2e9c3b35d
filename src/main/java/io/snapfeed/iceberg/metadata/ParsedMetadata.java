package io.snapfeed.iceberg.metadata;

import static io.snapfeed.iceberg.metadata.MetadataFields.optionalNumber;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefType;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.Retention;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableSchema;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.storage.CorruptFileException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Metadata that is parsed but not yet checked, since errors need its location. */
public final class ParsedMetadata {
  private static final int LATEST_FORMAT = 3;
  private static final long NO_SNAPSHOT = -1;

  private final ObjectNode rest = JsonNodeFactory.instance.objectNode();
  private Map<Long, SnapshotInfo> snapshots = Map.of();
  private List<TableVersion.Move> snapshotLog = List.of();
  private List<TableVersion.Previous> metadataLog = List.of();
  private final Redaction redaction;

  /** Reads the object at whose start the parser stands. */
  ParsedMetadata(
      JsonParser json, Map<Long, SnapshotInfo> inMemory, Redaction redaction, HeapAllowance heap)
      throws IOException {
    this.redaction = redaction;
    SnapshotParser history = new SnapshotParser(json, redaction, heap);
    FieldNames names = new FieldNames(json);
    for (String name = names.first(); name != null; name = names.next()) {
      switch (name) {
        case "snapshots" -> snapshots = history.snapshots(inMemory);
        case "snapshot-log" -> snapshotLog = history.snapshotLog();
        case "metadata-log" -> metadataLog = history.metadataLog();
        case "schemas",
            "partition-spec",
            "partition-specs",
            "sort-orders",
            "statistics",
            "partition-statistics" ->
            rest.set(name, container(json, JsonToken.START_ARRAY, heap));
        case "schema", "properties", "refs" ->
            rest.set(name, container(json, JsonToken.START_OBJECT, heap));
        case "format-version",
            "table-uuid",
            "location",
            "last-updated-ms",
            "last-column-id",
            "last-partition-id",
            "next-row-id",
            "current-schema-id",
            "default-spec-id",
            "default-sort-order-id",
            "current-snapshot-id" ->
            rest.set(name, heap.readTree(json));
        default -> json.skipChildren();
      }
    }
  }

  public TableVersion at(String location) {
    try {
      int format = MetadataFields.integer(rest, "format-version");
      if (format < 1 || format > LATEST_FORMAT) {
        throw new ActionRequiredException(
            ("Cannot read %s: it has format version %s, and this release reads 1 to %s. Upgrade"
                    + " snapfeed, or leave the table out with tables.exclude.")
                .formatted(location, format, LATEST_FORMAT));
      }
      Map<Integer, TableSchema> schemas = DescriptionParser.schemas(rest);
      return new TableVersion(
          location,
          MetadataFields.optionalText(rest, "table-uuid").orElse(null),
          MetadataFields.number(rest, "last-updated-ms"),
          DescriptionParser.parse(rest, schemas, redaction),
          schemas,
          snapshots,
          refs(),
          snapshotLog,
          metadataLog,
          hints());
    } catch (IllegalArgumentException e) {
      throw new CorruptFileException(
          location, "it is not valid table metadata: " + e.getMessage(), e);
    }
  }

  /** The feed itself needs none of these, so one that is no number counts as absent. */
  private @Nullable RestoreHints hints() {
    JsonNode column = rest.path("last-column-id");
    JsonNode partition = rest.path("last-partition-id");
    JsonNode row = rest.path("next-row-id");
    return !column.isInt()
        ? null
        : new RestoreHints(
            column.intValue(),
            partition.isInt() ? partition.intValue() : null,
            row.isInt() || row.isLong() ? row.longValue() : null,
            List.of(),
            null);
  }

  private SortedMap<String, TableVersion.Head> refs() {
    SortedMap<String, TableVersion.Head> refs = new TreeMap<>();
    for (Map.Entry<String, JsonNode> ref : rest.path("refs").properties()) {
      SnapshotInfo snapshot = snapshots.get(MetadataFields.number(ref.getValue(), "snapshot-id"));
      // A tag or side branch that expiry left dangling leads nowhere; it must not stop the feed.
      if (snapshot != null) {
        refs.put(ref.getKey(), new TableVersion.Head(ref(ref.getKey(), ref.getValue()), snapshot));
      }
    }
    Optional<Long> named =
        optionalNumber(rest.path("refs").path(Ref.MAIN), "snapshot-id")
            .filter(id -> id != NO_SNAPSHOT);
    Optional<Long> current =
        optionalNumber(rest, "current-snapshot-id")
            .filter(id -> id != NO_SNAPSHOT && (id != 0 || !snapshots.isEmpty()));
    if (named.isPresent() && current.isPresent() && !named.equals(current)) {
      throw new IllegalArgumentException(
          "current-snapshot-id is " + current.get() + " but main is at " + named.get());
    }
    Long mainId = named.or(() -> current).orElse(null);
    if (mainId != null) {
      SnapshotInfo snapshot = snapshots.get(mainId);
      if (snapshot == null) {
        throw new IllegalArgumentException("it does not hold its current snapshot, " + mainId);
      }
      refs.putIfAbsent(Ref.MAIN, new TableVersion.Head(Ref.branch(Ref.MAIN), snapshot));
    }
    return refs;
  }

  /**
   * One of another kind would pass for empty. Some languages cannot tell an empty list from an
   * empty object.
   */
  private static JsonNode container(JsonParser json, JsonToken kind, HeapAllowance heap)
      throws IOException {
    String name = json.currentName();
    JsonNode value = heap.readTree(json);
    if (value.asToken() != kind && !(value.isContainerNode() && value.isEmpty())) {
      throw new JsonParseException(
          json, name + " is not " + (kind == JsonToken.START_ARRAY ? "a list" : "an object"));
    }
    return value;
  }

  private static Ref ref(String name, JsonNode ref) {
    boolean isTag =
        !name.equals(Ref.MAIN) && MetadataFields.text(ref, "type").equalsIgnoreCase("tag");
    return new Ref(
        name,
        isTag ? RefType.TAG : RefType.BRANCH,
        new Retention(
            optionalNumber(ref, "max-ref-age-ms").orElse(null),
            optionalNumber(ref, "max-snapshot-age-ms").orElse(null),
            MetadataFields.optionalInteger(ref, "min-snapshots-to-keep").orElse(null)));
  }
}
