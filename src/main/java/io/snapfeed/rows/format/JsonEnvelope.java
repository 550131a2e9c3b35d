package io.snapfeed.rows.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.snapfeed.event.TableName;
import io.snapfeed.rows.RowChange;
import io.snapfeed.rows.RowOp;
import io.snapfeed.value.JsonBytes;
import io.snapfeed.value.RowReader;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes Debezium's envelope as JSON, around rows that are spelled in any way. For one thread. */
final class JsonEnvelope implements ChangeEncoder {

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] AFTER = ",\"after\":".getBytes(UTF_8);
  private static final byte[] TIME = ",\"ts_ms\":".getBytes(UTF_8);

  /** For each op, an envelope, open where the row before goes. */
  private static final Map<RowOp, byte[]> STARTS =
      Stream.of(RowOp.values())
          .collect(
              Collectors.toMap(
                  op -> op, op -> ("{\"op\":\"" + op + "\",\"before\":").getBytes(UTF_8)));

  private final Spelled rows;
  private final @Nullable Spelled keys;

  /** The source's object, open where its position goes. */
  private final byte[] sourceStart;

  private final JsonBytes json = new JsonBytes();

  /** Reads one value and writes it. */
  interface Spelled {
    void write(RowReader in, JsonBytes json);
  }

  JsonEnvelope(Spelled rows, @Nullable Spelled keys, ChangeSource source) {
    this.rows = rows;
    this.keys = keys;
    String object = fieldsOf(source).toString();
    this.sourceStart =
        (",\"source\":" + object.substring(0, object.length() - 1) + ",\"position\":")
            .getBytes(UTF_8);
  }

  @Override
  public byte[] key(byte[] key) {
    requireNonNull(keys).write(new RowReader(key), json);
    return json.take();
  }

  @Override
  public byte[] value(RowChange change, long position, long nowMs) {
    writeRow(requireNonNull(STARTS.get(change.op())), change.before());
    writeRow(AFTER, change.after());
    return json.add(TIME)
        .addNumber(nowMs)
        .add(sourceStart)
        .addNumber(position)
        .add('}')
        .add('}')
        .take();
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

  private void writeRow(byte[] label, byte @Nullable [] row) {
    json.add(label);
    if (row == null) {
      json.add(NULL);
    } else {
      rows.write(new RowReader(row), json);
    }
  }
}
