package io.snapfeed.iceberg.data;

import io.snapfeed.event.TableSchema;
import io.snapfeed.iceberg.metadata.SchemaParser;
import io.snapfeed.iceberg.storage.RangedFile;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.orc.ORCSchemaUtil;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.util.JsonUtil;
import org.apache.orc.Reader;
import org.apache.orc.TypeDescription;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * The columns that a data or delete file says it has, by its footer or, in Avro, its header.
 *
 * @param highestFieldId without ids, how many columns it has, since readers may go by their places
 * @param schema empty without ids, or if it was not asked for
 */
public record FileFooter(boolean hasIds, int highestFieldId, TableSchema schema) {
  private static final TableSchema NO_COLUMNS = new TableSchema(0, List.of(), List.of());
  private static final int BUFFER_BYTES = 64 << 10;

  /** Those above are Iceberg's own, such as that of {@code _row_id}. */
  private static final int MAX_FIELD_ID = Integer.MAX_VALUE - 200;

  /** Translating the schema costs more than reading it, so it is done only on request. */
  public static FileFooter read(RangedFile file, String format, boolean withSchema) {
    BufferedFile bytes = new BufferedFile(file, file::read, BUFFER_BYTES, Runnable::run);
    DecodeFailures failures = new DecodeFailures(file.location(), format);
    try {
      Stored stored =
          switch (format) {
            case "parquet" -> parquet(bytes);
            case "orc" -> orc(bytes);
            case "avro" -> avro(bytes);
            default -> throw failures.unknownFormat();
          };
      int highest = stored.ids.filter(id -> id <= MAX_FIELD_ID).max().orElse(-1);
      return highest < 0
          ? new FileFooter(false, stored.width, NO_COLUMNS)
          : new FileFooter(true, highest, withSchema ? flat(stored.schema.get()) : NO_COLUMNS);
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      throw failures.explain(e, bytes);
    }
  }

  private record Stored(int width, IntStream ids, Supplier<Schema> schema) {}

  private static Stored parquet(BufferedFile bytes) throws IOException {
    MessageType written = ParquetColumns.footer(bytes).getFileMetaData().getSchema();
    return new Stored(
        written.getFieldCount(),
        written.getFields().stream().flatMapToInt(FileFooter::idsIn),
        () -> ParquetSchemaUtil.convertAndPrune(ParquetTypes.modern(written)));
  }

  private static IntStream idsIn(Type field) {
    return IntStream.concat(
        Stream.ofNullable(field.getId()).mapToInt(Type.ID::intValue),
        field.isPrimitive()
            ? IntStream.empty()
            : field.asGroupType().getFields().stream().flatMapToInt(FileFooter::idsIn));
  }

  private static Stored orc(BufferedFile bytes) throws IOException {
    try (Reader file = OrcColumns.open(bytes)) {
      TypeDescription written = file.getSchema();
      return new Stored(
          written.getChildren().size(),
          IntStream.rangeClosed(1, written.getMaximumId())
              .mapToObj(written::findSubtype)
              .flatMap(column -> OrcColumns.idOf(column).stream())
              .mapToInt(id -> id),
          () -> ORCSchemaUtil.convert(written));
    }
  }

  private static Stored avro(BufferedFile bytes) throws IOException {
    try (DataFileStream<?> file = AvroColumns.open(bytes, new GenericDatumReader<>())) {
      org.apache.avro.Schema written = file.getSchema();
      Schema schema =
          written.getFields().stream().anyMatch(AvroSchemaUtil::hasFieldId)
              ? AvroSchemaUtil.toIceberg(written)
              : new Schema();
      return new Stored(
          written.getFields().size(),
          schema.idToName().keySet().stream().mapToInt(id -> id),
          () -> schema);
    }
  }

  private static TableSchema flat(Schema schema) {
    return JsonUtil.parse(org.apache.iceberg.SchemaParser.toJson(schema), SchemaParser::parse);
  }
}
