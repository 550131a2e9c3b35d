package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.value.RowField;
import io.snapfeed.value.ValueKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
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

  private final CodecFactory codecs = new CodecFactory(HADOOP, 0);
  private final List<Types.NestedField> fields = new ArrayList<>();
  private final List<ParquetColumn> columns = new ArrayList<>();
  private final Iterator<BlockMetaData> laterGroups;
  private final boolean hasOwnIds;
  private final Set<Integer> unsignedIds;
  private @Nullable BlockMetaData group;
  private long groupStart;
  private long groupEnd;
  private long position;

  ParquetColumns(
      BufferedFile file, RowField type, ImportedNames imported, DecoderMemory.Share memory)
      throws IOException {
    ParquetMetadata footer = footer(file, codecs);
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
    Set<Integer> wanted = FileColumns.topLevelIds(type);
    Set<Integer> variants =
        type.withDescendants()
            .filter(field -> field.kind() == ValueKind.VARIANT)
            .map(RowField::id)
            .collect(Collectors.toSet());
    List<MessageType> alone =
        numbered.getFields().stream()
            .filter(field -> ParquetTypes.hasIdIn(wanted, field))
            .map(
                field ->
                    new MessageType(
                        written.getName(), ParquetTypes.inIcebergsTerms(field, variants)))
            .toList();
    int leaves = alone.stream().mapToInt(column -> column.getColumns().size()).sum();
    for (MessageType column : alone) {
      Schema schema = ParquetSchemaUtil.convertAndPrune(column);
      if (!schema.columns().isEmpty()) {
        fields.add(schema.columns().get(0));
        columns.add(
            new ParquetColumn(
                schema,
                column,
                new MessageType("", stored.getType(column.getFieldName(0))).getPaths(),
                chunk ->
                    new ParquetPages(file, chunk, codecs, file.bufferBytes() / leaves, memory)));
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
  public boolean advanceTo(long target) {
    position = target;
    while (position >= groupEnd && laterGroups.hasNext()) {
      group = laterGroups.next();
      groupStart = groupEnd;
      groupEnd += group.getRowCount();
    }
    return position < groupEnd;
  }

  @Override
  public @Nullable Object value(int column) throws IOException {
    return columns.get(column).read(requireNonNull(group), position - groupStart);
  }

  @Override
  public void close() {
    codecs.release();
  }

  static ParquetMetadata footer(BufferedFile file, CodecFactory codecs) throws IOException {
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
            .withCodecFactory(codecs)
            .build();
    return ParquetFileReader.readFooter(input, options, input.newStream());
  }
}
