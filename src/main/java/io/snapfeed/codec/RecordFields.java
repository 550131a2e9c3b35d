package io.snapfeed.codec;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.CorruptLogException;
import io.snapfeed.event.Change;
import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.event.Counts;
import io.snapfeed.event.Details;
import io.snapfeed.event.Envelope;
import io.snapfeed.event.EventType;
import io.snapfeed.event.FeedRecord;
import io.snapfeed.event.FileLists;
import io.snapfeed.event.FormerName;
import io.snapfeed.event.Gap;
import io.snapfeed.event.MetadataChanges;
import io.snapfeed.event.Part;
import io.snapfeed.event.Partitions;
import io.snapfeed.event.Reason;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefState;
import io.snapfeed.event.RefType;
import io.snapfeed.event.RestoreHints;
import io.snapfeed.event.Retention;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableDescription;
import io.snapfeed.event.Tally;
import io.snapfeed.event.Totals;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The names and shapes of a record's fields other than its file lists, shared by every format. */
final class RecordFields {
  static final String RESTORE_HINTS = "restore_hints";

  private RecordFields() {}

  /** Writes the fields into an object that the caller has opened. */
  static void write(FeedRecord record, JsonGenerator json) throws IOException {
    Envelope envelope = record.envelope();
    Ref ref = envelope.ref();
    json.writeNumberField("format_version", FeedRecord.FORMAT_VERSION);
    json.writeStringField("table", record.table());
    json.writeStringField("table_uuid", envelope.tableUuid());
    json.writeNumberField("sequence", record.sequence());
    json.writeStringField("previous_hash", record.previousHash());
    writeText("type", envelope.type(), json);
    writeText("reason", envelope.reason(), json);
    json.writeStringField("metadata_location", envelope.metadataLocation());
    json.writeNumberField("changed_at_ms", envelope.changedAtMs());
    json.writeNumberField("observed_at_ms", envelope.observedAtMs());
    json.writeStringField("ref", envelope.refName());
    writeText("ref_type", ref == null ? null : ref.type(), json);
    json.writePOJOField("ref_retention", ref == null ? null : ref.retention());
    json.writeBooleanField("followed", envelope.followed());
    writeText("snapshot_id", envelope.snapshotId(), json);
    writeText("base_snapshot_id", envelope.baseSnapshotId(), json);
    writeText("change", envelope.change(), json);
    json.writeBooleanField("data_changed", envelope.dataChanged());
    json.writeBooleanField("reset", envelope.reset());
    json.writeNumberField("part", record.part().number());
    json.writeBooleanField("last_part", record.part().last());
    json.writeBooleanField("aborted", record.part().aborted());
    json.writeBooleanField("end_of_commit", record.part().endOfCommit());
    writeDetails(record.details(), json);
    json.writeStringField("overflow", record.overflow());
    writeTally(record.tally(), json);
  }

  private static void writeTally(@Nullable Tally marked, JsonGenerator json) throws IOException {
    Tally tally = marked == null ? null : UncountedFiles.NONE.mark(marked);
    UncountedFiles marks = marked == null ? UncountedFiles.NONE : UncountedFiles.in(marked);
    json.writePOJOField("counts", tally == null ? null : tally.counts());
    json.writePOJOField("totals", tally == null ? null : tally.totals());
    json.writePOJOField("partitions", tally == null ? null : tally.partitions());
    json.writePOJOField("uncounted_files", marks.equals(UncountedFiles.NONE) ? null : marks);
  }

  static void writeDetails(Details details, JsonGenerator json) throws IOException {
    json.writePOJOField("snapshot", details.snapshot());
    json.writePOJOField("metadata", details.metadata());
    json.writePOJOField("changes", details.changes());
    json.writePOJOField("gap", details.gap());
    json.writePOJOField(
        "refs", details.refs().stream().map(UncountedFiles::withoutPartialTotals).toList());
    json.writeArrayFieldStart("snapshot_ids");
    for (long id : details.snapshotIds()) {
      json.writeString(Long.toString(id));
    }
    json.writeEndArray();
    FormerName former = details.renamedFrom();
    json.writeStringField("renamed_from", former == null ? null : former.table());
    json.writePOJOField("renamed_from_sequence", former == null ? null : former.sequence());
    json.writePOJOField(RESTORE_HINTS, details.restoreHints());
  }

  /**
   * Collects a field that was read. The format version is checked at once, since the fields after
   * it may have shapes that this release cannot read.
   */
  static void put(ObjectNode fields, String name, JsonNode value) {
    if (fields.replace(name, value) != null) {
      throw repeated(name);
    }
    if (name.equals("format_version")
        && value.isInt()
        && value.intValue() > FeedRecord.FORMAT_VERSION) {
      throw new ActionRequiredException(
          "The record has format_version %s, and this release reads %s. Upgrade snapfeed."
              .formatted(value, FeedRecord.FORMAT_VERSION));
    }
  }

  /** Makes a record of the fields that {@link #put} collected, and of its file lists by name. */
  static FeedRecord read(JsonNode fields, Map<String, List<ContentFile>> lists) throws IOException {
    checkFormat(fields);
    return read(
        fields,
        new FileLists(
            required(lists.get("added"), "added"),
            required(lists.get("removed"), "removed"),
            required(lists.get("updated"), "updated")));
  }

