package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.value.RowField;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.avro.Schema;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.avro.PlannedDataReader;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** An Avro data file, which can only be read from its start. */
final class AvroColumns implements FileColumns {
  static {
    try {
      // It tells Avro of Iceberg's logical types for maps and variants, before any schema is
      // parsed.
      MethodHandles.lookup().ensureInitialized(org.apache.iceberg.avro.Avro.class);
    } catch (IllegalAccessException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private final String location;
  private final long claimedRows;
  private final List<Types.NestedField> fields = new ArrayList<>();
  private final DataFileStream<Record> rows;
  private boolean hasOwnIds;
  private @Nullable Record row;
  private long nextPosition;

  /** Avro cannot tell a file that was cut off, so the manifest's count of rows must. */
  AvroColumns(BufferedFile file, RowField type, ImportedNames imported, long claimedRows)
      throws IOException {
    this.location = file.location();
    this.claimedRows = claimedRows;
    FileWindow in = window(file);
    this.rows =
        new DataFileStream<>(
            new AvroFrames(in, file.length()),
            new Decoding(FileColumns.topLevelIds(type), imported));
    in.expect(List.of(new ByteRange(0, file.length())));
  }

  /** Reads the header. */
  static <T> DataFileStream<T> open(BufferedFile file, DatumReader<T> reader) throws IOException {
    return new DataFileStream<>(new AvroFrames(window(file), file.length()), reader);
  }

  private static FileWindow window(BufferedFile file) {
    FileWindow in = new FileWindow(file, 0, file.length(), file.bufferBytes());
    in.jump(0, 0);
    return in;
  }

  @Override
  public List<Types.NestedField> columns() {
    return fields;
  }

  @Override
  public boolean hasOwnIds() {
    return hasOwnIds;
  }

  @Override
  public boolean advanceTo(long position) throws IOException {
    for (; nextPosition <= position; nextPosition++) {
      if (rows.hasNext()) {
        row = rows.next(null);
      } else if (nextPosition < claimedRows) {
        throw DecodeFailures.corrupt(
            location, "it ends after %d of its %d rows".formatted(nextPosition, claimedRows));
      } else {
        return false;
      }
    }
    return true;
  }

  @Override
  public @Nullable Object value(int column) {
    return requireNonNull(row).get(column);
  }

  @Override
  public void close() throws IOException {
    rows.close();
  }

  /** Chooses the columns once the file's header has been read. */
  private final class Decoding implements DatumReader<Record> {
    private final Set<Integer> wanted;
    private final ImportedNames imported;
    private @Nullable PlannedDataReader<Record> reader;
    private int lastSpareId = RowField.NO_ID;

    Decoding(Set<Integer> wanted, ImportedNames imported) {
      this.wanted = wanted;
      this.imported = imported;
    }

    @Override
    public void setSchema(Schema written) {
      hasOwnIds = written.getFields().stream().anyMatch(AvroSchemaUtil::hasFieldId);
      Schema numbered =
          hasOwnIds
              ? written
              : AvroSchemaUtil.applyNameMapping(
                  written,
                  imported.mappingFor(
                      location, written.getFields().stream().map(Schema.Field::name).toList()));
      numberTheRest(numbered);
      for (Schema.Field field : numbered.getFields()) {
        int id = AvroSchemaUtil.getFieldId(field);
        if (wanted.contains(id)) {
          fields.add(
              Types.NestedField.optional(id, field.name(), AvroSchemaUtil.convert(field.schema())));
        }
      }
      reader = PlannedDataReader.create(new org.apache.iceberg.Schema(fields), NO_FIRST_ROW_ID);
      reader.setSchema(numbered);
      reader.setRowPositionSupplier(() -> 0L);
    }

    @Override
    public Record read(Record reuse, Decoder in) throws IOException {
      return requireNonNull(reader).read(reuse, in);
    }

    /** Iceberg would give a field without an id one that a column of the table may have. */
    private void numberTheRest(Schema schema) {
      switch (schema.getType()) {
        case RECORD -> {
          for (Schema.Field field : schema.getFields()) {
            number(field, AvroSchemaUtil.FIELD_ID_PROP);
            numberTheRest(field.schema());
          }
        }
        case ARRAY -> {
          number(schema, AvroSchemaUtil.ELEMENT_ID_PROP);
          numberTheRest(schema.getElementType());
        }
        case MAP -> {
          number(schema, AvroSchemaUtil.KEY_ID_PROP);
          number(schema, AvroSchemaUtil.VALUE_ID_PROP);
          numberTheRest(schema.getValueType());
        }
        case UNION -> schema.getTypes().forEach(this::numberTheRest);
        default -> {}
      }
    }

    private void number(org.apache.avro.JsonProperties part, String property) {
      if (part.getObjectProp(property) == null) {
        part.addProp(property, --lastSpareId);
      }
    }
  }
}
