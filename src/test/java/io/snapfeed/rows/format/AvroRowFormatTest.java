package io.snapfeed.rows.format;

import static io.snapfeed.rows.format.TypeSample.SOURCE;
import static io.snapfeed.rows.format.TypeSample.TOPIC;
import static io.snapfeed.rows.format.TypeSample.encode;
import static io.snapfeed.rows.format.TypeSample.field;
import static io.snapfeed.rows.format.TypeSample.nested;
import static io.snapfeed.rows.format.TypeSample.rowOf;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.codec.Json;
import io.snapfeed.codec.SchemaId;
import io.snapfeed.codec.registry.RowSubjects;
import io.snapfeed.codec.registry.SchemaRegistry;
import io.snapfeed.codec.registry.StandInRegistry;
import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.error.RetryLaterException;
import io.snapfeed.error.UsageException;
import io.snapfeed.event.Change;
import io.snapfeed.rows.RowChange;
import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Reads the records with Avro's generic reader, and as {@code tail --rows} does. */
class AvroRowFormatTest {
  private static final RowField ID = field("id", ValueKind.INT);
  private static final RowField KEY = rowOf(ID);

  private final StandInRegistry registry = new StandInRegistry();
  private final RowSubjects subjects = subjects(true);
  private final RowFormat format = new AvroRowFormat(subjects);
  private final StoredJson decoder = new RegistryJson(subjects);

  @AfterEach
  void closeRegistry() {
    registry.close();
  }

  @ParameterizedTest
  @MethodSource("io.snapfeed.rows.format.TypeSample#all")
  void everyTypeIsReadByAvroAndPrintedAsInTheJsonFormat(TypeSample sample) throws IOException {
    ChangeEncoder avro = format.encoder(TOPIC, sample.row(), sample.row(), SOURCE);
    ChangeEncoder json = new JsonRowFormat().encoder(TOPIC, sample.row(), sample.row(), SOURCE);
    byte[] key = avro.key(sample.update().row());
    byte[] value = avro.value(sample.update(), 1234, 2_000);

    GenericRecord envelope = read(value, schemaOf(value));
    assertThat(((GenericRecord) envelope.get("before")).get("v")).isNull();
    for (GenericRecord row :
        List.of((GenericRecord) envelope.get("after"), read(key, schemaOf(key)))) {
      List<Schema> union = row.getSchema().getField("v").schema().getTypes();
      Schema type = union.get(union.size() - 1);
      assertThat(
              new TypeSample.Read(
                  requireNonNullElse(type.getProp("logicalType"), type.getType().getName()),
                  plain(row.get("v"))))
          .isEqualTo(sample.inAvro());
    }
    assertThat(printed(key)).isEqualTo(new String(json.key(sample.update().row()), UTF_8));
    assertThat(printed(value))
        .isEqualTo(new String(json.value(sample.update(), 1234, 2_000), UTF_8));
  }

  @Test
  void aTruncationOfADroppedTableHasNoRowsAndNoColumns() throws IOException {
    ChangeSource dropped = new ChangeSource("/data/orders", null, null, 0, Change.OVERWRITE, 0);
    stored(KEY, Map.of());

    byte[] value = format.encoder(TOPIC, rowOf(), null, dropped).value(RowChange.TRUNCATE, 7, 0);

    assertThat(read(value, schemaOf(value)).toString())
        .contains(
            "\"op\": \"t\", \"before\": null, \"after\": null",
            "\"snapshot_id\": null",
            "\"position\": 7");
  }

  @Test
  void namesThatAvroForbidsAreEscapedAndPrintedAsTheyWere() throws IOException {
    RowField place = nested("a.b", ValueKind.STRUCT, field("é😀", ValueKind.INT));
    RowField row =
        rowOf(
            field("1st try", ValueKind.INT),
            field("_1st_x20try", ValueKind.INT),
            place,
            nested("int", ValueKind.STRUCT, place));

    byte[] value = stored(row, Map.of("1st try", 1, "_1st_x20try", 2, "a.b", Map.of("é😀", 3)));

    assertThat(read(value, schemaOf(value)).get("after"))
        .hasToString(
            "{\"_1st_x20try_\": 1, \"_1st_x20try\": 2, \"a_x2Eb\": {\"_xE9_x1F600\": 3}, \"int\":"
                + " null}");
    assertThat(Json.MAPPER.readTree(printed(value)).get("after"))
        .isEqualTo(
            Json.MAPPER.readTree(
                "{\"1st try\":1,\"_1st_x20try\":2,\"a.b\":{\"é😀\":3},\"int\":null}"));
  }

  @Test
  void aSchemaIsRegisteredOnceAndNotForEachCommit() {
    RowField wider = rowOf(ID, field("note", ValueKind.STRING));
    for (RowField row : List.of(KEY, KEY, wider, wider)) {
      format.encoder(TOPIC, row, KEY, SOURCE);
    }

    assertThat(registry.requests())
        .containsExactly(
            "POST /subjects/" + TOPIC + "-value/versions",
            "POST /subjects/" + TOPIC + "-key/versions",
            "POST /subjects/" + TOPIC + "-value/versions");
  }

