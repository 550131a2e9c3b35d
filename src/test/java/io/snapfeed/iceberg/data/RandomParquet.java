package io.snapfeed.iceberg.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.snapfeed.event.Column;
import io.snapfeed.event.TableSchema;
import io.snapfeed.value.RowField;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroupFactory;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type.Repetition;

/** Parquet files of any flat columns, by Parquet's own writer with any of its options. */
final class RandomParquet {
  /** How a column is stored, with a place for its name, and the table's type for it. */
  record Shape(String stored, String type) {}

  static final List<Shape> DIRECT =
      shapes(
          """
          boolean %s; boolean
          int32 %s; int
          int32 %s (INTEGER(16,true)); int
          int32 %s; long
          int32 %s (DATE); date
          int32 %s (DECIMAL(9,2)); decimal(20,2)
          int64 %s; long
          int64 %s (DECIMAL(18,0)); decimal(19,0)
          int64 %s (TIMESTAMP(MICROS,true)); timestamptz
          int64 %s (TIMESTAMP(MICROS,false)); timestamp
          int64 %s (TIMESTAMP(NANOS,true)); timestamptz_ns
          float %s; float
          float %s; double
          double %s; double
          binary %s (STRING); string
          binary %s; string
          binary %s; binary
          fixed_len_byte_array(3) %s; fixed[3]
          fixed_len_byte_array(16) %s (UUID); uuid
          fixed_len_byte_array(16) %s (DECIMAL(38,5)); decimal(38,5)\
          """);

  static final List<Shape> OTHERS =
      shapes(
          """
          int32 %s (INTEGER(32,false)); long
          int32 %s (DECIMAL(9,2)); decimal(20,4)
          int64 %s (TIMESTAMP(NANOS,true)); timestamptz
          binary %s (STRING); binary\
          """);

  private static final List<CompressionCodecName> CODECS =
      List.of(
          CompressionCodecName.UNCOMPRESSED,
          CompressionCodecName.SNAPPY,
          CompressionCodecName.GZIP,
          CompressionCodecName.ZSTD,
          CompressionCodecName.LZ4_RAW);

  final RowField row;
  private final Random random;
  private final MessageType schema;

  RandomParquet(Random random, List<Shape> choices, int width) {
    StringBuilder message = new StringBuilder("message m {");
    List<Column> columns = new ArrayList<>();
    for (int id = 1; id <= width; id++) {
      Shape shape = choices.get(random.nextInt(choices.size()));
      message.append(random.nextInt(3) == 0 ? " required " : " optional ");
      message.append(shape.stored().formatted("c" + id)).append(" = ").append(id).append(';');
      columns.add(new Column(id, null, "c" + id, shape.type(), false, null, null, null));
    }
    this.random = random;
    this.schema = MessageTypeParser.parseMessageType(message.append('}').toString());
    this.row = RowField.of(new TableSchema(0, List.of(), columns));
  }

  /** A writer with random sizes and a random codec, which may be changed. */
  ExampleParquetWriter.Builder writer(Path file) {
    return ExampleParquetWriter.builder(new LocalOutputFile(file))
        .withConf(ParquetColumns.HADOOP)
        .withType(schema)
        .withCompressionCodec(CODECS.get(random.nextInt(CODECS.size())))
        .withDictionaryEncoding(random.nextInt(4) > 0)
        .withDictionaryPageSize(1 << random.nextInt(6, 18))
        .withPageSize(1 << random.nextInt(7, 18))
        .withPageRowCountLimit(random.nextInt(50, 3000))
        .withRowGroupSize(1L << random.nextInt(13, 22));
  }

  /** Columns differ in their nulls, their distinct values and their runs. */
  void write(ExampleParquetWriter.Builder options, int rows) throws IOException {
    write(options, rows, random, (position, column) -> position);
  }

  /** The same, where a cell's value follows from the chances, its column and a number. */
  void write(ExampleParquetWriter.Builder options, int rows, Random chances, IntBinaryOperator cell)
      throws IOException {
    int width = schema.getFieldCount();
    double[] nulls =
        chances
            .ints(width, 0, 6)
            .mapToDouble(i -> new double[] {0, 0, 0.01, 0.5, 0.99, 1}[i])
            .toArray();
    long[] distinct = chances.ints(width, 0, 9).mapToLong(i -> 1L << (i * i / 2)).toArray();
    int[] runs = chances.ints(width, 0, 3).map(i -> i == 0 ? 40 : 1).toArray();
    long salt = chances.nextLong();
    SimpleGroupFactory groups = new SimpleGroupFactory(schema);
    try (ParquetWriter<Group> writer = options.build()) {
      for (int position = 0; position < rows; position++) {
        Group group = groups.newGroup();
        for (int i = 0; i < width; i++) {
          SplittableRandom run =
              new SplittableRandom(salt + 31L * (cell.applyAsInt(position, i) / runs[i]) + i);
          PrimitiveType type = schema.getType(i).asPrimitiveType();
          if (type.isRepetition(Repetition.REQUIRED) || run.nextDouble() >= nulls[i]) {
            add(group, i, type, new SplittableRandom(salt + run.nextLong(distinct[i])));
          }
        }
        writer.write(group);
      }
    }
  }

  private static void add(Group group, int index, PrimitiveType type, SplittableRandom value) {
    long bits = value.nextLong() >> value.nextInt(Long.SIZE);
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> group.add(index, bits < 0);
      case INT32 -> group.add(index, (int) bits);
      case INT64 -> group.add(index, bits);
      // Small negative numbers have the bits of NaNs.
      case FLOAT -> group.add(index, Float.intBitsToFloat((int) bits));
      case DOUBLE -> group.add(index, Double.longBitsToDouble(bits));
      case BINARY -> group.add(index, Binary.fromConstantByteArray(text(value)));
      default -> {
        byte[] fixed = new byte[type.getTypeLength()];
        value.nextBytes(fixed);
        Arrays.fill(fixed, 0, value.nextInt(fixed.length + 1), (byte) (bits >> 63));
        group.add(index, Binary.fromConstantByteArray(fixed));
      }
    }
  }

  /** ASCII, UTF-8, or neither. */
  private static byte[] text(SplittableRandom value) {
    byte[] text = new byte[value.nextInt(value.nextInt(10) == 0 ? 300 : 20)];
    IntStream.range(0, text.length).forEach(i -> text[i] = (byte) value.nextInt(128));
    if (text.length > 0 && value.nextInt(4) == 0) {
      text[value.nextInt(text.length)] |= (byte) 0x80;
    }
    return value.nextInt(5) == 0 ? (new String(text, UTF_8) + "é😀").getBytes(UTF_8) : text;
  }

  private static List<Shape> shapes(String lines) {
    return lines
        .lines()
        .map(line -> line.split("; ", 2))
        .map(pair -> new Shape(pair[0], pair[1]))
        .toList();
  }
}
