package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.TableVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Streams the lists of a metadata file that grow with history: its snapshots and its two logs. */
final class SnapshotParser {
  private static final long NO_SNAPSHOT = -1;

  // What each takes on the heap, without its text.
  private static final int SNAPSHOT_BYTES = 248;
  private static final int MAP_ENTRY_BYTES = 32;
  private static final int LOG_ENTRY_BYTES = 40;
  private static final int STRING_BYTES = 48;

  private final JsonParser json;
  private final HeapAllowance heap;
  private final SummaryParser summaries;

  SnapshotParser(JsonParser json, Redaction redaction, HeapAllowance heap) {
    this.heap = heap;
    this.json = json;
    this.summaries = new SummaryParser(json, redaction, heap);
  }

  /** A snapshot that is in memory already is not kept twice. */
  Map<Long, SnapshotInfo> snapshots(Map<Long, SnapshotInfo> inMemory) throws IOException {
    List<SnapshotInfo> snapshots = new ArrayList<>();
    FieldNames names = new FieldNames(json);
    expect(JsonToken.START_ARRAY);
    while (json.nextToken() != JsonToken.END_ARRAY) {
      heap.spend(MAP_ENTRY_BYTES, 0);
      long spentBefore = heap.spent();
      heap.spend(SNAPSHOT_BYTES, 0);
      SnapshotInfo snapshot = snapshot(names);
      SnapshotInfo twin = inMemory.get(snapshot.snapshotId());
      if (twin != null && isSame(twin, snapshot)) {
        heap.refundTo(spentBefore);
        snapshot = twin;
      }
      snapshots.add(snapshot);
    }
    return new SnapshotsById(snapshots);
  }

  List<TableVersion.Move> snapshotLog() throws IOException {
    return log("snapshot-id", this::number, TableVersion.Move::new);
  }

  List<TableVersion.Previous> metadataLog() throws IOException {
    return log("metadata-file", this::text, TableVersion.Previous::new);
  }

  private interface Reader<T> {
    T read() throws IOException;
  }

  private <V, E> List<E> log(String field, Reader<V> reader, BiFunction<V, Long, E> entry)
      throws IOException {
    List<E> entries = new ArrayList<>();
    FieldNames names = new FieldNames(json);
    expect(JsonToken.START_ARRAY);
    while (json.nextToken() != JsonToken.END_ARRAY) {
      expect(JsonToken.START_OBJECT);
      heap.spend(LOG_ENTRY_BYTES, 0);
      V value = null;
      long timestampMs = 0;
      for (String name = names.first(); name != null; name = names.next()) {
        if (name.equals(field)) {
          value = reader.read();
        } else if (name.equals("timestamp-ms")) {
          timestampMs = number();
        } else {
          json.skipChildren();
        }
      }
      entries.add(entry.apply(required(value, "a log entry has no " + field), timestampMs));
    }
    return entries;
  }

  private SnapshotInfo snapshot(FieldNames names) throws IOException {
    expect(JsonToken.START_OBJECT);
    Long id = null;
    Long parentId = null;
    long sequenceNumber = 0;
    Long timestampMs = null;
    SummaryParser.Summary summary = SummaryParser.Summary.NONE;
    Integer schemaId = null;
    String manifestList = null;
    List<String> manifests = null;
    Long firstRowId = null;
    Long addedRows = null;
    String keyId = null;
    for (String name = names.first(); name != null; name = names.next()) {
      switch (name) {
        case "snapshot-id" -> id = number();
        case "parent-snapshot-id" -> parentId = number() == NO_SNAPSHOT ? null : number();
        case "sequence-number" -> sequenceNumber = number();
        case "timestamp-ms" -> timestampMs = number();
        case "summary" -> summary = summary();
        case "schema-id" -> schemaId = (int) number();
        case "manifest-list" ->
            manifestList =
                json.hasToken(JsonToken.VALUE_STRING) && json.getTextLength() == 0 ? null : text();
        case "manifests" -> manifests = texts();
        case "first-row-id" -> firstRowId = number();
        case "added-rows" -> addedRows = number();
        case "key-id" -> keyId = text();
        default -> json.skipChildren();
      }
    }
    return new SnapshotInfo(
        required(id, "a snapshot has no snapshot-id"),
        parentId,
        sequenceNumber,
        required(timestampMs, "a snapshot has no timestamp-ms"),
        summary.operation(),
        summary.values(),
        schemaId,
        manifestList,
        manifestList != null
            ? List.of()
            : required(manifests, "a snapshot has neither manifest-list nor manifests"),
        firstRowId,
        addedRows,
        keyId,
        List.of(),
        null);
  }

  /** Some writers reuse ids, and some tools rewrite a snapshot in place. */
  private static boolean isSame(SnapshotInfo one, SnapshotInfo other) {
    return one.with(Map.of(), List.of(), null).equals(other.with(Map.of(), List.of(), null))
        && isSame(one.summary(), other.summary());
  }

  private static boolean isSame(Map<String, String> one, Map<String, String> other) {
    if (one instanceof PackedSummary packed && other instanceof PackedSummary otherPacked) {
      return packed.isSameAs(otherPacked);
    }
    return one.isEmpty() && other.isEmpty();
  }

  private SummaryParser.Summary summary() throws IOException {
    expect(JsonToken.START_OBJECT);
    return summaries.read();
  }

  /** Tools that fear rounding write 64-bit numbers as strings. */
  private long number() throws IOException {
    if (json.currentToken() == JsonToken.VALUE_STRING && json.getText().matches("-?\\d{1,19}")) {
      return Long.parseLong(json.getText());
    }
    expect(JsonToken.VALUE_NUMBER_INT);
    return json.getLongValue();
  }

  private String text() throws IOException {
    expect(JsonToken.VALUE_STRING);
    heap.spend(STRING_BYTES, json.getTextLength());
    return json.getText();
  }

  private List<String> texts() throws IOException {
    expect(JsonToken.START_ARRAY);
    List<String> texts = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      texts.add(text());
    }
    return List.copyOf(texts);
  }

  private void expect(JsonToken token) throws IOException {
    if (json.currentToken() != token) {
      String kind =
          switch (token) {
            case START_ARRAY -> "a list";
            case START_OBJECT -> "an object";
            case VALUE_STRING -> "a string";
            default -> "a whole number";
          };
      throw new JsonParseException(
          json, json.getParsingContext().pathAsPointer() + " is not " + kind);
    }
  }

  private <T> T required(@Nullable T value, String otherwise) throws IOException {
    if (value == null) {
      throw new JsonParseException(json, otherwise);
    }
    return value;
  }
}
