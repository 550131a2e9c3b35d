package io.snapfeed.iceberg.manifest;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.iceberg.avro.AvroFile;
import io.snapfeed.iceberg.avro.Compression;
import io.snapfeed.iceberg.avro.MalformedAvroException;
import io.snapfeed.iceberg.avro.Projection;
import io.snapfeed.iceberg.metadata.DescriptionParser;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;

/** How to read one manifest's entries, as its header and its table say. Any thread may use it. */
record ManifestLayout(
    Manifest manifest,
    int specId,
    List<PartitionSpec.Field> spec,
    Projection<Field> entry,
    Projection<FileField> file,
    Compression compression,
    boolean mayPrefixFixed) {
  private static final ObjectMapper JSON = new ObjectMapper();

  /**
   * An entry's own snapshot id is not among these: writers get it wrong, and the difference does
   * not need it.
   */
  enum Field {
    STATUS(0),
    DATA_FILE(2),
    SEQUENCE_NUMBER(3),
    FILE_SEQUENCE_NUMBER(4);

    private final int id;

    Field(int id) {
      this.id = id;
    }
  }

  static ManifestLayout of(Manifest manifest, AvroFile avro, TableTypes types) {
    Projection<Field> entry =
        new Projection<>(
            avro.schema(),
            Field.values(),
            field -> field.id,
            EnumSet.of(Field.STATUS, Field.DATA_FILE));
    Projection<FileField> file = FileField.in(entry.typeOf(Field.DATA_FILE).orElseThrow());
    try {
      int specId =
          manifest.specId() != null
              ? manifest.specId()
              : Integer.parseInt(avro.header("partition-spec-id").orElse("0"));
      Optional<PartitionSpec> known = types.spec(specId);
      // Expiry can remove a spec from the table while a manifest that is being dropped still uses
      // it.
      PartitionSpec spec =
          known.isPresent()
              ? known.get()
              : DescriptionParser.spec(
                  specId, JSON.readTree(avro.header("partition-spec").orElse("[]")));
      return new ManifestLayout(
          manifest,
          specId,
          spec.fields(),
          entry,
          file,
          avro.compression(),
          mayPrefixFixed(avro, file));
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw new MalformedAvroException("the partition spec in its header is malformed", e);
    }
  }

  /**
   * Recent releases of Iceberg's Java library put a length before a {@code fixed} partition value,
   * against Avro's specification and the file's own schema. Nothing in the header tells them from
   * its older ones.
   */
  private static boolean mayPrefixFixed(AvroFile avro, Projection<FileField> file) {
    return avro.header("iceberg.schema").isPresent()
        && file.typeOf(FileField.PARTITION).stream()
            .flatMap(tuple -> tuple.fields().stream())
            .anyMatch(field -> PartitionDecoder.isPlainFixed(field.type().nonNull()));
  }
}
