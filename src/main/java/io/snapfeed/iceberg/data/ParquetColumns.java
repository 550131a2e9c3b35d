package io.snapfeed.iceberg.data;

import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * A Parquet file. Parquet's own reader holds a whole row group in memory and cannot skip pages for
 * Iceberg's, so each column is read on its own here, a page at a time.
 */
final class ParquetColumns implements FileColumns {
  /** Without Hadoop's default files, which would be parsed for each data file. */
  static final Configuration HADOOP = new Configuration(/* loadDefaults= */ false);

  private final BufferedFile file;
  private final DecoderMemory.Share memory;
  private final @Nullable RowSelection expected;
  private final List<Types.NestedField> fields = new ArrayList<>();
  private final List<ParquetColumn> columns = new ArrayList<>();
  private final Iterator<BlockMetaData> laterGroups;
  private final boolean hasOwnIds;
  private final Set<Integer> unsignedIds;
  private @Nullable ParquetGroup group;
  private long groupEnd;
  private long position;

  /** The rows that are expected, if any, are fetched ahead. */
  ParquetColumns(
      BufferedFile file,
      RowField type,
      @Nullable RowSelection expected,
      ParquetDecoding decoding,
      ImportedNames imported,
      DecoderMemory.Share memory)
      throws IOException {
    this.file = file;
    this.memory = memory;
    this.expected = expected;
    ParquetMetadata footer = footer(file);
    MessageType stored = footer.getFileMetaData().getSchema();
    MessageType written = ParquetTypes.modern(stored);
    this.laterGroups = footer.getBlocks().iterator();
    this.hasOwnIds = ParquetSchemaUtil.hasIds(written);
    MessageType numbered =
        hasOwnIds
            ? written
            : ParquetSchemaUtil.applyNameMapping(
                written,
                imported.mappingFor(
                    file.location(), written.getFields().stream().map(Type::getName).toList()));
    this.unsignedIds = ParquetTypes.unsignedIds(numbered);
    Map<Integer, RowField> wanted = new HashMap<>();
    type.children().forEach(field -> wanted.put(field.id(), field));
    Set<Integer> variants =
        type.withDescendants()
            .filter(field -> field.kind() == ValueKind.VARIANT)
            .map(RowField::id)
            .collect(Collectors.toSet());
    for (Type field : numbered.getFields()) {
      RowField asked = field.getId() == null ? null : wanted.get(field.getId().intValue());
      if (asked != null) {
        MessageType alone =
            new MessageType(written.getName(), ParquetTypes.inIcebergsTerms(field, variants));
        Type asStored = stored.getType(field.getName());
        add(
            alone,
            asStored,
            decoding == ParquetDecoding.DIRECT && asStored.isPrimitive() && field.isPrimitive()
                ? PlainType.of(asStored.asPrimitiveType(), asked).orElse(null)
                : null);
      }
    }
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
  public Set<Integer> unsignedIds() {
    return unsignedIds;
  }

  @Override
  public boolean advanceTo(long target) throws IOException {
    position = target;
    while (position >= groupEnd && laterGroups.hasNext()) {
      BlockMetaData next = laterGroups.next();
      long start = groupEnd;
      groupEnd += next.getRowCount();
      if (position < groupEnd) {
        enter(next, start);
      }
    }
    return position < groupEnd;
  }

  @Override
  public @Nullable CellRange range(int column) throws IOException {
    return columns.get(column).pageOf(position);
  }

  @Override
  public long rangeEnd() {
    return groupEnd;
  }

  @Override
  public @Nullable Object value(int column) throws IOException {
    return columns.get(column).read(position);
  }

  @Override
  public void close() {
    if (group != null) {
      group.close();
    }
  }

  private void add(MessageType alone, Type asStored, @Nullable PlainType plainType) {
    Schema schema = ParquetSchemaUtil.convertAndPrune(alone);
    if (!schema.columns().isEmpty()) {
      List<ColumnPath> paths =
          new MessageType("", asStored).getPaths().stream().map(ColumnPath::get).toList();
      fields.add(schema.columns().get(0));
      columns.add(new ParquetColumn(schema, alone, paths, plainType));
    }
  }

  private void enter(BlockMetaData next, long start) throws IOException {
    close();
    ParquetGroup entered = new ParquetGroup(next, start, leavesOf(column -> true), file, memory);
    group = entered;
    if (expected != null) {
      entered.fetchAhead(expected, leavesOf(ParquetColumn::hasOneValueARow));
    }
    columns.forEach(column -> column.enter(entered));
  }

  private Set<ColumnPath> leavesOf(Predicate<ParquetColumn> which) {
    return columns.stream()
        .filter(which)
        .flatMap(column -> column.storedPaths().stream())
        .collect(Collectors.toSet());
  }

  static ParquetMetadata footer(BufferedFile file) throws IOException {
    InputFile input =
        new InputFile() {
          @Override
          public long getLength() {
            return file.length();
          }

          @Override
          public SeekableInputStream newStream() {
            FileWindow window = FileWindow.narrow(file);
            return new DelegatingSeekableInputStream(window) {
              @Override
              public long getPos() {
                return window.getPos();
              }

              @Override
              public void seek(long target) {
                window.seek(target);
              }
            };
          }
        };
    ParquetReadOptions options =
        ParquetReadOptions.builder(new PlainParquetConfiguration())
            .withCodecFactory(new CodecFactory(HADOOP, 0))
            .build();
    return ParquetFileReader.readFooter(input, options, input.newStream());
  }
}
