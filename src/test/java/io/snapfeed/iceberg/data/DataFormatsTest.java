package io.snapfeed.iceberg.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.snapfeed.error.ActionRequiredException;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.rows.PlainFiles;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.testing.rows.TableChanges;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.Variants;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What is read from each file format, and what is refused. */
class DataFormatsTest {
  private static final String TABLE = "lake.db.t";

  @TempDir Path folder;
  private Lake lake;

  @BeforeEach
  void openLake() {
    lake = Lake.onDisk(folder);
  }

  @AfterEach
  void closeLake() {
    lake.close();
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void everyTypeHasItsSpelling(FileFormat format) {
    Types.StructType point =
        Types.StructType.of(Types.NestedField.optional(0, "x", Types.IntegerType.get()));
    VariantMetadata names = Variants.metadata("b", "a");
    ShreddedObject object = Variants.object(names);
    object.put("b", Variants.of(new BigDecimal("1.50")));
    object.put("a", Variants.ofIsoDate("2024-02-29"));
    LocalDateTime early = LocalDateTime.parse("1969-12-31T23:59:59.000001");
    List<Cell> all =
        List.of(
            new Cell(Types.BooleanType.get(), true, "true"),
            new Cell(Types.IntegerType.get(), Integer.MIN_VALUE, "-2147483648"),
            new Cell(Types.LongType.get(), Long.MAX_VALUE, "9223372036854775807"),
            new Cell(Types.FloatType.get(), 0.1f, "0.1"),
            new Cell(Types.DoubleType.get(), Double.NaN, "\"NaN\""),
            new Cell(Types.DoubleType.get(), Double.NEGATIVE_INFINITY, "\"-Infinity\""),
            new Cell(
                Types.DecimalType.of(38, 10), new BigDecimal("-0.0000000100"), "\"-0.0000000100\""),
            new Cell(Types.DateType.get(), LocalDate.parse("1500-02-28"), "\"1500-02-28\""),
            new Cell(Types.TimeType.get(), LocalTime.parse("23:59"), "\"23:59:00\""),
            new Cell(
                Types.TimestampType.withoutZone(),
                early.minusDays(1),
                "\"1969-12-30T23:59:59.000001\""),
            new Cell(
                Types.TimestampType.withZone(),
                OffsetDateTime.parse("2024-03-01T10:11:12+02:00"),
                "\"2024-03-01T08:11:12Z\""),
            new Cell(
                Types.TimestampNanoType.withoutZone(),
                LocalDateTime.parse("2024-03-01T10:11:12.000000001"),
                "\"2024-03-01T10:11:12.000000001\""),
            new Cell(
                Types.TimestampNanoType.withZone(),
                OffsetDateTime.parse("2024-03-01T10:11:12.123456789Z"),
                "\"2024-03-01T10:11:12.123456789Z\""),
            new Cell(Types.StringType.get(), "a\"\u0000é😀", "\"a\\\"\\u0000é😀\""),
            new Cell(
                Types.UUIDType.get(), new UUID(1, -1), "\"00000000-0000-0001-ffff-ffffffffffff\""),
            new Cell(Types.FixedType.ofLength(2), new byte[] {0, -1}, "\"AP8=\""),
            new Cell(Types.BinaryType.get(), ByteBuffer.wrap(new byte[] {1}), "\"AQ==\""),
            new Cell(
                Types.VariantType.get(),
                Variant.of(names, object),
                "{\"a\":\"2024-02-29\",\"b\":1.5}"),
            new Cell(Types.UnknownType.get(), null, "null"),
            new Cell(point, GenericRecord.create(point), "{\"x\":null}"),
            new Cell(
                Types.ListType.ofOptional(0, Types.IntegerType.get()),
                Arrays.asList(1, null),
                "[1,null]"),
            new Cell(
                Types.MapType.ofOptional(0, 0, Types.StringType.get(), Types.IntegerType.get()),
                Map.of("b", 2, "a", 1),
                "{\"a\":1,\"b\":2}"),
            new Cell(
                Types.MapType.ofOptional(0, 0, Types.IntegerType.get(), Types.StringType.get()),
                Map.of(2, "b", -1, "a"),
                "[[-1,\"a\"],[2,\"b\"]]"));
    // Iceberg's library cannot write a variant to ORC.
    List<Cell> cells =
        all.stream()
            .filter(cell -> format != FileFormat.ORC || !cell.type().isVariantType())
            .toList();
    RowTable table = create(cells.stream().map(Cell::type).toList()).writing(format);

    table.append(table.row(cells.stream().map(Cell::value).toArray()), table.row());

    assertThat(changes().last())
        .containsExactly(
            cells.stream().map(Cell::json).collect(Collectors.joining(",", "c [", "]")),
            cells.stream().map(cell -> "null").collect(Collectors.joining(",", "c [", "]")));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void aFileWithNoneOfTheColumnsHasItsOwnNumberOfRows(FileFormat format) {
    RowTable table = create(List.of(Types.IntegerType.get())).writing(format);
    table.append(table.row(1), table.row(2), table.row(3));
    table
        .table()
        .updateSchema()
        .addColumn("later", Types.IntegerType.get())
        .deleteColumn("c0")
        .commit();

    assertThat(changes().rows()).hasSize(3).containsOnly("{\"later\":null}");
  }

  @Test
  void geometriesAreTheirBytes() {
    RowTable table = create(List.of(Types.GeometryType.crs84(), Types.GeographyType.crs84()));
    ByteBuffer origin = ByteBuffer.allocate(21).put(0, (byte) 1).put(1, (byte) 1);
    table.append(table.row(origin, origin));

    assertThat(changes().last())
        .containsExactly("c [\"AQEAAAAAAAAAAAAAAAAAAAAAAAAA\",\"AQEAAAAAAAAAAAAAAAAAAAAAAAAA\"]");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void anOldFileIsWidenedAndTakesDefaults(FileFormat format) {
    Types.StructType point =
        Types.StructType.of(Types.NestedField.optional(0, "x", Types.IntegerType.get()));
    RowTable table =
        create(List.of(Types.IntegerType.get(), Types.FloatType.get(), Types.DateType.get(), point))
            .writing(format);
    table.append(
        table.row(1, 0.1f, LocalDate.parse("2024-02-29"), GenericRecord.create(point).copy("x", 1)),
        table.row(2));
    table
        .table()
        .updateSchema()
        .updateColumn("c0", Types.LongType.get())
        .updateColumn("c1", Types.DoubleType.get())
        .addColumn("c3", "z", Types.DecimalType.of(4, 2), Literal.of(new BigDecimal("1.50")))
        .deleteColumn("c3.x")
        .addColumn("added", Types.BinaryType.get(), Literal.of(ByteBuffer.wrap(new byte[] {1})))
        .commit();
    // Iceberg's library cannot make this promotion of format v3 yet.
    Path metadata = Path.of(Lake.metadataLocation(table.table()));
    edit(
        metadata,
        bytes ->
            new String(bytes, UTF_8)
                .replaceFirst("(?s)(.*)\"date\"", "$1\"timestamp\"")
                .getBytes(UTF_8));

    assertThat(changes().rows())
        .containsExactly(
            "{\"c0\":1,\"c1\":0.10000000149011612,\"c2\":\"2024-02-29T00:00:00\",\"c3\":{\"z\":\"1.50\"},\"added\":\"AQ==\"}",
            "{\"c0\":2,\"c1\":null,\"c2\":null,\"c3\":null,\"added\":\"AQ==\"}");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void anImportedFileIsReadByItsPartitionAndTheNameMapping(FileFormat format) throws IOException {
    Schema schema = RowTable.ORDERS;
    RowTable table =
        RowTable.create(
            lake, "db.t", 2, schema, PartitionSpec.builderFor(schema).identity("region").build());
    table
        .table()
        .updateProperties()
        .set(DataReader.NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(schema)))
        .commit();
    Path file =
        PlainFiles.write(
            folder, format, Map.of("stray", "s", "note", "n", "region", "in the file"));
    table.table().newAppend().appendFile(PlainFiles.describe(table.table(), file, "eu")).commit();
    table.table().updateSchema().renameColumn("note", "remark").commit();

    assertThat(changes().rows()).containsExactly("{\"id\":7,\"region\":\"eu\",\"remark\":\"n\"}");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void withoutAMappingAFileIsReadOnlyIfItsNamesAndItsOrderAgree(FileFormat format)
      throws IOException {
    Table table =
        RowTable.create(
                lake,
                "db.t",
                2,
                new Schema(
                    Types.NestedField.optional(1, "note", Types.StringType.get()),
                    Types.NestedField.required(2, "id", Types.LongType.get())),
                PartitionSpec.unpartitioned())
            .table();
    table
        .newAppend()
        .appendFile(
            PlainFiles.describe(table, PlainFiles.write(folder, format, Map.of("note", "n"))))
        .commit();
    assertThat(changes().last()).containsExactly("c [\"n\",7]");

    Path shifted = PlainFiles.write(folder, format, Map.of());
    table.newAppend().appendFile(PlainFiles.describe(table, shifted)).commit();
    assertRefused(shifted, DataReader.NAME_MAPPING);
  }

  @Test
  void olderFormsOfParquetListsAndUnsignedNumbersKeepTheirValues() throws IOException {
    Type numbers = Types.ListType.ofOptional(0, Types.IntegerType.get());
    Table table =
        create(List.of(numbers, numbers, Types.LongType.get(), Types.IntegerType.get())).table();
    MessageType schema =
        MessageTypeParser.parseMessageType(
            """
            message old {
              optional group c0 (LIST) { repeated int32 array; }
              repeated int32 c1;
              optional int32 c2 (UINT_32);
              optional int32 c3 (UINT_32);
            }
            """);
    Group first = new SimpleGroup(schema).append("c1", 3).append("c1", 4).append("c2", -1);
    first.addGroup("c0").append("array", 1).append("array", 2);
    Group last = new SimpleGroup(schema).append("c1", 5).append("c2", 6).append("c3", 7);
    last.addGroup("c0");
    Path file = folder.resolve("old.parquet");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
      for (Group row : List.of(first, new SimpleGroup(schema), last)) {
        writer.write(row);
      }
    }
    table.newAppend().appendFile(PlainFiles.describe(table, file)).commit();

    assertThat(changes().last())
        .containsExactly(
            "c [[1,2],[3,4],4294967295,null]", "c [null,[],null,null]", "c [[],[5],6,7]");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void aFileWhoseColumnsDoNotFitTogetherGivesTheSameRowsInMorePasses(FileFormat format) {
    RowTable table = create(Collections.nCopies(9, Types.StringType.get())).writing(format);
    table.append(
        IntStream.range(0, 20_000)
            .mapToObj(
                row ->
                    table.row(
                        IntStream.range(0, 9)
                            .mapToObj(column -> column + " of the row " + row)
                            .toArray()))
            .toList());
    table.deletePositions(
        Map.of(table.tasks().get(0).file().location(), List.of(3L, 16_386L, 16_387L, 19_999L)));
    TableChanges tight = TableChanges.of(lake.properties(), TABLE, "rows.memory=1MiB");

    assertThat(tight.last()).hasSize(4).isEqualTo(changes().last());
    assertThat(tight.rows()).hasSize(19_996).isEqualTo(changes().rows());
  }

  @ParameterizedTest
  @CsvSource({"zstd, v1", "gzip, v2", "snappy, v2", "lz4_raw, v1", "uncompressed, v1"})
  void parquetHasManyCodecsAndTwoKindsOfPage(String codec, String pages) {
    RowTable table = RowTable.create(lake, "db.t", 3);
    table
        .table()
        .updateProperties()
        .set("write.parquet.compression-codec", codec)
        .set("write.parquet.page-version", pages)
        .set("write.parquet.page-row-limit", "300")
        .set("write.parquet.row-group-size-bytes", "20000")
        .commit();
    table.append(
        LongStream.range(0, 6000)
            .mapToObj(id -> table.row(id, id % 3 == 0 ? null : "r" + id % 7, "n" + id))
            .toList());

    table.deleteByPosition(row -> Set.of(0L, 1L, 901L, 5999L).contains(row.get(0)));

    assertThat(changes().last())
        .containsExactly(
            "d [0,null,\"n0\"]",
            "d [1,\"r1\",\"n1\"]",
            "d [901,\"r5\",\"n901\"]",
            "d [5999,\"r0\",\"n5999\"]");
  }

  @ParameterizedTest
  @EnumSource(names = {"ORC", "AVRO"})
  void farPositionsAreFoundInTheOtherFormats(FileFormat format) {
    RowTable table = RowTable.create(lake, "db.t", 2).writing(format);
    table.append(LongStream.range(0, 25_000).mapToObj(id -> table.row(id)).toList());

    table.deleteByPosition(row -> Set.of(300L, 20_001L, 24_999L).contains(row.get(0)));

    assertThat(changes().last())
        .containsExactly("d [300,null,null]", "d [20001,null,null]", "d [24999,null,null]");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void aFileThatIsCutOffDamagedOrGoneIsNamed(FileFormat format) throws IOException {
    RowTable table = RowTable.create(lake, "db.t", 2).writing(format);
    table.append(LongStream.range(0, 500).mapToObj(id -> table.row(id, "private-" + id)).toList());
    Path file = Path.of(table.tasks().get(0).file().location());
    byte[] whole = Files.readAllBytes(file);

    Files.write(file, Arrays.copyOf(whole, whole.length / 2));
    assertRefused(file, "ends before");

    byte[] damaged = whole.clone();
    Arrays.fill(damaged, whole.length / 2, whole.length - 4, (byte) 0x7F);
    Files.write(file, damaged);
    assertRefused(file, "Restore the file");

    Files.delete(file);
    assertRefused(file, "does not exist");
  }

  @Test
  void oneWrongBitInAParquetPageIsNoticed() {
    RowTable table = RowTable.create(lake, "db.t", 2);
    table
        .table()
        .updateProperties()
        .set("write.parquet.compression-codec", "uncompressed")
        .commit();
    table.append(table.row(1L, "private-value"));
    Path file = Path.of(table.tasks().get(0).file().location());

    edit(
        file,
        bytes ->
            new String(bytes, StandardCharsets.ISO_8859_1)
                .replace("private-value", "private-valud")
                .getBytes(StandardCharsets.ISO_8859_1));

    assertRefused(file, "checksum");
  }

  @Test
  void anEncryptedFileIsSaidToBe() throws IOException {
    RowTable table = RowTable.create(lake, "db.t", 2);
    Path file = folder.resolve("sealed.parquet");
    var schema = SchemaBuilder.record("r").fields().requiredLong("id").endRecord();
    try (var writer =
        AvroParquetWriter.builder(new LocalOutputFile(file))
            .withSchema(schema)
            .withEncryption(
                FileEncryptionProperties.builder("sixteen bytes ok".getBytes(UTF_8)).build())
            .build()) {
      writer.write(new GenericRecordBuilder(schema).set("id", 1L).build());
    }
    table.table().newAppend().appendFile(PlainFiles.describe(table.table(), file)).commit();

    assertRefused(file, "it is encrypted");
  }

  private void assertRefused(Path file, String why) {
    assertThatThrownBy(() -> changes().last())
        .isInstanceOf(ActionRequiredException.class)
        .hasMessageContainingAll(file.toString(), why)
        .satisfies(
            failure ->
                assertThat(org.assertj.core.util.Throwables.getStackTrace(failure))
                    .doesNotContain("private-"));
  }

  private TableChanges changes() {
    return TableChanges.of(lake.properties(), TABLE);
  }

  private RowTable create(List<Type> types) {
    Types.StructType struct =
        Types.StructType.of(
            IntStream.range(0, types.size())
                .mapToObj(i -> Types.NestedField.optional(0, "c" + i, types.get(i)))
                .toList());
    Type numbered = TypeUtil.assignFreshIds(struct, new AtomicInteger()::incrementAndGet);
    return RowTable.create(
        lake,
        "db.t",
        3,
        new Schema(numbered.asStructType().fields()),
        PartitionSpec.unpartitioned());
  }

  private static void edit(Path file, UnaryOperator<byte[]> change) {
    try {
      Files.write(file, change.apply(Files.readAllBytes(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private record Cell(Type type, Object value, String json) {}
}
