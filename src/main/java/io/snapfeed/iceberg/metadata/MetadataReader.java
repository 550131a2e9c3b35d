package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.Ref;
import io.snapfeed.event.RefType;
import io.snapfeed.event.Retention;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.event.TableSchema;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.memory.MemoryPool;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads table metadata of format v1, v2 and v3, plain or gzip. Safe for use by many threads. */
public final class MetadataReader {
  private static final int LATEST_FORMAT = 3;
  private static final long NO_SNAPSHOT = -1;
  private static final long MAX_BYTES = 2L << 30;
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();

  /** The parser needs some six bytes for each character before a string can be counted. */
  private static final int MAX_STRING_CHARACTERS = (int) Math.min(32 << 20, HEAP_BYTES / 32);

  private static final int MAX_NESTING = 500;
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxDocumentLength(MAX_BYTES)
                          .maxStringLength(MAX_STRING_CHARACTERS)
                          .maxNestingDepth(MAX_NESTING)
                          .build())
                  .build())
          .build();

  /** What only a programmer could act on. */
  private static final Pattern JACKSON_ADVICE =
      Pattern.compile(": enable `.*|, from `[^`]*`| \\(not recognized as one since.*");

  private final Redaction redaction;
  private final MemoryPool memory;
  private final SharedHeap sharedHeap;

  public MetadataReader(Redaction redaction, MemoryPool memory) {
    this.redaction = redaction;
    this.memory = memory;
    this.sharedHeap = new SharedHeap(memory.heapBytes() / 4 * 3);
  }

  public MemoryPool memory() {
    return memory;
  }

  /** What the files that are being parsed take, and those that are kept should claim. */
  public SharedHeap heap() {
    return sharedHeap;
  }

  /**
   * Reads and closes the stream. Gzip is told by its first bytes, since names do not always say.
   */
  public TableVersion read(InputStream stream, String location) {
    return read(stream, location, Map.of(), sharedHeap.open());
  }

  /**
   * The same, beside another version of the table: on its account, and sharing its snapshots where
   * they are alike.
   */
  public TableVersion read(
      InputStream stream,
      String location,
      Map<Long, SnapshotInfo> inMemory,
      SharedHeap.Account account) {
    try (PushbackInputStream in = new NeverIdle(stream)) {
      byte[] magic = in.readNBytes(2);
      in.unread(magic);
      boolean gzip = magic.length == 2 && magic[0] == 0x1F && magic[1] == (byte) 0x8B;
      try (JsonParser json = parserOf(gzip ? new GZIPInputStream(in, 1 << 16) : in)) {
        json.nextToken();
        Unlocated metadata = parse(json, inMemory, account);
        if (json.nextToken() != null) {
          throw new IOException("it has text after its JSON object");
        }
        return metadata.at(location);
      }
    } catch (JsonProcessingException e) {
      String where =
          e.getLocation() == null
              ? ""
              : " (line "
                  + e.getLocation().getLineNr()
                  + ", column "
                  + e.getLocation().getColumnNr()
                  + ")";
      throw new CorruptFileException(
          location,
          "it is not valid table metadata: "
              + JACKSON_ADVICE
                  .matcher(e.getOriginalMessage().lines().findFirst().orElse(""))
                  .replaceAll("")
              + where,
          e);
    } catch (IOException | NumberFormatException e) {
      throw new CorruptFileException(location, SnapfeedException.rootMessage(e), e);
    }
  }

  /** A parser with the limits of a metadata file. */
  public static JsonParser parserOf(InputStream stream) throws IOException {
    return JSON.createParser(stream);
  }

  /**
   * Reads the object at whose start the parser stands, as a REST catalog embeds it before or after
   * its location.
   */
  public Unlocated parse(JsonParser json) throws IOException {
    return parse(json, Map.of(), sharedHeap.open());
  }

  private Unlocated parse(
      JsonParser json, Map<Long, SnapshotInfo> inMemory, SharedHeap.Account account)
      throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw new IOException(
          json.currentToken() == null ? "it is empty" : "it is not a JSON object");
    }
    try (HeapAllowance heap = new HeapAllowance(sharedHeap.maxBytes(), account)) {
      return fields(json, inMemory, heap);
    }
  }

  private Unlocated fields(JsonParser json, Map<Long, SnapshotInfo> inMemory, HeapAllowance heap)
      throws IOException {
    Unlocated metadata = new Unlocated();
    SnapshotParser history = new SnapshotParser(json, redaction, heap);
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      if (json.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      switch (name) {
        case "snapshots" -> metadata.snapshots = history.snapshots(inMemory);
        case "snapshot-log" -> metadata.snapshotLog = history.snapshotLog();
        case "metadata-log" -> metadata.metadataLog = history.metadataLog();
        case "schemas",
            "partition-spec",
            "partition-specs",
            "sort-orders",
            "statistics",
            "partition-statistics" ->
            metadata.rest.set(name, container(json, JsonToken.START_ARRAY, heap));
        case "schema", "properties", "refs" ->
            metadata.rest.set(name, container(json, JsonToken.START_OBJECT, heap));
        case "format-version",
            "table-uuid",
            "location",
            "last-updated-ms",
            "current-schema-id",
            "default-spec-id",
            "default-sort-order-id",
            "current-snapshot-id" ->
            metadata.rest.set(name, heap.readTree(json));
        default -> json.skipChildren();
      }
    }
    return metadata;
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

  /**
   * {@link GZIPInputStream} looks for a file's next member only if bytes are said to be available.
   */
  private static final class NeverIdle extends PushbackInputStream {
    NeverIdle(InputStream stream) {
      super(stream, 2);
    }

    @Override
    public int available() {
      return 1;
    }
  }

  /** Metadata that is parsed but not yet checked, since errors need its location. */
  public final class Unlocated {
    private final ObjectNode rest = JSON.createObjectNode();
    private Map<Long, SnapshotInfo> snapshots = Map.of();
    private List<TableVersion.Move> snapshotLog = List.of();
    private List<TableVersion.Previous> metadataLog = List.of();

    private Unlocated() {}

    public TableVersion at(String location) {
      try {
        int format = MetadataFields.integer(rest, "format-version");
        if (format < 1 || format > LATEST_FORMAT) {
          throw new ActionRequiredException(
              "Cannot read "
                  + location
                  + ": it has format version "
                  + format
                  + ", and this release reads 1 to "
                  + LATEST_FORMAT
                  + ". Upgrade snapfeed, or leave the table out with tables.exclude.");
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
            metadataLog);
      } catch (IllegalArgumentException e) {
        throw new CorruptFileException(
            location, "it is not valid table metadata: " + e.getMessage(), e);
      }
    }

    private SortedMap<String, TableVersion.Head> refs() {
      SortedMap<String, TableVersion.Head> refs = new TreeMap<>();
      rest.path("refs")
          .forEachEntry(
              (name, ref) -> {
                SnapshotInfo snapshot = snapshots.get(MetadataFields.number(ref, "snapshot-id"));
                // A tag or side branch that expiry left dangling leads nowhere; it must not stop
                // the table's feed.
                if (snapshot != null) {
                  refs.put(name, new TableVersion.Head(ref(name, ref), snapshot));
                }
              });
      Optional<Long> named =
          MetadataFields.optionalNumber(rest.path("refs").path(Ref.MAIN), "snapshot-id")
              .filter(id -> id != NO_SNAPSHOT);
      Optional<Long> current =
          MetadataFields.optionalNumber(rest, "current-snapshot-id")
              .filter(id -> id != NO_SNAPSHOT && (id != 0 || !snapshots.isEmpty()));
      if (named.isPresent() && current.isPresent() && !named.equals(current)) {
        throw new IllegalArgumentException(
            "current-snapshot-id is " + current.get() + " but main is at " + named.get());
      }
      named
          .or(() -> current)
          .ifPresent(
              id -> {
                SnapshotInfo snapshot = snapshots.get(id);
                if (snapshot == null) {
                  throw new IllegalArgumentException(
                      "it does not hold its current snapshot, " + id);
                }
                refs.putIfAbsent(Ref.MAIN, new TableVersion.Head(Ref.branch(Ref.MAIN), snapshot));
              });
      return refs;
    }
  }

  private static Ref ref(String name, JsonNode ref) {
    boolean isTag =
        !name.equals(Ref.MAIN) && MetadataFields.text(ref, "type").equalsIgnoreCase("tag");
    return new Ref(
        name,
        isTag ? RefType.TAG : RefType.BRANCH,
        new Retention(
            MetadataFields.optionalNumber(ref, "max-ref-age-ms").orElse(null),
            MetadataFields.optionalNumber(ref, "max-snapshot-age-ms").orElse(null),
            MetadataFields.optionalInteger(ref, "min-snapshots-to-keep").orElse(null)));
  }
}
