package io.snapfeed.rows.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowField;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** JSON with its schema in every key and value, for Kafka Connect's {@code JsonConverter}. */
public final class ConnectRowFormat implements RowFormat {
  private static final Logger LOG = LoggerFactory.getLogger(ConnectRowFormat.class);

  /** The table and field of each warning so far. */
  private final Set<List<String>> warned = ConcurrentHashMap.newKeySet();

  @Override
  public ChangeEncoder encoder(
      String topic, RowField row, @Nullable RowField key, ChangeSource source) {
    Consumer<RowField> onNaN = field -> warnOfNaN(source.identifier(), field.name());
    JsonEnvelope payloads =
        new JsonEnvelope(
            new ConnectValues(row, onNaN).spelled(),
            key == null ? null : new ConnectValues(key, onNaN).spelled(),
            source);
    byte[] keyStart = key == null ? new byte[0] : start(ConnectSchemas.key(topic, key));
    byte[] valueStart = start(ConnectSchemas.envelope(topic, row));
    return new ChangeEncoder() {
      @Override
      public byte[] key(byte[] plainKey) {
        return join(keyStart, payloads.key(plainKey));
      }

      @Override
      public byte[] value(RowChange change, long position, long nowMs) {
        return join(valueStart, payloads.value(change, position, nowMs));
      }
    };
  }

  private void warnOfNaN(String table, String field) {
    if (warned.add(List.of(table, field))) {
      LOG.warn(
          "In {}, the field {} has values that are not a number. They are published as null, since"
              + " Connect's JsonConverter cannot read them. rows.format=json or avro keeps them.",
          table,
          field);
    }
  }

  private static byte[] start(JsonNode schema) {
    return ("{\"schema\":" + schema + ",\"payload\":").getBytes(UTF_8);
  }

  private static byte[] join(byte[] start, byte[] payload) {
    return ByteBuffer.allocate(start.length + payload.length + 1)
        .put(start)
        .put(payload)
        .put((byte) '}')
        .array();
  }
}