  static FeedRecord read(JsonNode fields, FileLists files) throws IOException {
    checkFormat(fields);
    Part part =
        new Part(
            get(fields, "part", Integer.class),
            flag(fields, "last_part"),
            flag(fields, "aborted"),
            flag(fields, "end_of_commit"));

    return new FeedRecord(
        get(fields, "table", String.class),
        get(fields, "sequence", Long.class),
        find(fields, "previous_hash", String.class),
        readEnvelope(fields),
        part,
        readDetails(fields),
        find(fields, "overflow", String.class),
        files,
        readTally(fields));
  }

  private static @Nullable Tally readTally(JsonNode fields) throws IOException {
    Counts counts = find(fields, "counts", Counts.class);
    if (counts == null) {
      return null;
    }
    Tally tally =
        new Tally(
            counts,
            find(fields, "totals", Totals.class),
            get(fields, "partitions", Partitions.class));
    UncountedFiles marks = find(fields, "uncounted_files", UncountedFiles.class);
    return marks == null ? tally : marks.mark(tally);
  }

  private static void checkFormat(JsonNode fields) throws IOException {
    if (get(fields, "format_version", Integer.class) != FeedRecord.FORMAT_VERSION) {
      throw new CorruptLogException("The record has no valid format_version.");
    }
  }

  private static Envelope readEnvelope(JsonNode fields) throws IOException {
    String ref = find(fields, "ref", String.class);
    return Envelope.builder(
            get(fields, "type", EventType.class),
            find(fields, "table_uuid", String.class),
            get(fields, "metadata_location", String.class))
        .changedAtMs(get(fields, "changed_at_ms", Long.class))
        .observedAtMs(get(fields, "observed_at_ms", Long.class))
        .ref(
            ref == null
                ? null
                : new Ref(
                    ref,
                    get(fields, "ref_type", RefType.class),
                    get(fields, "ref_retention", Retention.class)))
        .followed(flag(fields, "followed"))
        .snapshotId(find(fields, "snapshot_id", Long.class))
        .baseSnapshotId(find(fields, "base_snapshot_id", Long.class))
        .change(find(fields, "change", Change.class))
        .dataChanged(flag(fields, "data_changed"))
        .reset(flag(fields, "reset"))
        .reason(find(fields, "reason", Reason.class))
        .build();
  }

  static Details readDetails(JsonNode fields) throws IOException {
    String formerTable = find(fields, "renamed_from", String.class);
    return new Details(
        find(fields, "snapshot", SnapshotInfo.class),
        find(fields, "metadata", TableDescription.class),
        find(fields, "changes", MetadataChanges.class),
        find(fields, "gap", Gap.class),
        list(fields, "refs", RefState.class),
        list(fields, "snapshot_ids", Long.class),
        formerTable == null
            ? null
            : new FormerName(formerTable, get(fields, "renamed_from_sequence", Long.class)),
        find(fields, RESTORE_HINTS, RestoreHints.class));
  }

  static <T> T required(@Nullable T value, String name) {
    if (value == null) {
      throw new CorruptLogException("The record lacks the field " + name + ".");
    }
    return value;
  }

  static Content content(String name) {
    return switch (name) {
      case "data" -> Content.DATA;
      case "position_deletes" -> Content.POSITION_DELETES;
      case "equality_deletes" -> Content.EQUALITY_DELETES;
      default -> throw new CorruptLogException("The record has a file of unknown content.");
    };
  }

  /** Shares the usual format's name among the files that a reader keeps. */
  static String format(String name) {
    return name.equals("parquet") ? "parquet" : name;
  }

  static CorruptLogException repeated(String name) {
    return new CorruptLogException("The record has the field " + name + " twice.");
  }

  static CorruptLogException malformed(Exception cause) {
    String why =
        cause instanceof JsonProcessingException json
            ? json.getOriginalMessage()
            : cause.getMessage();
    return new CorruptLogException("The record is malformed: " + why, cause);
  }

  private static void writeText(String name, @Nullable Object value, JsonGenerator json)
      throws IOException {
    json.writeStringField(name, value == null ? null : value.toString());
  }

  private static boolean flag(JsonNode fields, String name) throws IOException {
    return get(fields, name, Boolean.class);
  }

  private static <T> T get(JsonNode fields, String name, Class<T> type) throws IOException {
    return required(find(fields, name, type), name);
  }

  private static <T> @Nullable T find(JsonNode fields, String name, Class<T> type)
      throws IOException {
    JsonNode value = fields.get(name);
    return value == null || value.isNull() ? null : StrictBinding.MAPPER.treeToValue(value, type);
  }

  private static <T> List<T> list(JsonNode fields, String name, Class<T> type) throws IOException {
    if (fields.hasNonNull(name) && !fields.path(name).isArray()) {
      throw new CorruptLogException("The record's field " + name + " is not a list.");
    }
    List<T> values = new ArrayList<>();
    for (JsonNode value : fields.path(name)) {
      values.add(required(StrictBinding.MAPPER.treeToValue(value, type), name));
    }
    return Collections.unmodifiableList(values);
  }
}
