package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.value.RowField;
import java.io.EOFException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.orc.GenericOrcReader;
import org.apache.iceberg.mapping.MappedField;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.orc.ORCSchemaUtil;
import org.apache.iceberg.orc.OrcRowReader;
import org.apache.iceberg.types.Types;
import org.apache.orc.ColumnStatistics;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.orc.StripeInformation;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.util.StreamWrapperFileSystem;
import org.jspecify.annotations.Nullable;

/** An ORC file, which ORC's reader fetches a stripe at a time. */
final class OrcColumns implements FileColumns {
  private static final String ID = "iceberg.id";
  private static final int BATCH_ROWS = 256;

  /** ORC's usual distance between two places that it can seek to. */
  private static final int ROWS_WORTH_A_SEEK = 10_000;

  private final Reader file;
  private final DecoderMemory.Share memory;
  private final long heapBytes;
  private final boolean hasOwnIds;
  private final Schema schema;
  private final TypeDescription projection;
  private final OrcRowReader<Record> decoder;
  private final VectorizedRowBatch batch;
  private @Nullable RecordReader batches;
  private @Nullable Record row;
  private long batchStart;

  OrcColumns(BufferedFile bytes, RowField type, ImportedNames imported, DecoderMemory.Share memory)
      throws IOException {
    this.memory = memory;
    this.file = open(bytes);
    TypeDescription written = file.getSchema().clone();
    this.hasOwnIds = written.getChildren().stream().anyMatch(column -> idOf(column).isPresent());
    if (!hasOwnIds) {
      assignIds(written, List.of(), imported.mappingFor(bytes.location(), written.getFieldNames()));
    }
    TypeDescription wanted = only(FileColumns.topLevelIds(type), written);
    this.heapBytes = heapBytes(file, written, FileColumns.topLevelIds(type));
    this.schema = wanted.getChildren().isEmpty() ? new Schema() : ORCSchemaUtil.convert(wanted);
    this.projection = ORCSchemaUtil.buildOrcProjection(schema, wanted);
    this.decoder = GenericOrcReader.buildReader(schema, projection, NO_FIRST_ROW_ID);
    this.batch = projection.createRowBatch(BATCH_ROWS);
  }

  /** Reads the footer. */
  static Reader open(BufferedFile bytes) throws IOException {
    // Hadoop's paths refuse much that a location may hold, and this one is never opened.
    Path name = new Path("/data.orc");
    var stream = new FSDataInputStream(FileWindow.narrow(bytes));
    Reader file =
        OrcFile.createReader(
            name,
            OrcFile.readerOptions(ParquetColumns.HADOOP)
                .useUTCTimestamp(true)
                .maxLength(bytes.length())
                .filesystem(
                    new StreamWrapperFileSystem(
                        stream, name, bytes.length(), ParquetColumns.HADOOP)));
    if (file.getEncryptionVariants().length > 0) {
      throw DecodeFailures.encrypted(bytes.location());
    }
    return file;
  }

  @Override
  public List<Types.NestedField> columns() {
    return schema.columns();
  }

  @Override
  public boolean hasOwnIds() {
    return hasOwnIds;
  }

  @Override
  public boolean advanceTo(long position) throws IOException {
    if (position >= file.getNumberOfRows() || columns().isEmpty()) {
      return position < file.getNumberOfRows();
    }
    if (batches == null) {
      memory.take(heapBytes);
      batches = file.rows(file.options().schema(projection));
    }
    if (position - batchStart > ROWS_WORTH_A_SEEK) {
      batches.seekToRow(position);
      batchStart = position;
      batch.size = 0;
    }
    while (position >= batchStart + batch.size) {
      batchStart += batch.size;
      if (!batches.nextBatch(batch)) {
        throw new EOFException();
      }
    }
    row = decoder.read(batch, (int) (position - batchStart));
    return true;
  }

  @Override
  public @Nullable Object value(int column) {
    return requireNonNull(row).get(column);
  }

  @Override
  public void close() throws IOException {
    try (file) {
      if (batches != null) {
        batches.close();
      }
    }
  }

  /**
   * The wanted columns' part of the largest stripe, and the buffers in which their streams are
   * decompressed.
   */
  private static long heapBytes(Reader file, TypeDescription written, Set<Integer> wanted) {
    int[] parts =
        written.getChildren().stream()
            .filter(column -> idOf(column).filter(wanted::contains).isPresent())
            .flatMapToInt(column -> IntStream.rangeClosed(column.getId(), column.getMaximumId()))
            .toArray();
    long[] sizes =
        Stream.of(file.getStatistics()).mapToLong(ColumnStatistics::getBytesOnDisk).toArray();
    double all = LongStream.of(sizes).sum();
    // Older writers give no sizes.
    double share =
        all == 0
            ? (double) parts.length / written.getMaximumId()
            : IntStream.of(parts).mapToLong(part -> sizes[part]).sum() / all;
    long stripe =
        file.getStripes().stream().mapToLong(StripeInformation::getDataLength).max().orElse(0);
    return (long) (share * stripe) + 2L * parts.length * file.getCompressionSize();
  }

  private static TypeDescription only(Set<Integer> ids, TypeDescription struct) {
    TypeDescription selected = TypeDescription.createStruct();
    for (int i = 0; i < struct.getChildren().size(); i++) {
      TypeDescription column = struct.getChildren().get(i);
      if (idOf(column).filter(ids::contains).isPresent()) {
        selected.addField(struct.getFieldNames().get(i), column.clone());
      }
    }
    return selected;
  }

  static Optional<Integer> idOf(TypeDescription column) {
    return Optional.ofNullable(column.getAttributeValue(ID)).map(Integer::valueOf);
  }

  private static void assignIds(TypeDescription parent, List<String> path, NameMapping mapping) {
    List<String> names =
        switch (parent.getCategory()) {
          case STRUCT -> parent.getFieldNames();
          case LIST -> List.of("element");
          case MAP -> List.of("key", "value");
          default -> List.of();
        };
    for (int i = 0; i < names.size(); i++) {
      List<String> inner = Stream.concat(path.stream(), Stream.of(names.get(i))).toList();
      MappedField mapped = mapping.find(inner);
      if (mapped != null && mapped.id() != null) {
        parent.getChildren().get(i).setAttribute(ID, mapped.id().toString());
        assignIds(parent.getChildren().get(i), inner, mapping);
      }
    }
  }
}
