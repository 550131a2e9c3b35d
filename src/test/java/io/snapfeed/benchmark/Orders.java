package io.snapfeed.benchmark;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** The rows of the row benchmarks. An id and a revision decide all other values. */
final class Orders {
  static final Schema SCHEMA =
      new Schema(
          List.of(
              required(1, "id", Types.LongType.get()),
              required(2, "revision", Types.IntegerType.get()),
              optional(3, "customer", Types.LongType.get()),
              optional(4, "status", Types.StringType.get()),
              optional(5, "city", Types.StringType.get()),
              optional(6, "email", Types.StringType.get()),
              optional(7, "note", Types.StringType.get()),
              optional(8, "total", Types.DecimalType.of(12, 2)),
              optional(9, "weight", Types.DoubleType.get()),
              optional(10, "paid", Types.BooleanType.get()),
              optional(11, "due", Types.DateType.get()),
              optional(12, "created", Types.TimestampType.withZone())),
          Set.of(1));

  private static final List<String> STATUSES = List.of("new", "packed", "shipped", "returned");
  private static final OffsetDateTime FIRST =
      LocalDate.of(2024, 1, 1).atStartOfDay().atOffset(ZoneOffset.UTC);
  private static final GenericRecord EMPTY = GenericRecord.create(SCHEMA);

  private Orders() {}

  static Record row(long id, int revision) {
    SplittableRandom random = new SplittableRandom(fingerprint(id, revision));
    long customer = random.nextLong(1_000_000);
    OffsetDateTime created = FIRST.plusSeconds(id).plusNanos(1000L * random.nextInt(1_000_000));
    Record row = EMPTY.copy();
    row.set(0, id);
    row.set(1, revision);
    row.set(2, customer);
    row.set(3, STATUSES.get(random.nextInt(STATUSES.size())));
    row.set(4, "City " + random.nextInt(2000));
    row.set(5, "customer" + customer + "@example.com");
    row.set(
        6, random.nextInt(4) == 0 ? null : "Leave at door " + Long.toHexString(random.nextLong()));
    row.set(7, BigDecimal.valueOf(random.nextLong(1_000_000), 2));
    row.set(8, random.nextInt(400_000) / 8.0);
    row.set(9, random.nextBoolean());
    row.set(10, created.toLocalDate().plusDays(random.nextInt(30)));
    row.set(11, created);
    return row;
  }

  static long fingerprint(long id, int revision) {
    return new SplittableRandom(id ^ ((long) revision << 48)).nextLong();
  }
}
