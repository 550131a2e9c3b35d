package io.snapfeed.iceberg.data;

import static java.util.Objects.requireNonNull;

import io.snapfeed.event.ContentFile;
import io.snapfeed.event.PartitionSpec;
import io.snapfeed.event.TableDescription;
import io.snapfeed.iceberg.manifest.TableTypes;
import io.snapfeed.iceberg.storage.RangedFile;
import io.snapfeed.iceberg.storage.TableFiles;
import io.snapfeed.value.RowField;
import io.snapfeed.value.RowReader;
import io.snapfeed.value.RowText;
import io.snapfeed.value.ValueKind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Opens the data and delete files of one version of a table. Safe for use by many threads. */
public final class DataReader {
  /** Asked for as a row's last field, it gives the row's id, or -1 if it has none. */
  public static final RowField ROW_ID =
      RowField.plain(MetadataColumns.ROW_ID.fieldId(), "_row_id", ValueKind.LONG);

  /** The property that gives field ids to the columns of imported files. */
  public static final String NAME_MAPPING = TableProperties.DEFAULT_NAME_MAPPING;

  private static final RowField POSITION_DELETE =
      RowField.row(
          List.of(
              RowField.plain(
                  MetadataColumns.DELETE_FILE_PATH.fieldId(), "file_path", ValueKind.STRING),
              RowField.plain(MetadataColumns.DELETE_FILE_POS.fieldId(), "pos", ValueKind.LONG)));
  private static final int MAX_VECTOR_BYTES = 1 << 29;

  private final TableFiles files;
  private final TableTypes types;
  private final DataResources resources;
  private final ImportedNames imported;

  public DataReader(TableFiles files, TableTypes types, DataResources resources) {
    this.files = files;
    this.types = types;
    this.resources = resources;
    this.imported = new ImportedNames(types.description());
  }

  /** Empty if the table has none. */
  public static String nameMapping(TableDescription table) {
    return table.properties().getOrDefault(NAME_MAPPING, "");
  }

  /** Reads only the columns that the type names, and fetches at most so many bytes ahead. */
  public DataRows open(ContentFile file, RowField type, RowSelection rows, int bufferBytes) {
    return open(file, type, rows, bufferBytes, /* isCached= */ false);
  }

  /** The same through the cache, for a file that later commits may need again. */
  public DataRows openCached(ContentFile file, RowField type, RowSelection rows, int bufferBytes) {
    return open(file, type, rows, bufferBytes, /* isCached= */ true);
  }

  /**
   * The positions that a position delete file or a vector hides, by the path of their data file.
   */
  public Map<String, RoaringBitmap> positions(ContentFile deletes, int bufferBytes) {
    if (DeleteIndex.isVector(deletes)) {
      return Map.of(String.valueOf(deletes.referencedDataFile()), vector(deletes));
    }
    Map<String, RoaringBitmap> byPath = new HashMap<>();
    try (DataRows rows = open(deletes, POSITION_DELETE, RowSelection.ALL, bufferBytes)) {
      rows.requireAllColumns()
          .forEach(
              row -> {
                RowReader in = new RowReader(row);
                in.readPresence();
                String path = RowText.of(POSITION_DELETE.child(0), in);
                if (path != null && in.readPresence()) {
                  DataRows.addPosition(
                      byPath.computeIfAbsent(path, absent -> new RoaringBitmap()), in.readLong());
                }
              });
    }
    byPath.values().forEach(RoaringBitmap::runOptimize);
    return byPath;
  }

  private RoaringBitmap vector(ContentFile vector) {
    RangedFile stored = files.ranged(vector.path(), vector.sizeBytes());
    try {
      byte[] blob = new byte[(int) Math.min(vector.ownBytes(), MAX_VECTOR_BYTES)];
      counted(stored).read(requireNonNull(vector.contentOffset()), blob, 0, blob.length);
      RoaringBitmap positions = new RoaringBitmap();
      PositionDeleteIndex.deserialize(blob, described(vector))
          .forEach(position -> DataRows.addPosition(positions, position));
      positions.runOptimize();
      return positions;
    } catch (RuntimeException e) {
      throw new DecodeFailures(stored.location(), vector.format()).explain(e);
    }
  }

  /** Fails as reading the file would, if it is gone or forbidden. It costs one small request. */
  public void requireReadable(ContentFile file) {
    files.ranged(file.path(), file.sizeBytes()).read(0, new byte[1], 0, 1);
  }

  private DataRows open(
      ContentFile file, RowField type, RowSelection rows, int bufferBytes, boolean isCached) {
    RangedFile stored = files.ranged(file.path(), file.sizeBytes());
    BufferedFile bytes =
        new BufferedFile(
            stored,
            isCached ? resources.cache().around(stored, counted(stored)) : counted(stored),
            bufferBytes,
            resources.helpers());
    return new DataRows(
        rows,
        open(file, bytes, type, rows),
        () ->
            new SpooledRows(
                type, columns -> open(file, bytes, columns, null), resources.memory().scratch()));
  }

  private BufferedFile.Source counted(RangedFile stored) {
    return (position, into, offset, count) -> {
      stored.read(position, into, offset, count);
      resources.bytesRead().accept(count);
    };
  }

  private FileRows open(
      ContentFile file, BufferedFile bytes, RowField type, @Nullable RowSelection expected) {
    DecodeFailures failures =
        new DecodeFailures(
            bytes.location(), file.format(), () -> resources.cache().forget(bytes.location()));
    DecoderMemory.Share share = resources.memory().shareFor(bytes.location(), type);
    try {
      FileColumns columns =
          switch (file.format()) {
            case "parquet" ->
                new ParquetColumns(bytes, type, expected, resources.decoding(), imported, share);
            case "orc" -> new OrcColumns(bytes, type, imported, share);
            case "avro" -> new AvroColumns(bytes, type, imported, file.recordCount());
            default -> throw failures.unknownFormat();
          };
      return new FileRows(columns, share, type, file, identityValues(file), failures);
    } catch (IOException | RuntimeException | NoClassDefFoundError e) {
      throw failures.explain(e, bytes);
    }
  }

  /** The text of each column that the file's partition gives as it is, by field id. */
  private Map<Integer, @Nullable String> identityValues(ContentFile file) {
    List<PartitionSpec.Field> fields =
        types.spec(file.specId()).map(PartitionSpec::fields).orElse(List.of());
    // By place, since a partition field may have been renamed since the file was listed.
    List<@Nullable String> values = new ArrayList<>(file.partition().values());
    Map<Integer, @Nullable String> identities = new HashMap<>();
    for (int i = 0; i < Math.min(fields.size(), values.size()); i++) {
      if (fields.get(i).transform().equalsIgnoreCase("identity")) {
        identities.put(fields.get(i).sourceIds().get(0), values.get(i));
      }
    }
    return identities;
  }

  private static DeleteFile described(ContentFile vector) {
    return FileMetadata.deleteFileBuilder(org.apache.iceberg.PartitionSpec.unpartitioned())
        .ofPositionDeletes()
        .withFormat(FileFormat.PUFFIN)
        .withPath(vector.path())
        .withFileSizeInBytes(vector.sizeBytes())
        .withRecordCount(vector.recordCount())
        .withReferencedDataFile(vector.referencedDataFile())
        .withContentOffset(requireNonNull(vector.contentOffset()))
        .withContentSizeInBytes(vector.ownBytes())
        .build();
  }
}