  @Test
  void aLaterSchemaReadsEarlierRecordsAfterOrdinaryChanges() throws IOException {
    RowField before =
        rowOf(
            ID,
            field("ratio", ValueKind.FLOAT),
            decimal(5),
            field("dropped", ValueKind.STRING),
            field("old_name", ValueKind.STRING),
            field("later", ValueKind.UNKNOWN),
            nested("place", ValueKind.STRUCT, field("x", ValueKind.INT)));
    RowField after =
        rowOf(
            new RowField(9, "added", ValueKind.INT, 0, 0, true, "5", List.of()),
            field("id", ValueKind.LONG),
            field("ratio", ValueKind.DOUBLE),
            decimal(20),
            field("new_name", ValueKind.STRING),
            field("later", ValueKind.DATE),
            nested(
                "place", ValueKind.STRUCT, field("x", ValueKind.LONG), field("y", ValueKind.INT)));
    byte[] earlier =
        stored(
            before,
            Map.of(
                "id",
                1,
                "ratio",
                0.5f,
                "total",
                new BigDecimal("1.50"),
                "old_name",
                "a",
                "place",
                Map.of("x", 2)));

    byte[] later = stored(after, Map.of());

    assertThat(read(earlier, schemaOf(later)).get("after"))
        .hasToString(
            "{\"added\": null, \"id\": 1, \"ratio\": 0.5, \"total\": 1.50, \"new_name\": null,"
                + " \"later\": null, \"place\": {\"x\": 2, \"y\": null}}");
  }

  @Test
  void aRefusedSchemaSaysWhatToDo() {
    stored(KEY, Map.of());

    assertThatThrownBy(() -> stored(rowOf(field("id", ValueKind.STRING)), Map.of()))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll(TOPIC + "-value", "compatibility to NONE");
  }

  @Test
  void aReadOnlyRegistrySaysWhatToDo() {
    registry.becomeReadOnly();

    assertThatThrownBy(() -> stored(KEY, Map.of()))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContaining("registry.register=false");
  }

  @Test
  void anOutageIsTriedAgain() {
    registry.failWith(503, "");
    assertThatThrownBy(() -> stored(KEY, Map.of())).isInstanceOf(RetryLaterException.class);

    registry.recover();

    assertThat(printed(stored(KEY, Map.of("id", 1)))).contains("\"after\":{\"id\":1}");
  }

  @Test
  void withoutRegisteringItUsesWhatSomebodyElseRegistered() {
    RowFormat lookingUp = new AvroRowFormat(subjects(false));
    assertThatThrownBy(() -> lookingUp.encoder(TOPIC, KEY, null, SOURCE))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll(TOPIC + "-value", "registry.register=true");

    int id =
        registry.register(
            TOPIC + "-value",
            AvroRowSchemas.envelope(TOPIC, EnvelopeTypes.envelope(KEY)).toString());
    byte[] value = lookingUp.encoder(TOPIC, KEY, null, SOURCE).value(RowChange.TRUNCATE, 1, 0);

    assertThat(SchemaId.of(value)).contains(new SchemaId(SchemaId.Framing.CONFLUENT, id));
    assertThat(registry.requests()).noneMatch(request -> request.endsWith("/versions"));
  }

  @Test
  void aDamagedRecordIsRefusedWithoutItsValues() {
    byte[] value = stored(rowOf(field("note", ValueKind.STRING)), Map.of("note", "private"));

    for (int length = 5; length <= value.length + 1; length++) {
      byte[] damaged = Arrays.copyOf(value, length);
      if (length != value.length) {
        assertThatThrownBy(() -> decoder.of(damaged))
            .isInstanceOf(ActionRequiredException.class)
            .hasNoCause()
            .hasMessageNotContaining("private");
      }
    }
  }

  @Test
  void printingNeedsARegistryOnlyForAvroAndOneThatHasTheSchema() {
    byte[] json = "{\"id\":1}".getBytes(UTF_8);
    byte[] avro = {0, 0, 0, 0, 7, 0};

    assertThat(new RegistryJson(null).of(json)).isEqualTo(json);
    assertThatThrownBy(() -> new RegistryJson(null).of(avro))
        .isInstanceOf(UsageException.class)
        .hasMessageContaining("registry.url");
    assertThatThrownBy(() -> decoder.of(avro))
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll("schema 7", "registry.url");
  }

  private RowSubjects subjects(boolean registers) {
    return new SchemaRegistry(
            List.of(URI.create(registry.url())), Map.of(), Duration.ofMinutes(1), text -> text)
        .rowSubjects(registers);
  }

  private static RowField decimal(int precision) {
    return new RowField(3, "total", ValueKind.DECIMAL, precision, 2, false, null, List.of());
  }

  private byte[] stored(RowField row, Map<String, ?> values) {
    return format
        .encoder(TOPIC, row, null, SOURCE)
        .value(RowChange.between(null, encode(row, values)), 1, 0);
  }

  private String printed(byte[] stored) {
    return new String(decoder.of(stored), UTF_8);
  }

  private Schema schemaOf(byte[] stored) {
    return new Schema.Parser(NameValidator.STRICT_VALIDATOR)
        .parse(subjects.schemaOf(SchemaId.of(stored).orElseThrow()));
  }

  private GenericRecord read(byte[] stored, Schema reader) throws IOException {
    GenericData data = new GenericData();
    data.addLogicalTypeConversion(new Conversions.DecimalConversion());
    BinaryDecoder in = DecoderFactory.get().binaryDecoder(stored, 5, stored.length - 5, null);
    GenericRecord record =
        new GenericDatumReader<GenericRecord>(schemaOf(stored), reader, data).read(null, in);
    assertThat(in.isEnd()).isTrue();
    return record;
  }

  private static Object plain(Object value) {
    Map<Object, Object> entries = new LinkedHashMap<>();
    if (value instanceof GenericRecord record) {
      record
          .getSchema()
          .getFields()
          .forEach(field -> entries.put(field.name(), plain(record.get(field.pos()))));
      return entries;
    } else if (value instanceof Map<?, ?> map) {
      map.forEach((key, item) -> entries.put(plain(key), plain(item)));
      return entries;
    } else if (value instanceof List<?> list) {
      return list.stream().map(AvroRowFormatTest::plain).toList();
    }
    return value instanceof CharSequence text ? text.toString() : value;
  }
}
