package io.snapfeed.fuzz;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.snapfeed.event.Content;
import io.snapfeed.event.ContentFile;
import io.snapfeed.iceberg.data.DataReader;
import io.snapfeed.iceberg.data.DataResources;
import io.snapfeed.iceberg.data.DataRows;
import io.snapfeed.iceberg.data.DecoderMemory;
import io.snapfeed.iceberg.data.FileFooter;
import io.snapfeed.iceberg.data.RowBatch;
import io.snapfeed.iceberg.data.RowSelection;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.metadata.SchemaParser;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.testing.Lake;
import io.snapfeed.testing.rows.RowTable;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowJson;
import io.snapfeed.value.RowReader;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.JsonUtil;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.Variants;
import org.roaringbitmap.RoaringBitmap;

/** Writes data files with columns of many types, and reads any bytes as such a file. */
final class DataFileInputs {
  private static final int ROWS = 24;
  private static final int LAST_FLAT_ID = 11;
  private static final int BUFFER_BYTES = 64 << 10;

  /** A few bytes can rightly hold millions of equal rows, which would look like a hang. */
  private static final int MAX_ROWS = 10_000;

  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "flag", Types.BooleanType.get()),
          optional(3, "count", Types.IntegerType.get()),
          optional(4, "ratio", Types.DoubleType.get()),
          optional(5, "total", Types.DecimalType.of(38, 2)),
          optional(6, "day", Types.DateType.get()),
          optional(7, "opens", Types.TimeType.get()),
          optional(8, "at", Types.TimestampType.withZone()),
          optional(9, "note", Types.StringType.get()),
          optional(10, "token", Types.UUIDType.get()),
          optional(11, "photo", Types.BinaryType.get()),
          optional(12, "tags", Types.ListType.ofOptional(14, Types.StringType.get())),
          optional(13, "extra", Types.VariantType.get()));
  private static final RowField ALL =
      RowField.of(
          JsonUtil.parse(org.apache.iceberg.SchemaParser.toJson(SCHEMA), SchemaParser::parse));

  /** Parquet files are decoded by the project's own code only if all wanted columns are flat. */
  private static final RowField FLAT =
      ALL.select(IntStream.rangeClosed(1, LAST_FLAT_ID).boxed().toList());

  private DataFileInputs() {}

  /**
   * One file that is not compressed, so that a changed byte is a changed value, and one that is.
   */
  static List<byte[]> seeds(Lake lake, FileFormat format) throws IOException {
    // Iceberg cannot write a variant to ORC.
    Schema schema = format == FileFormat.ORC ? new Schema(SCHEMA.columns().subList(0, 12)) : SCHEMA;
    RowTable table =
        RowTable.create(lake, "rows." + format, 3, schema, PartitionSpec.unpartitioned())
            .writing(format);
    List<Record> rows = IntStream.range(0, ROWS).mapToObj(id -> row(table, id)).toList();
    List<byte[]> seeds = new ArrayList<>();
    for (String codec : List.of(format == FileFormat.ORC ? "none" : "uncompressed", "zstd")) {
      table
          .table()
          .updateProperties()
          .set("write" + format.addExtension("") + ".compression-codec", codec)
          .set("write.parquet.page-row-limit", "" + ROWS / 2)
          .set("write.parquet.row-group-check-min-record-count", "1")
          .commit();
      seeds.add(Files.readAllBytes(Path.of(table.write(rows).get(0).location())));
    }
    return seeds;
  }

  /** Reads the footer, all rows, and the flat columns of some rows in batches. */
  static void read(TableFiles files, TableTypes types, Path file, String format)
      throws IOException {
    ContentFile described =
        new ContentFile(
            file.toString(),
            Content.DATA,
            format,
            0,
            Map.of(),
            ROWS,
            Files.size(file),
            1,
            1L,
            null,
            null,
            null,
            null,
            null,
            null,
            null);
    DataReader reader =
        new DataReader(
            files,
            types,
            DataResources.plain(new DecoderMemory(32 << 20, 32 << 20, file.getParent())));
    RowSelection first = RowSelection.only(RoaringBitmap.bitmapOfRange(0, MAX_ROWS));
    RowSelection some = RowSelection.only(RoaringBitmap.bitmapOf(1, 2, ROWS - 2));

    FileFooter.read(
        files.ranged(described.path(), described.sizeBytes()), format, /* withSchema= */ true);
    for (RowField type : List.of(FLAT, ALL)) {
      try (DataRows rows = reader.open(described, type, first, BUFFER_BYTES)) {
        rows.forEach(row -> new RowJson(type).text(new RowReader(row)));
      }
    }
    try (DataRows rows = reader.open(described, FLAT, some, BUFFER_BYTES).keepColumnsApart()) {
      for (boolean isLast = false; !isLast; ) {
        Supplier<RowBatch> next = rows.nextBatch(BUFFER_BYTES, Long.MAX_VALUE);
        isLast = next.get().isLast();
        while (next != null) {
          RowBatch batch = next.get();
          IntStream.range(0, batch.rows().size()).forEach(batch.rows()::get);
          next = batch.rest();
        }
      }
    }
  }

  /** Some columns repeat their values and so get a dictionary, and some rows are empty. */
  private static Record row(RowTable table, int id) {
    if (id % 5 == 4) {
      return table.row((long) id);
    }
    Record row =
        table.row(
            (long) id,
            id % 2 == 0,
            id % 3,
            id / 7.0,
            BigDecimal.valueOf(-1250L * id, 2),
            LocalDate.ofEpochDay(id % 2),
            LocalTime.ofSecondOfDay(id),
            OffsetDateTime.parse("2024-03-01T10:11:12Z").plusDays(id),
            "é " + id % 2,
            new UUID(1, id),
            ByteBuffer.wrap(new byte[] {(byte) id, -1}),
            List.of("a", "b"));
    if (row.size() == SCHEMA.columns().size()) {
      row.setField("extra", Variant.of(Variants.emptyMetadata(), Variants.of("v" + id)));
    }
    return row;
  }
}
