package io.snapfeed.rows.format;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.event.TableName;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowJson;
import io.snapfeed.value.RowReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes Debezium's envelope as JSON, around rows that are spelled in any way. For one thread. */
final class JsonEnvelope implements ChangeEncoder {
  private final Spelled rows;
  private final @Nullable Spelled keys;

  /** The source's object, open where its position goes. */
  private final SerializedString sourceStart;

  private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
  private final JsonGenerator json;

  /** Reads one value and writes it. */
  interface Spelled {
    void write(RowReader in, JsonGenerator json) throws IOException;
  }

  JsonEnvelope(Spelled rows, @Nullable Spelled keys, ChangeSource source) {
    this.rows = rows;
    this.keys = keys;
    String object = fieldsOf(source).toString();
    this.sourceStart =
        new SerializedString(
            ",\"source\":" + object.substring(0, object.length() - 1) + ",\"position\":");
    try {
      this.json = RowJson.FACTORY.createGenerator(bytes).setRootValueSeparator(null);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte[] key(byte[] key) {
    try {
      requireNonNull(keys).write(new RowReader(key), json);
      return take();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public byte[] value(RowChange change, long position, long nowMs) {
    try {
      json.writeStartObject();
      json.writeStringField("op", change.op().toString());
      writeRow("before", change.before());
      writeRow("after", change.after());
      json.writeNumberField("ts_ms", nowMs);
      json.writeRaw(sourceStart);
      json.writeRaw(position + "}");
      json.writeEndObject();
      return take();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The fields of {@link EnvelopeTypes#SOURCE}, but for the position. */
  static ObjectNode fieldsOf(ChangeSource source) {
    TableName name = source.name();
    return JsonNodeFactory.instance
        .objectNode()
        .put("connector", ChangeSource.CONNECTOR)
        .put("db", name.catalog())
        .put("schema", String.join(".", name.namespace()))
        .put("table", name.name())
        .put("identifier", source.identifier())
        .put("snapshot_id", Objects.toString(source.snapshotId(), null))
        .put("sequence", source.sequence())
        .put("schema_id", source.schemaId())
        .put("change", source.change().toString())
        .put("ts_ms", source.changedAtMs());
  }

  private void writeRow(String name, byte @Nullable [] row) throws IOException {
    json.writeFieldName(name);
    if (row == null) {
      json.writeNull();
    } else {
      rows.write(new RowReader(row), json);
    }
  }

  private byte[] take() throws IOException {
    json.flush();
    byte[] written = bytes.toByteArray();
    bytes.reset();
    return written;
  }
}
