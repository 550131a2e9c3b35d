package io.snapfeed.iceberg.manifest;

import io.snapfeed.iceberg.avro.AvroType;
import io.snapfeed.iceberg.avro.Projection;
import java.util.EnumSet;
import java.util.Set;

/**
 * The fields of a manifest entry's {@code data_file} that the feed reads. Key metadata is never
 * among them.
 */
enum FileField {
  FILE_PATH(100),
  FILE_FORMAT(101),
  PARTITION(102),
  RECORD_COUNT(103),
  FILE_SIZE_IN_BYTES(104),
  CONTENT(134),
  EQUALITY_IDS(135),
  FIRST_ROW_ID(142),
  REFERENCED_DATA_FILE(143),
  CONTENT_OFFSET(144),
  CONTENT_SIZE_IN_BYTES(145),
  COLUMN_SIZES(108),
  VALUE_COUNTS(109),
  NULL_VALUE_COUNTS(110),
  NAN_VALUE_COUNTS(137),
  LOWER_BOUNDS(125),
  UPPER_BOUNDS(128);

  private final int id;

  FileField(int id) {
    this.id = id;
  }

  static Projection<FileField> in(AvroType file) {
    Set<FileField> required = EnumSet.of(FILE_PATH, FILE_FORMAT, RECORD_COUNT, FILE_SIZE_IN_BYTES);
    return new Projection<>(file, values(), field -> field.id, required);
  }
}
