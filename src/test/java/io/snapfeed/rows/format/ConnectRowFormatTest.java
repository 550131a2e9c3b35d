package io.snapfeed.rows.format;

import static io.snapfeed.rows.format.TypeSample.SOURCE;
import static io.snapfeed.rows.format.TypeSample.TOPIC;
import static io.snapfeed.rows.format.TypeSample.encode;
import static io.snapfeed.rows.format.TypeSample.field;
import static io.snapfeed.rows.format.TypeSample.nested;
import static io.snapfeed.rows.format.TypeSample.rowOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.snapfeed.codec.Json;
import io.snapfeed.event.Change;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.json.JsonConverter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads the records with Kafka's own converter. */
class ConnectRowFormatTest {
  private static final RowField ID = rowOf(field("id", ValueKind.LONG));

  private final RowFormat format = new ConnectRowFormat();

  @Test
  void everyKindHasASample() {
    assertThat(TypeSample.all().map(sample -> sample.field().kind())).contains(ValueKind.values());
  }

  @ParameterizedTest
  @MethodSource("io.snapfeed.rows.format.TypeSample#all")
  void theConverterReadsEveryType(TypeSample sample) {
    ChangeEncoder encoder = format.encoder(TOPIC, sample.row(), sample.row(), SOURCE);

    Struct envelope = read(encoder.value(sample.update(), 1, 0));

    assertThat(envelope.getStruct("before").get("v")).isNull();
    for (Struct row :
        List.of(envelope.getStruct("after"), read(encoder.key(sample.update().row())))) {
      Schema type = row.schema().field("v").schema();
      boolean isLogical = type.type().isPrimitive() && type.name() != null;
      assertThat(
              new TypeSample.Read(
                  isLogical ? type.name() : type.type().getName(), plain(row.get("v"))))
          .isEqualTo(sample.inConnect());
    }
  }

  @Test
  void theEnvelopeIsDebeziumsAndSaysWhatTheJsonFormatSays() {
    RowChange change = RowChange.between(null, encode(ID, Map.of("id", 42L)));
    ChangeEncoder encoder = format.encoder(TOPIC, ID, ID, SOURCE);

    Struct envelope = read(encoder.value(change, 1234, 2_000));

    assertThat(envelope.schema().name()).isEqualTo("snapfeed.rows.my_lake._2024.orders.Envelope");
    assertThat(envelope.getStruct("after").schema().name()).endsWith(".orders.Value");
    assertThat(read(encoder.key(change.row())).schema().name()).endsWith(".orders.Key");
    assertThat(Json.write(plain(envelope)))
        .asString(UTF_8)
        .isEqualTo(
            new String(
                new JsonRowFormat().encoder(TOPIC, ID, ID, SOURCE).value(change, 1234, 2_000),
                UTF_8));
  }

  @Test
  void aTruncationOfADroppedTableHasNoRowsAndNoColumns() {
    ChangeSource dropped = new ChangeSource("/data/orders", null, null, 0, Change.OVERWRITE, 0);

    Struct envelope =
        read(format.encoder(TOPIC, rowOf(), null, dropped).value(RowChange.TRUNCATE, 1, 0));

    envelope.validate();
    assertThat(envelope.get("op")).isEqualTo("t");
    assertThat(envelope.get("before")).isNull();
    assertThat(envelope.get("after")).isNull();
    assertThat(envelope.getStruct("source").get("snapshot_id")).isNull();
  }

  @Test
  void noColumnIsRequiredAndNoDefaultReplacesANull() {
    RowField rank = new RowField(2, "rank", ValueKind.INT, 0, 0, true, "5", List.of());
    RowField row = rowOf(rank, nested("place", ValueKind.STRUCT, rank));
    RowChange change = RowChange.between(null, encode(row, Map.of("place", Map.of())));

    Struct after =
        read(format.encoder(TOPIC, row, null, SOURCE).value(change, 1, 0)).getStruct("after");

    assertThat(after.get("rank")).isNull();
    assertThat(after.getStruct("place").get("rank")).isNull();
  }

  @Test
  void theConverterWouldReadNaNAsZeroIfItWereSpelledAsInTheJsonFormat() {
    RowField row = rowOf(field("v", ValueKind.DOUBLE));
    byte[] key = format.encoder(TOPIC, row, row, SOURCE).key(encode(row, Map.of("v", Double.NaN)));

    String spelled = new String(key, UTF_8).replace("{\"v\":null}", "{\"v\":\"NaN\"}");

    assertThat(read(spelled.getBytes(UTF_8)).get("v")).isEqualTo(0.0);
  }

  @ParameterizedTest
  @MethodSource("spelledAlike")
  void peopleSeeValuesAsInTheJsonFormat(TypeSample sample) throws IOException {
    byte[] connect = format.encoder(TOPIC, sample.row(), null, SOURCE).value(sample.update(), 1, 0);
    byte[] json =
        new JsonRowFormat().encoder(TOPIC, sample.row(), null, SOURCE).value(sample.update(), 1, 0);

    assertThat(ConnectPayload.readable(Json.MAPPER.readTree(connect)))
        .isEqualTo(Json.MAPPER.readTree(json));
  }

  /** Not special numbers, a variant or a map that is an object only in Connect. */
  static Stream<TypeSample> spelledAlike() {
    return TypeSample.all()
        .filter(sample -> !(sample.value() instanceof Number n) || Double.isFinite(n.doubleValue()))
        .filter(sample -> sample.field().kind() != ValueKind.VARIANT)
        .filter(
            sample ->
                sample.field().children().stream().noneMatch(key -> key.kind() == ValueKind.UUID));
  }

  private static Struct read(byte[] stored) {
    try (JsonConverter converter = new JsonConverter()) {
      converter.configure(Map.of(), /* isKey= */ false);
      return (Struct) converter.toConnectData(TOPIC, stored).value();
    }
  }

  private static Object plain(Object value) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    if (value instanceof Struct struct) {
      struct
          .schema()
          .fields()
          .forEach(field -> entries.put(field.name(), plain(struct.get(field))));
      return entries;
    } else if (value instanceof Map<?, ?> map) {
      map.forEach((key, item) -> entries.put(key, plain(item)));
      return entries;
    } else if (value instanceof List<?> list) {
      return list.stream().map(ConnectRowFormatTest::plain).toList();
    }
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
