package io.snapfeed.testing.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.orc.storage.ql.exec.vector.BytesColumnVector;
import org.apache.orc.storage.ql.exec.vector.LongColumnVector;
import org.apache.orc.storage.ql.exec.vector.VectorizedRowBatch;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.io.LocalOutputFile;

/** Files without field ids, as a table has after an import. */
public final class PlainFiles {
  private PlainFiles() {}

  /** One row, of these strings and an int {@code id} of 7. */
  public static Path write(Path folder, FileFormat format, Map<String, String> strings)
      throws IOException {
    Path file = folder.resolve(format.addExtension(UUID.randomUUID().toString()));
    if (format == FileFormat.ORC) {
      writeOrc(file, strings);
      return file;
    }
    var fields = SchemaBuilder.record("plain").fields();
    strings.keySet().forEach(fields::optionalString);
    Schema schema = fields.requiredInt("id").endRecord();
    GenericData.Record row = new GenericData.Record(schema);
    strings.forEach(row::put);
    row.put("id", 7);
    if (format == FileFormat.AVRO) {
      try (var writer =
          new DataFileWriter<>(new GenericDatumWriter<>(schema)).create(schema, file.toFile())) {
        writer.append(row);
      }
    } else {
      try (var writer =
          AvroParquetWriter.builder(new LocalOutputFile(file)).withSchema(schema).build()) {
        writer.write(row);
      }
    }
    return file;
  }

  /** As a data file of one row. */
  public static DataFile describe(Table table, Path file, String... partition) throws IOException {
    DataFiles.Builder builder =
        DataFiles.builder(table.spec())
            .withPath(file.toString())
            .withRecordCount(1)
            .withFileSizeInBytes(Files.size(file));
    return (partition.length == 0 ? builder : builder.withPartitionValues(List.of(partition)))
        .build();
  }

  private static void writeOrc(Path file, Map<String, String> strings) throws IOException {
    TypeDescription schema = TypeDescription.createStruct();
    strings.keySet().forEach(name -> schema.addField(name, TypeDescription.createString()));
    schema.addField("id", TypeDescription.createInt());
    VectorizedRowBatch batch = schema.createRowBatch();
    batch.size = 1;
    List<String> values = List.copyOf(strings.values());
    for (int i = 0; i < values.size(); i++) {
      ((BytesColumnVector) batch.cols[i]).setVal(0, values.get(i).getBytes(UTF_8));
    }
    ((LongColumnVector) batch.cols[values.size()]).vector[0] = 7;
    try (var writer =
        OrcFile.createWriter(
            new org.apache.hadoop.fs.Path(file.toString()),
            OrcFile.writerOptions(new Configuration()).setSchema(schema))) {
      writer.addRowBatch(batch);
    }
  }
}
