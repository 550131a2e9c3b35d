package io.snapfeed.iceberg.metadata;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.snapfeed.error.SnapfeedException;
import io.snapfeed.event.SnapshotInfo;
import io.snapfeed.history.TableVersion;
import io.snapfeed.iceberg.storage.CorruptFileException;
import io.snapfeed.memory.MemoryPool;
import io.snapfeed.memory.MemoryPool.Account;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/** Reads table metadata of format v1, v2 and v3, plain or gzip. Safe for use by many threads. */
public final class MetadataReader {
  private static final long MAX_BYTES = 2L << 30;
  private static final int MAX_NESTING = 500;
  private static final int MAX_STRING_CHARACTERS = 32 << 20;

  /** What only a programmer could act on. */
  private static final Pattern JACKSON_ADVICE =
      Pattern.compile(": enable `.*|, from `[^`]*`| \\(not recognized as one since.*");

  private final Redaction redaction;
  private final MemoryPool memory;
  private final JsonFactory parsers;

  public MetadataReader(Redaction redaction, MemoryPool memory) {
    this.redaction = redaction;
    this.memory = memory;
    StreamReadConstraints limits =
        StreamReadConstraints.builder()
            .maxDocumentLength(MAX_BYTES)
            // The parser needs some six bytes for each character before a string can be counted.
            .maxStringLength((int) Math.min(MAX_STRING_CHARACTERS, memory.heapBytes() / 32))
            .maxNestingDepth(MAX_NESTING)
            .build();
    this.parsers = JsonFactory.builder().streamReadConstraints(limits).build();
  }

  public MemoryPool memory() {
    return memory;
  }

  /** Reads and closes the stream. Gzip is told by its first bytes, since names can mislead. */
  public TableVersion read(InputStream stream, String location) {
    return read(stream, location, Map.of(), memory.open());
  }

  /**
   * The same, beside another version of the table: on its account, and sharing its snapshots where
   * they are alike.
   */
  public TableVersion read(
      InputStream stream, String location, Map<Long, SnapshotInfo> inMemory, Account account) {
    try (PushbackInputStream in = new NeverIdle(stream)) {
      byte[] magic = in.readNBytes(2);
      in.unread(magic);
      boolean gzip = magic.length == 2 && magic[0] == 0x1F && magic[1] == (byte) 0x8B;
      try (JsonParser json = parserOf(gzip ? new GZIPInputStream(in, 1 << 16) : in)) {
        json.nextToken();
        ParsedMetadata metadata = parse(json, inMemory, account);
        if (json.nextToken() != null) {
          throw new IOException("it has text after its JSON object");
        }
        return metadata.at(location);
      }
    } catch (JsonProcessingException e) {
      String why = e.getOriginalMessage().lines().findFirst().orElse("");
      why = JACKSON_ADVICE.matcher(why).replaceAll("");
      JsonLocation at = e.getLocation();
      if (at != null) {
        why += " (line " + at.getLineNr() + ", column " + at.getColumnNr() + ")";
      }
      throw new CorruptFileException(location, "it is not valid table metadata: " + why, e);
    } catch (IOException | NumberFormatException e) {
      throw new CorruptFileException(location, SnapfeedException.rootMessage(e), e);
    }
  }

  /** A parser with the limits of a metadata file. */
  public JsonParser parserOf(InputStream stream) throws IOException {
    return parsers.createParser(stream);
  }

  /**
   * Reads the object at whose start the parser stands, as a REST catalog embeds it before or after
   * its location.
   */
  public ParsedMetadata parse(JsonParser json) throws IOException {
    return parse(json, Map.of(), memory.open());
  }

  private ParsedMetadata parse(JsonParser json, Map<Long, SnapshotInfo> inMemory, Account account)
      throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      throw new IOException(
          json.currentToken() == null ? "it is empty" : "it is not a JSON object");
    }
    try (HeapAllowance heap = new HeapAllowance(account)) {
      return new ParsedMetadata(json, inMemory, redaction, heap);
    }
  }

  /** {@link GZIPInputStream} reads a file's next member only if bytes seem to be available. */
  private static final class NeverIdle extends PushbackInputStream {
    NeverIdle(InputStream stream) {
      super(stream, 2);
    }

    @Override
    public int available() {
      return 1;
    }
  }
}
