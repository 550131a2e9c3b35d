package io.snapfeed.testing.rows;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.snapfeed.testing.Lake;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;

/** A table with a column of most types. Row 1 has a value in each, and row 2 in none. */
public final class ManyTypes {
  private static final Types.StructType PLACE =
      Types.StructType.of(optional(30, "city", Types.StringType.get()));
  private static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, "id", Types.LongType.get()),
              optional(2, "flag", Types.BooleanType.get()),
              optional(3, "Item Count", Types.IntegerType.get()),
              optional(4, "ratio", Types.FloatType.get()),
              optional(5, "ceiling", Types.DoubleType.get()),
              optional(6, "missing", Types.DoubleType.get()),
              optional(7, "total", Types.DecimalType.of(38, 2)),
              optional(8, "born", Types.DateType.get()),
              optional(9, "opens", Types.TimeType.get()),
              optional(10, "seen", Types.TimestampType.withoutZone()),
              optional(11, "seen_tz", Types.TimestampType.withZone()),
              optional(12, "seen_ns", Types.TimestampNanoType.withoutZone()),
              optional(13, "seen_tz_ns", Types.TimestampNanoType.withZone()),
              optional(14, "note", Types.StringType.get()),
              optional(15, "token", Types.UUIDType.get()),
              optional(16, "photo", Types.BinaryType.get()),
              optional(17, "extra", Types.VariantType.get()),
              optional(18, "later", Types.UnknownType.get()),
              optional(19, "tags", Types.ListType.ofOptional(31, Types.StringType.get())),
              optional(20, "sizes", Types.ListType.ofOptional(32, Types.LongType.get())),
              optional(
                  21,
                  "labels",
                  Types.MapType.ofOptional(33, 34, Types.StringType.get(), Types.StringType.get())),
              optional(22, "place", PLACE)),
          Set.of(1));

  private ManyTypes() {}

  public static RowTable create(Lake lake, String name) {
    RowTable table = RowTable.create(lake, name, 3, SCHEMA, PartitionSpec.unpartitioned());
    LocalDateTime micros = LocalDateTime.parse("2024-03-01T10:11:12.000001");
    LocalDateTime nanos = LocalDateTime.parse("2024-03-01T10:11:12.123456389");
    Record place = GenericRecord.create(PLACE).copy("city", "Oslo");
    return table.append(
        table.row(
            1L,
            true,
            7,
            0.1f,
            Double.POSITIVE_INFINITY,
            Double.NaN,
            new BigDecimal("-123456789012345678901234567890.50"),
            LocalDate.parse("1969-07-20"),
            LocalTime.parse("23:59:00.123456"),
            micros,
            micros.atOffset(ZoneOffset.UTC),
            nanos,
            nanos.atOffset(ZoneOffset.UTC),
            "a \"b\"",
            UUID.fromString("f79c3e09-677c-4bbd-a479-3f349cb785e7"),
            ByteBuffer.wrap(new byte[] {1, -1}),
            Variant.of(Variants.emptyMetadata(), Variants.of(42)),
            null,
            List.of("a", "b"),
            List.of(1L, 2L),
            Map.of("k", "v"),
            place),
        table.row(2L));
  }
}
